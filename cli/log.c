#include "cli/log.h"

#include "cli/terminal.h"

#define MOST_KEPT 100
#define LONGEST_KEPT 2000

static struct {
    GMutex lock;
    SfLogLevel printed;
    char *warnings[MOST_KEPT + 1];
    size_t kept, left_out;
} state;

/* A message can come twice, as when --check-first reads the input before the load does. */
static void keep(const char *message)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&state.lock);
    g_autofree char *valid = g_utf8_make_valid(message, (gssize)strnlen(message, LONGEST_KEPT));

    if (g_strv_contains((const char *const *)state.warnings, valid))
        return;
    if (state.kept < MOST_KEPT)
        state.warnings[state.kept++] = g_steal_pointer(&valid);
    else
        state.left_out++;
}

static void take(SfLogLevel level, const char *message, G_GNUC_UNUSED void *data)
{
    static const char *const labels[] = {"sfbulk: error: ", "sfbulk: warning: ", "",
                                         "debug: ", "trace: "};

    if (level == SF_LOG_WARNING)
        keep(message);
    if (level <= state.printed)
        sf_print_notice("%s%s\n", labels[level], message);
}

void sf_log_start(SfContext *context, SfLogLevel level)
{
    state.printed = level;
    context->level = MAX(level, SF_LOG_WARNING);
    context->log = take;
}

cJSON *sf_log_warnings(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&state.lock);
    g_autofree char *rest = g_strdup_printf("and %zu more", state.left_out);
    cJSON *list = cJSON_CreateStringArray((const char *const *)state.warnings, (int)state.kept);

    if (state.left_out)
        cJSON_AddItemToArray(list, cJSON_CreateString(rest));
    return list;
}

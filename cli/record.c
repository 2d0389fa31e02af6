#include "cli/record.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/file.h"
#include "cli/commands.h"

#define RECORD_FORMAT "sfbulk-run"
#define RECORD_VERSION 1

static const char *const state_names[] = {"running", "stopped", "finished", "aborted",
                                          "aborted_unmatched"};

static SfRecord *new_record(const SfCommand *command, const char *operand)
{
    SfRecord *record = g_new0(SfRecord, 1);

    record->arguments = sf_arguments_new(command);
    record->arguments->operand = g_strdup(operand);
    record->concealed = g_ptr_array_new_with_free_func(g_free);
    return record;
}

void sf_record_free(SfRecord *record)
{
    if (!record)
        return;
    sf_arguments_free(record->arguments);
    g_ptr_array_unref(record->concealed);
    g_free(record->working_folder);
    g_free(record->input_digest);
    g_free(record);
}

static void copy_members(cJSON *object, const cJSON *from)
{
    const cJSON *member;

    cJSON_ArrayForEach (member, from)
        cJSON_AddItemToObject(object, member->string, cJSON_Duplicate(member, true));
}

static void drop_proxy_credentials(cJSON *flags)
{
    const char *proxy = sf_json_string(flags, "proxy");
    const char *at = proxy ? strrchr(proxy, '@') : NULL;

    if (!at)
        return;
    const char *scheme_end = g_strstr_len(proxy, at - proxy, "://");
    int kept = scheme_end ? (int)(scheme_end - proxy + strlen("://")) : 0;
    g_autofree char *bare = g_strdup_printf("%.*s%s", kept, proxy, at + 1);
    cJSON_ReplaceItemInObjectCaseSensitive(flags, "proxy", cJSON_CreateString(bare));
}

static bool is_secret(const cJSON *parameter, const GPtrArray *concealed)
{
    return g_ptr_array_find_with_equal_func((GPtrArray *)concealed, parameter->string, g_str_equal,
                                            NULL) ||
           g_regex_match_simple("^\\w+://[^/]*:.*@", parameter->valuestring, G_REGEX_RAW, 0);
}

SfRecord *sf_record_new(const SfArguments *arguments, const SfInvocation *invocation)
{
    SfRecord *record = new_record(arguments->command, arguments->operand);
    const cJSON *parameter;

    copy_members(record->arguments->flags, arguments->flags);
    drop_proxy_credentials(record->arguments->flags);
    cJSON_ArrayForEach (parameter, arguments->parameters) {
        if (is_secret(parameter, invocation->concealed))
            g_ptr_array_add(record->concealed, g_strdup(parameter->string));
        else
            cJSON_AddStringToObject(record->arguments->parameters, parameter->string,
                                    parameter->valuestring);
    }
    record->rehearsal = invocation->rehearsal;
    record->working_folder = g_get_current_dir();
    record->started = g_get_real_time() / G_USEC_PER_SEC;
    return record;
}

bool sf_record_save(const SfRecord *record, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, SF_RUN_RECORD_NAME, NULL);
    g_autoptr(cJSON) json = cJSON_CreateObject();
    const SfArguments *arguments = record->arguments;

    cJSON_AddStringToObject(json, "format", RECORD_FORMAT);
    cJSON_AddNumberToObject(json, "version", RECORD_VERSION);
    cJSON_AddStringToObject(json, "command", arguments->command->name);
    if (arguments->operand)
        cJSON_AddStringToObject(json, "operand", arguments->operand);
    copy_members(cJSON_AddObjectToObject(json, "flags"), arguments->flags);
    copy_members(cJSON_AddObjectToObject(json, "parameters"), arguments->parameters);
    cJSON *concealed = cJSON_AddArrayToObject(json, "concealed_parameters");
    for (size_t i = 0; i < record->concealed->len; i++)
        cJSON_AddItemToArray(concealed, cJSON_CreateString(record->concealed->pdata[i]));
    cJSON_AddStringToObject(json, "working_folder", record->working_folder);
    cJSON_AddNumberToObject(json, "started", (double)record->started);
    cJSON_AddStringToObject(json, "state", state_names[record->state]);
    cJSON_AddBoolToObject(json, "rehearsal", record->rehearsal);
    cJSON_AddBoolToObject(json, "sent", record->sent);
    cJSON_AddBoolToObject(json, "spooled", record->spooled);
    if (record->input_digest)
        cJSON_AddStringToObject(json, "input_digest", record->input_digest);
    return sf_json_save(path, json, error);
}

static bool holds_only_strings(const cJSON *container)
{
    const cJSON *item;

    cJSON_ArrayForEach (item, container)
        if (!cJSON_IsString(item))
            return false;
    return true;
}

static int state_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(state_names); i++)
        if (g_strcmp0(name, state_names[i]) == 0)
            return (int)i;
    return -1;
}

/* NULL if it is damaged. */
static SfRecord *record_from_json(const cJSON *json)
{
    const SfCommand *command = sf_command_find(sf_json_string(json, "command"), NULL);
    const cJSON *flags = cJSON_GetObjectItem(json, "flags");
    const cJSON *parameters = cJSON_GetObjectItem(json, "parameters");
    const cJSON *concealed = cJSON_GetObjectItem(json, "concealed_parameters"), *name;
    int state = state_named(sf_json_string(json, "state"));

    if (!command || command->folder == SF_FOLDER_NONE || state < 0 || !cJSON_IsObject(flags) ||
        !cJSON_IsObject(parameters) || !holds_only_strings(parameters) ||
        !holds_only_strings(concealed) || !sf_json_string(json, "working_folder"))
        return NULL;
    SfRecord *record = new_record(command, sf_json_string(json, "operand"));
    copy_members(record->arguments->flags, flags);
    copy_members(record->arguments->parameters, parameters);
    cJSON_ArrayForEach (name, concealed)
        g_ptr_array_add(record->concealed, g_strdup(name->valuestring));
    record->working_folder = g_strdup(sf_json_string(json, "working_folder"));
    record->started = sf_json_integer(json, "started");
    record->state = state;
    record->rehearsal = sf_json_bool(json, "rehearsal");
    record->sent = sf_json_bool(json, "sent");
    record->spooled = sf_json_bool(json, "spooled");
    record->input_digest = g_strdup(sf_json_string(json, "input_digest"));
    return record;
}

bool sf_record_load(const char *folder, SfRecord **record, GError **error)
{
    g_autofree char *path = g_build_filename(folder, SF_RUN_RECORD_NAME, NULL);

    *record = NULL;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(cJSON) json = sf_json_load(path, error);
    if (!json)
        return false;
    if (g_strcmp0(sf_json_string(json, "format"), RECORD_FORMAT) != 0)
        return sf_fail(error, SF_ERROR_SETTINGS,
                       "%s is not the record of a run; choose another folder", path);
    if (sf_json_integer(json, "version") > RECORD_VERSION)
        return sf_fail(error, SF_ERROR_SETTINGS,
                       "%s has format version %" PRId64 ", from a newer sfbulk; upgrade to use it",
                       path, sf_json_integer(json, "version"));
    *record = record_from_json(json);
    return *record || sf_fail(error, SF_ERROR_SETTINGS, "%s is damaged", path);
}

bool sf_record_is_over(const SfRecord *record)
{
    return record->state >= SF_STATE_FINISHED;
}

static char *resolve(const SfRecord *record, const char *path)
{
    if (!path || strcmp(path, "-") == 0)
        return g_strdup(path);
    char *absolute = g_canonicalize_filename(path, record->working_folder);
    /* What /dev/fd/63 leads to differs with every pipe. */
    char *real = sf_path_is_stream(absolute) ? NULL : realpath(absolute, NULL);
    if (!real)
        return absolute;
    g_free(absolute);
    return real;
}

/* `flag` is NULL for the operand. */
static bool same_file(const SfRecord *a, const SfRecord *b, const char *flag)
{
    const SfArguments *x = a->arguments, *y = b->arguments;
    g_autofree char *first = resolve(a, flag ? sf_json_string(x->flags, flag) : x->operand);
    g_autofree char *second = resolve(b, flag ? sf_json_string(y->flags, flag) : y->operand);

    return g_strcmp0(first, second) == 0;
}

bool sf_record_same_work(const SfRecord *a, const SfRecord *b)
{
    const SfArguments *x = a->arguments, *y = b->arguments;
    const char *object = sf_json_string(y->flags, "sobject");

    return x->command == y->command &&
           sf_text_is(sf_text(sf_json_string(x->flags, "sobject")), object ? object : "") &&
           cJSON_Compare(x->parameters, y->parameters, true) && same_file(a, b, NULL) &&
           same_file(a, b, "file") && same_file(a, b, "metadata");
}

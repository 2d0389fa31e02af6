#include "base/context.h"

#define STOP_CHECK_MICROSECONDS 50000

void sf_log(const SfContext *context, SfLogLevel level, const char *format, ...)
{
    va_list arguments;

    while (context->parent && !context->muted)
        context = context->parent;
    if (!context->log || level > context->level)
        return;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    context->log(level, message, context->log_data);
}

bool sf_context_check(const SfContext *context, GError **error)
{
    for (; context; context = context->parent)
        if (context->stop)
            return sf_fail(error, SF_ERROR_STOPPED, "stopped on request");
    return true;
}

bool sf_context_sleep(const SfContext *context, int64_t milliseconds, GError **error)
{
    int64_t end = g_get_monotonic_time() + milliseconds * 1000;

    while (sf_context_check(context, error)) {
        int64_t left = end - g_get_monotonic_time();
        if (left <= 0)
            return true;
        g_usleep(MIN(left, STOP_CHECK_MICROSECONDS));
    }
    return false;
}

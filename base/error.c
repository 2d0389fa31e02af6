#include "base/error.h"

#include <errno.h>

GQuark sf_error_quark(void)
{
    return g_quark_from_static_string("sfbulk-error");
}

bool sf_fail(GError **error, SfErrorCode code, const char *format, ...)
{
    va_list arguments;

    if (!error)
        return false;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(SF_ERROR, code, format, arguments));
    va_end(arguments);
    return false;
}

bool sf_fail_errno(GError **error, SfErrorCode code, const char *format, ...)
{
    const char *cause = g_strerror(errno);
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return sf_fail(error, code, "%s: %s", message, cause);
}

bool sf_fail_within(GError **error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *context = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_prefix_error(error, "%s", context);
    return false;
}

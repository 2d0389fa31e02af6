#include "base/error.h"

#include <errno.h>

#include "base/text.h"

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

bool sf_fail_unknown(GError **error, const char *kind, const char *name, const char *const *names)
{
    g_autofree char *quoted = sf_text_quote(sf_text(name));
    g_autofree char *near = sf_suggest(name, names);
    g_autofree char *valid = g_strjoinv(", ", (char **)names);

    return sf_fail(error, SF_ERROR_SETTINGS, "unknown %s %s%s; valid %ss: %s", kind, quoted, near,
                   kind, *names ? valid : "none");
}

#include "row/mask/pattern.h"

#include "base/error.h"

#define LONGEST_PATTERN 4096

bool sf_pattern_check(const char *pattern, GError **error)
{
    bool quoted = false;

    if (strlen(pattern) > LONGEST_PATTERN)
        return sf_pattern_fail(error, pattern,
                               "is longer than " G_STRINGIFY(LONGEST_PATTERN) " bytes");
    if (!g_utf8_validate(pattern, -1, NULL))
        return sf_pattern_fail(error, pattern, "is not UTF-8");
    for (const char *at = pattern; *at; at++)
        quoted ^= *at == '\'';
    return !quoted || sf_pattern_fail(error, pattern, "has a quote that is not closed");
}

const char *sf_pattern_unquote(const char *at, GString *literal)
{
    if (at[1] == '\'') {
        g_string_append_c(literal, '\'');
        return at + 2;
    }
    for (at++; at[0] != '\'' || at[1] == '\''; at += *at == '\'' ? 2 : 1)
        g_string_append_c(literal, *at);
    return at + 1;
}

bool sf_pattern_fail(GError **error, const char *pattern, const char *fault)
{
    g_autofree char *quoted = sf_text_quote(sf_text(pattern));

    return sf_fail(error, SF_ERROR_SETTINGS, "the mask %s %s", quoted, fault);
}

SfRefusal sf_pattern_mismatch(const char *pattern)
{
    g_autofree char *quoted = sf_text_quote(sf_text(pattern));

    return (SfRefusal){.cause = g_strconcat("does not fit the mask ", quoted, NULL)};
}

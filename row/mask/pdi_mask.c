#include "row/mask/pdi_mask.h"

#include "row/mask/pattern.h"
#include "row/number.h"

#define KEYWORD "pdi"

static const char *const default_patterns[] = {
    [SF_TYPE_STRING] = "",
    [SF_TYPE_INTEGER] = "####0;-####0",
    [SF_TYPE_NUMBER] = "####0.0#########;-####0.0#########",
    [SF_TYPE_BIGNUMBER] = "######0.0###################;-######0.0###################",
    [SF_TYPE_DATE] = "yyyy/MM/dd HH:mm:ss.SSS",
    [SF_TYPE_TIMESTAMP] = "yyyy/MM/dd HH:mm:ss.SSSSSSSSS",
    [SF_TYPE_BOOLEAN] = "Y/N",
    [SF_TYPE_BINARY] = "",
};

bool sf_mask_is_pdi(const char *mask)
{
    return mask && (strcmp(mask, KEYWORD) == 0 || g_str_has_prefix(mask, KEYWORD "("));
}

/* A space stands where the minus sign would. A negative precision is an unknown one. */
static char *padded_pattern(SfType type, int length, int precision)
{
    g_autoptr(GString) digits = g_string_new(NULL);

    for (int i = 0; i < length; i++)
        g_string_append_c(digits, '0');
    if (type != SF_TYPE_INTEGER && precision < 0)
        g_string_append(digits, ".00");
    else if (type != SF_TYPE_INTEGER)
        g_string_insert_c(digits, MAX(length - precision, 0), '.');
    return g_strdup_printf(" %s;-%s", digits->str, digits->str);
}

char *sf_pdi_mask_expand(const char *mask, SfType type, GError **error)
{
    if (!sf_pattern_check(mask, error))
        return NULL;
    g_auto(GStrv) parts =
        g_regex_split_simple("^" KEYWORD "(?:\\((\\d{1,3})(?:, ?(\\d{1,3}))?\\))?$", mask, 0, 0);

    if (*parts[0]) {
        sf_pattern_fail(error, mask,
                        "is not like pdi, pdi(5) or pdi(7,2), with lengths below 1000");
        return NULL;
    }
    const char *length_text = parts[1] ? parts[1] : "";
    const char *precision_text = *length_text && parts[2] ? parts[2] : "";
    int length = (int)g_ascii_strtoll(length_text, NULL, 10);
    int precision = *precision_text ? (int)g_ascii_strtoll(precision_text, NULL, 10) : -1;

    if (type == SF_TYPE_BOOLEAN && length >= 3)
        return g_strdup("true/false");
    if (length > 0 && sf_type_is_numeric(type))
        return padded_pattern(type, length, precision);
    return g_strdup(default_patterns[type]);
}

static int weight(const char *mask)
{
    if (!sf_is_given(mask))
        return 0;
    return !sf_mask_is_pdi(mask) ? 3 : strcmp(mask, KEYWORD) != 0 ? 2 : 1;
}

bool sf_mask_replaces(const char *wanted, const char *current)
{
    return weight(wanted) >= MAX(weight(current), 1);
}

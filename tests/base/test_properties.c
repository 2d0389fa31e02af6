#include "base/properties.h"
#include "tests/support/testing.h"

typedef struct {
    const char *name, *text;
    const char *entries; /* each as [key][value] */
    const char *refusal;
} Case;

static Case cases[] = {
    {"every separator", "a=1\nb:2\nc 3\n  d \t= 4 \ne",
     .entries = "[a][1][b][2][c][3][d][4 ][e][]"},
    {"only the first separator counts", "a==b:c\\:d", .entries = "[a][=b:c:d]"},
    {"comments and blank lines", "# a=1\\\n\n  ! b\r\nc=#3\rd=4", .entries = "[c][#3][d][4]"},
    {"escapes", "First\\ Name\\==\\t\\q\\\\", .entries = "[First Name=][\tq\\]"},
    {"quotes protect nothing", "\"a b\"=c", .entries = "[\"a][b\"=c]"},
    {"continued lines", "a=1,\\\r\n   2\nb=\\\\\nc=\\", .entries = "[a][1,2][b][\\][c][]"},
    {"unicode escapes", "\\u00f8=\\ud83d\\uDE00", .entries = "[ø][😀]"},
    {"ISO-8859-1", "Bod\xf8=x", .entries = "[Bodø][x]"},
    {"UTF-8 with a byte-order mark", "\uFEFFBodø=x", .entries = "[Bodø][x]"},
    {"an empty file", "", .entries = ""},
    {"a short unicode escape", "a=1\nb=c:\\users", .refusal = "line 2"},
    {"half a surrogate pair", "a=\\ud83d", .refusal = "line 1"},
};

static void check_case(void **state)
{
    const Case *c = *state;
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) properties = sf_properties_parse(sf_text(c->text), &error);
    g_autoptr(GString) entries = g_string_new(NULL);

    if (c->refusal) {
        assert_null(properties);
        assert_contains(error->message, c->refusal);
        return;
    }
    assert_no_error(error);
    for (size_t i = 0; i < properties->len; i++) {
        const SfProperty *property = &g_array_index(properties, SfProperty, i);
        g_string_append_printf(entries, "[%s][%s]", property->key, property->value);
    }
    assert_string_equal(entries->str, c->entries);
}

typedef struct {
    const char *name, *path, *refusal;
} Unreadable;

static Unreadable unreadable[] = {
    {"a missing file", "no/such.properties", "cannot read no/such.properties: No such file"},
    {"a folder", "base", "cannot read base: Is a directory"},
    {"an endless file", "/dev/zero", "larger than the limit of 4 MB"},
};

static void check_unreadable(void **state)
{
    const Unreadable *c = *state;
    g_autoptr(GError) error = NULL;

    assert_null(sf_properties_load(c->path, &error));
    assert_contains(error->message, c->refusal);
}

int main(void)
{
    return RUN_CASES(cases, check_case) + RUN_CASES(unreadable, check_unreadable);
}

#include "row/schema.h"
#include "tests/support/testing.h"

static void a_clashing_name_takes_the_first_free_number(G_GNUC_UNUSED void **state)
{
    static const char *const given[] = {"a", "a_2", "a", "a", "ab"};
    static const char *const wanted[] = {"a", "a_2", "a_1", "a_3", "ab"};
    g_autoptr(SfSchema) schema = sf_schema_new();

    for (size_t i = 0; i < G_N_ELEMENTS(given); i++) {
        assert_true(sf_schema_add_numbered(schema, &(SfField){.name = (char *)given[i]}, NULL));
        assert_string_equal(schema->fields[i].name, wanted[i]);
    }
}

static void numbering_stops_at_the_widest_stream(G_GNUC_UNUSED void **state)
{
    g_autoptr(SfSchema) schema = sf_schema_new();
    g_autoptr(GError) error = NULL;

    while (schema->count < SF_WIDEST_STREAM)
        sf_schema_add(schema, &(SfField){.name = "a"});
    assert_false(sf_schema_add_numbered(schema, &(SfField){.name = "a"}, &error));
    assert_contains(error->message, "limit of 10000 columns");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clashing_name_takes_the_first_free_number),
        cmocka_unit_test(numbering_stops_at_the_widest_stream),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "row/decimal.h"
#include "tests/support/testing.h"

typedef struct {
    const char *name, *text, *expected; /* NULL if it is refused */
} Spelling;

static const Spelling spellings[] = {
    {"places go", "200000.0", "200000"},
    {"an exponent is written out", "2.0E5", "200000"},
    {"a negative exponent", "-12.50e-3", "-0.0125"},
    {"signs and zeros go", "+007.10", "7.1"},
    {"zero", "-0.00E5", "0"},
    {"grouping", "1,000", NULL},
    {"a space", " 1", NULL},
    {"no digits", "-.E5", NULL},
    {"past the limit", "1E1000", NULL},
    {"past it on the other side", "1E-1000", NULL},
    {"an exponent past an int", "1E99999999999", NULL},
};

typedef struct {
    const char *name, *text;
    int places;
    SfRounding rounding;
    const char *expected;
} Rounding;

static const Rounding roundings[] = {
    {"a tie down to even", "2.5", 0, SF_ROUND_HALF_EVEN, "2"},
    {"a tie up to even", "-3.5", 0, SF_ROUND_HALF_EVEN, "-4"},
    {"a tie to zero", "0.005", 2, SF_ROUND_HALF_EVEN, "0.00"},
    {"just past a tie", "0.00501", 2, SF_ROUND_HALF_EVEN, "0.01"},
    {"a tie away from zero", "-2.5", 0, SF_ROUND_HALF_UP, "-3"},
    {"a carry through nines", "99.996", 2, SF_ROUND_HALF_UP, "100.00"},
    {"far below the last place", "0.0009", 1, SF_ROUND_HALF_UP, "0.0"},
    {"toward zero", "-1.99", 1, SF_ROUND_DOWN, "-1.9"},
    {"no places are added", "1.5", 4, SF_ROUND_DOWN, "1.5"},
};

static void check_spelling(void **state)
{
    const Spelling *c = *state;
    g_autoptr(GString) out = g_string_new("");

    assert_int_equal(sf_decimal_canonical(sf_text(c->text), out), c->expected != NULL);
    assert_string_equal(out->str, c->expected ? c->expected : "");
}

static void check_rounding(void **state)
{
    const Rounding *c = *state;
    g_autoptr(GString) out = g_string_new("");
    SfDecimal decimal;

    assert_true(sf_decimal_parse(sf_text(c->text), &decimal));
    sf_decimal_round(&decimal, c->places, c->rounding);
    sf_decimal_write(&decimal, out);
    assert_string_equal(out->str, c->expected);
}

static void doubles_take_their_fewest_digits(void **state G_GNUC_UNUSED)
{
    static const char *const shortest[] = {"0.1",    "0.30000000000000004",    "1e23",
                                           "5e-324", "1.7976931348623157e308", "-123456.789"};

    for (size_t i = 0; i < G_N_ELEMENTS(shortest); i++) {
        SfDecimal expected, found;
        assert_true(sf_decimal_parse(sf_text(shortest[i]), &expected));
        sf_decimal_from_double(g_ascii_strtod(shortest[i], NULL), &found);
        assert_int_equal(sf_decimal_compare(&found, &expected), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(doubles_take_their_fewest_digits)};

    return RUN_CASES(spellings, check_spelling) + RUN_CASES(roundings, check_rounding) +
           cmocka_run_group_tests(tests, NULL, NULL);
}

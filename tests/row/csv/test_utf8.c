#include "tests/support/testing.h"

#include "row/csv/utf8.h"

static void any_bytes_are_judged_as_glib_judges_them(G_GNUC_UNUSED void **state)
{
    static const char *const pieces[] = {"ø",    "ß",        "€",        "😀",
                                         "\x80", "\xBF",     "\xC2",     "\xDF",
                                         "\xE0", "\xC1\x81", "\xC0\x80", "\xED\xA0\x80"};
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autoptr(GString) text = g_string_new(NULL);
    int valid = 0, rounds = 50000;

    for (int round = 0; round < rounds; round++) {
        g_string_truncate(text, 0);
        for (int left = g_rand_int_range(random, 0, 50); left > 0; left--) {
            int kinds = g_rand_int_range(random, 0, 8) ? 2 : G_N_ELEMENTS(pieces);
            g_string_append(text, g_rand_int_range(random, 0, 3)
                                      ? "a"
                                      : pieces[g_rand_int_range(random, 0, kinds)]);
        }
        const char *end;
        valid += g_utf8_validate_len(text->str, text->len, &end);
        assert_int_equal(sf_utf8_valid_length((SfText){text->str, text->len}), end - text->str);
    }
    assert_in_range(valid, rounds / 10, rounds * 9 / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_bytes_are_judged_as_glib_judges_them)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Input: the cells of a column, one a line. Each goes to every loose reader, with and without
 * settings. What is accepted must read the same from the text that would be sent. */
#include "row/id.h"
#include "row/loose.h"
#include "tests/fuzz/target.h"

static SfText text_of(const GString *string)
{
    return (SfText){string->str, string->len};
}

static void check_number(SfLoose *loose, SfText cell)
{
    g_autoptr(GString) sent = g_string_new(""), again = g_string_new("");
    SfDecimal slow;
    int64_t integer;

    if (sf_loose_number(loose, cell, sent)) {
        g_assert_cmpuint(sent->len, ==, 0);
        return;
    }
    g_assert_null(sf_loose_decimal(loose, cell, &slow));
    sf_decimal_write(&slow, again);
    g_assert_cmpstr(again->str, ==, sent->str);
    g_assert_true(sf_decimal_parse(text_of(sent), &slow));
    if (!sf_loose_integer(loose, cell, &integer))
        g_assert_cmpint(integer, ==, g_ascii_strtoll(sent->str, NULL, 10));
}

static void check_time(SfLoose *loose, SfText cell)
{
    g_autoptr(GString) text = g_string_new("");
    SfTime instant, day, again;
    bool is_day = !sf_loose_day(loose, cell, &day);

    if (!sf_loose_time_of_day(cell, &again))
        g_assert_true(again.seconds >= 0 && again.seconds < SF_SECONDS_PER_DAY);
    if (sf_loose_instant(loose, cell, &instant))
        return;
    g_assert_true(is_day && sf_time_in_range(instant));
    g_assert_cmpint(sf_floor_div(instant.seconds + instant.offset, SF_SECONDS_PER_DAY), ==,
                    day.seconds / SF_SECONDS_PER_DAY);
    sf_time_write_iso(instant, text);
    g_assert_null(sf_loose_instant(loose, text_of(text), &again));
    g_assert_true(instant.is_day ||
                  (again.seconds == instant.seconds && again.nanos == instant.nanos));
}

static void check_words(SfText cell)
{
    char id[SF_ID_LENGTH + 1], again[SF_ID_LENGTH + 1];
    bool boolean;

    sf_loose_boolean(cell, &boolean);
    if (!sf_id_normalize(cell, id))
        return;
    g_assert_true(sf_id_normalize(sf_text(id), again));
    g_assert_cmpstr(again, ==, id);
}

void fuzz_one(SfText input)
{
    g_auto(SfLoose) unset = {0};
    g_auto(SfLoose) set = {0};

    g_assert_true(sf_loose_init(&set, ",", NULL, "+05:30", SF_DATE_ORDER_MDY, NULL));
    while (input.length) {
        SfText cell = fuzz_cut(&input, '\n');
        check_number(&unset, cell);
        check_number(&set, cell);
        check_time(&unset, cell);
        check_time(&set, cell);
        check_words(cell);
    }
}

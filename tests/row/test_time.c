/* The calendar and zones, against GLib's slower arithmetic. */
#include "row/mask/date_mask.h"
#include "tests/support/testing.h"

#define SEED 19700101
#define ROUNDS 20000

static void the_calendar_agrees_with_glib(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(GString) ours = g_string_new("");
    int first = (int)sf_days_from_civil(1, 1, 1), last = (int)sf_days_from_civil(9999, 12, 31);

    for (int i = 0; i < ROUNDS; i++) {
        int64_t days = g_rand_int_range(random, first, last + 1);
        SfTime time = {.seconds = days * SF_SECONDS_PER_DAY +
                                  g_rand_int_range(random, 0, SF_SECONDS_PER_DAY)};
        g_autoptr(GDateTime) reference = g_date_time_new_from_unix_utc(time.seconds);
        g_autofree char *theirs = g_date_time_format(reference, "%C%y-%m-%dT%H:%M:%S.000Z");
        SfCivil civil = sf_civil_from_seconds(time.seconds);

        sf_time_write_utc(time, g_string_truncate(ours, 0));
        assert_string_equal(ours->str, theirs);
        assert_int_equal(sf_days_from_civil(civil.year, civil.month, civil.day), days);
        assert_int_equal(sf_weekday(days), g_date_time_get_day_of_week(reference) % 7);
        int length = g_date_get_days_in_month(civil.month, civil.year);
        assert_true(sf_is_calendar_day(civil.year, civil.month, length));
        assert_false(sf_is_calendar_day(civil.year, civil.month, length + 1));
    }
}

static void cached_offsets_agree_with_glib(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(SfZone) zone = sf_zone_new("Africa/Casablanca", NULL);
    g_autoptr(GTimeZone) rules = g_time_zone_new_identifier("Africa/Casablanca");

    /* The range is wider than the cache, so that its slots are shared. */
    for (int i = 0; i < ROUNDS; i++) {
        int64_t seconds = (int64_t)g_rand_double_range(random, -4e9, 6e9);
        int interval = g_time_zone_find_interval(rules, G_TIME_TYPE_UNIVERSAL, seconds);
        int32_t offset = g_time_zone_get_offset(rules, interval);
        SfTime time;

        assert_int_equal(sf_zone_offset(zone, seconds), offset);
        assert_true(sf_zone_resolve(zone, seconds + offset, &time));
        assert_true(time.seconds >= seconds);
        assert_int_equal(time.offset, sf_zone_offset(zone, time.seconds));
    }
}

static int year_of(const SfDateMask *mask, const char *text)
{
    SfTime time;

    assert_null(sf_date_mask_read(mask, sf_text(text), &time));
    return sf_civil_from_seconds(time.seconds).year;
}

static void two_digit_years_start_eighty_years_back(void **state G_GNUC_UNUSED)
{
    SfDateMaskSettings settings = {.now = sf_days_from_civil(2026, 6, 15) * SF_SECONDS_PER_DAY};
    g_autoptr(SfDateMask) mask = sf_date_mask_new("d/M/yy", &settings, NULL);

    assert_int_equal(year_of(mask, "1/1/00"), 2000);
    assert_int_equal(year_of(mask, "1/1/99"), 1999);
    assert_int_equal(year_of(mask, "14/6/46"), 2046);
    assert_int_equal(year_of(mask, "16/6/46"), 1946);
    assert_int_equal(year_of(mask, "1/1/1846"), 1846);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_calendar_agrees_with_glib),
        cmocka_unit_test(cached_offsets_agree_with_glib),
        cmocka_unit_test(two_digit_years_start_eighty_years_back),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

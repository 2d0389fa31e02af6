#include "row/time.h"

/* The arithmetic counts years from March, which puts the leap day last, and in cycles of 400 years,
 * after which the calendar repeats. */
#define DAYS_PER_CYCLE 146097
#define DAYS_FROM_MARCH_0000 719468

#define FIRST_SECOND INT64_C(-62135596800) /* 0001-01-01T00:00:00 */
#define LAST_SECOND INT64_C(253402300799)  /* 9999-12-31T23:59:59 */
#define LONGEST_ISO sizeof "10000-01-01T00:00:00.000000000Z"

int sf_days_in_month(int year, int month)
{
    static const uint8_t days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};

    return days[month - 1] + (month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

bool sf_is_calendar_day(int year, int month, int day)
{
    return year >= 1 && month >= 1 && month <= 12 && day >= 1 &&
           (day <= 28 || day <= sf_days_in_month(year, month));
}

int64_t sf_days_from_civil(int64_t year, int month, int64_t day)
{
    int64_t march_year = year - (month < 3), cycle = sf_floor_div(march_year, 400);
    unsigned years = (unsigned)(march_year - cycle * 400);
    unsigned months = (unsigned)(month < 3 ? month + 9 : month - 3);
    unsigned days = years * 365 + years / 4 - years / 100 + (153 * months + 2) / 5;

    return cycle * DAYS_PER_CYCLE + days + day - 1 - DAYS_FROM_MARCH_0000;
}

int sf_weekday(int64_t days)
{
    return (int)sf_floor_mod(days + 4, 7);
}

SfCivil sf_civil_from_seconds(int64_t seconds)
{
    int64_t days = sf_floor_div(seconds, SF_SECONDS_PER_DAY);
    int clock = (int)(seconds - days * SF_SECONDS_PER_DAY);
    int64_t cycle = sf_floor_div(days + DAYS_FROM_MARCH_0000, DAYS_PER_CYCLE);
    unsigned in_cycle = (unsigned)(days + DAYS_FROM_MARCH_0000 - cycle * DAYS_PER_CYCLE);
    unsigned centuries = (4 * in_cycle + 3) / DAYS_PER_CYCLE;
    unsigned in_century = in_cycle - centuries * DAYS_PER_CYCLE / 4;
    unsigned years = (4 * in_century + 3) / 1461;
    unsigned in_year = in_century - years * 1461 / 4;
    unsigned months = (5 * in_year + 2) / 153;

    return (SfCivil){
        .year = (int)(cycle * 400 + centuries * 100 + years + (months > 9)),
        .month = (int)(months > 9 ? months - 9 : months + 3),
        .day = (int)(in_year - (153 * months + 2) / 5 + 1),
        .hour = clock / 3600,
        .minute = clock / 60 % 60,
        .second = clock % 60,
    };
}

bool sf_time_in_range(SfTime time)
{
    return time.seconds >= FIRST_SECOND - time.offset && time.seconds <= LAST_SECOND - time.offset;
}

int64_t sf_time_to_millis(SfTime time)
{
    return time.seconds * 1000 + time.nanos / SF_NANOS_PER_MILLI;
}

SfTime sf_time_from_millis(int64_t millis)
{
    return (SfTime){.seconds = sf_floor_div(millis, 1000),
                    .nanos = (int32_t)sf_floor_mod(millis, 1000) * SF_NANOS_PER_MILLI};
}

static inline char *put_digits(char *at, int value, int width)
{
    unsigned rest = (unsigned)value;

    for (int i = width - 1; i >= 0; i--, rest /= 10)
        at[i] = (char)('0' + rest % 10);
    return at + width;
}

static char *put_day(char *at, const SfCivil *civil)
{
    at = civil->year > 9999 ? put_digits(at, civil->year, 5) : put_digits(at, civil->year, 4);
    *at++ = '-';
    at = put_digits(at, civil->month, 2);
    *at++ = '-';
    return put_digits(at, civil->day, 2);
}

/* To the millisecond. */
static char *put_clock(char *at, const SfCivil *civil, int32_t nanos)
{
    at = put_digits(at, civil->hour, 2);
    *at++ = ':';
    at = put_digits(at, civil->minute, 2);
    *at++ = ':';
    at = put_digits(at, civil->second, 2);
    *at++ = '.';
    return put_digits(at, nanos / SF_NANOS_PER_MILLI, 3);
}

static char *put_day_and_clock(char *at, int64_t seconds, int32_t nanos)
{
    SfCivil civil = sf_civil_from_seconds(seconds);

    at = put_day(at, &civil);
    *at++ = 'T';
    return put_clock(at, &civil, nanos);
}

void sf_time_write_offset(int32_t offset, const char *separator, GString *out)
{
    char *at = sf_string_reserve(out, sizeof "+0000" + strlen(separator));

    *at++ = offset < 0 ? '-' : '+';
    at = stpcpy(put_digits(at, ABS(offset) / 3600, 2), separator);
    sf_string_end_at(out, put_digits(at, ABS(offset) / 60 % 60, 2));
}

void sf_time_write_day(SfTime time, GString *out)
{
    SfCivil civil = sf_civil_from_seconds(time.seconds + time.offset);

    sf_string_end_at(out, put_day(sf_string_reserve(out, LONGEST_ISO), &civil));
}

void sf_time_write_utc(SfTime time, GString *out)
{
    char *at = put_day_and_clock(sf_string_reserve(out, LONGEST_ISO), time.seconds, time.nanos);

    *at++ = 'Z';
    sf_string_end_at(out, at);
}

void sf_time_write_clock(SfTime time, GString *out)
{
    SfCivil civil = sf_civil_from_seconds(time.seconds + time.offset);
    char *at = put_clock(sf_string_reserve(out, LONGEST_ISO), &civil, time.nanos);

    *at++ = 'Z';
    sf_string_end_at(out, at);
}

void sf_time_write_iso(SfTime time, GString *out)
{
    if (time.is_day) {
        sf_time_write_day(time, out);
        return;
    }
    /* ISO 8601 cannot spell the odd seconds that some zones' offsets once had. */
    int32_t offset = time.offset / 60 * 60;
    char *at = sf_string_reserve(out, LONGEST_ISO);

    at = put_day_and_clock(at, time.seconds + offset, time.nanos);
    if (time.nanos % SF_NANOS_PER_MILLI)
        at = put_digits(at, time.nanos % SF_NANOS_PER_MILLI, 6);
    if (!offset)
        *at++ = 'Z';
    sf_string_end_at(out, at);
    if (offset)
        sf_time_write_offset(offset, ":", out);
}

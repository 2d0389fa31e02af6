#include "row/mask/calendar.h"

#define DEFAULT_YEAR 1970

static int64_t week_start(int64_t days)
{
    return days - sf_weekday(days);
}

static int week_since(int64_t first_day, int64_t days)
{
    return (int)((days - week_start(first_day)) / 7 + 1);
}

static int week_year(const SfMoment *moment)
{
    int year = moment->civil.year;

    return year + (moment->days >= week_start(sf_days_from_civil(year + 1, 1, 1)));
}

int sf_calendar_field(const SfMoment *moment, char letter)
{
    const SfCivil *civil = &moment->civil;

    switch (letter) {
    case 'G':
        return civil->year > 0;
    case 'y':
        return civil->year;
    case 'Y':
        return week_year(moment);
    case 'M':
        return civil->month;
    case 'w':
        return week_since(sf_days_from_civil(week_year(moment), 1, 1), moment->days);
    case 'W':
        return week_since(moment->days - civil->day + 1, moment->days);
    case 'D':
        return (int)(moment->days - sf_days_from_civil(civil->year, 1, 0));
    case 'd':
        return civil->day;
    case 'F':
        return (civil->day + 6) / 7;
    case 'E':
        return sf_weekday(moment->days);
    case 'u':
        return (sf_weekday(moment->days) + 6) % 7 + 1;
    case 'a':
        return civil->hour / 12;
    case 'H':
        return civil->hour;
    case 'k':
        return (civil->hour + 23) % 24 + 1;
    case 'K':
        return civil->hour % 12;
    case 'h':
        return (civil->hour + 11) % 12 + 1;
    case 'm':
        return civil->minute;
    default:
        return civil->second;
    }
}

static inline int field_or(const SfDateMask *mask, const SfCalendarFields *fields, char letter,
                           int otherwise)
{
    return mask->letters >> (letter - 'A') & 1 ? fields->by_letter[(int)letter] : otherwise;
}

static int64_t first_of_month(int year, int month)
{
    return sf_days_from_civil(year + sf_floor_div(month - 1, 12),
                              (int)sf_floor_mod(month - 1, 12) + 1, 1);
}

static int64_t day_by_week(const SfDateMask *mask, const SfCalendarFields *fields, int year,
                           int64_t month_start)
{
    const int *field = fields->by_letter;
    int weekday = field_or(mask, fields, 'E', field_or(mask, fields, 'u', 0) % 7);

    if (sf_date_mask_has(mask, "w")) {
        int64_t year_start = sf_days_from_civil(field_or(mask, fields, 'Y', year), 1, 1);
        return week_start(year_start) + (field['w'] - 1) * INT64_C(7) + weekday;
    }
    if (sf_date_mask_has(mask, "W"))
        return week_start(month_start) + (field['W'] - 1) * INT64_C(7) + weekday;
    return month_start + sf_floor_mod(weekday - sf_weekday(month_start), 7) +
           (field_or(mask, fields, 'F', 1) - 1) * INT64_C(7);
}

static int64_t day_of(const SfDateMask *mask, const SfCalendarFields *fields)
{
    int year = field_or(mask, fields, 'y', field_or(mask, fields, 'Y', DEFAULT_YEAR));

    if (!field_or(mask, fields, 'G', 1))
        year = 1 - year;
    int64_t month_start = first_of_month(year, field_or(mask, fields, 'M', 1));
    if (sf_date_mask_has(mask, "d"))
        return month_start + fields->by_letter['d'] - 1;
    if (sf_date_mask_has(mask, "D"))
        return sf_days_from_civil(year, 1, fields->by_letter['D']);
    return sf_date_mask_has(mask, "wWFEu") ? day_by_week(mask, fields, year, month_start)
                                           : month_start;
}

static int hour_of(const SfDateMask *mask, const SfCalendarFields *fields)
{
    if (sf_date_mask_has(mask, "H"))
        return fields->by_letter['H'];
    if (sf_date_mask_has(mask, "k"))
        return fields->by_letter['k'] == 24 ? 0 : fields->by_letter['k'];
    int hour = field_or(mask, fields, 'h', 12);
    return field_or(mask, fields, 'K', hour == 12 ? 0 : hour) + 12 * field_or(mask, fields, 'a', 0);
}

int64_t sf_calendar_wall(const SfDateMask *mask, const SfCalendarFields *fields)
{
    int64_t hours = day_of(mask, fields) * 24 + hour_of(mask, fields);

    return (hours * 60 + field_or(mask, fields, 'm', 0)) * 60 + field_or(mask, fields, 's', 0);
}

/* For the common letters, which cannot conflict, ranges are the whole test. */
static bool in_range(const SfDateMask *mask, const SfCalendarFields *fields)
{
    int month = field_or(mask, fields, 'M', 1), day = field_or(mask, fields, 'd', 1);

    return sf_is_calendar_day(field_or(mask, fields, 'y', DEFAULT_YEAR), month, day) &&
           field_or(mask, fields, 'H', 0) < 24 && field_or(mask, fields, 'm', 0) < 60 &&
           field_or(mask, fields, 's', 0) < 60;
}

bool sf_calendar_agrees(const SfDateMask *mask, const SfCalendarFields *fields, int64_t wall)
{
    if (!sf_date_mask_has(mask, "GYwWDFEuakKh"))
        return in_range(mask, fields);

    SfMoment moment = sf_moment(wall);
    for (int i = 0; i < mask->token_count; i++) {
        char letter = mask->tokens[i].letter;
        if (letter && !strchr("SzZX", letter) &&
            sf_calendar_field(&moment, letter) != fields->by_letter[(int)letter])
            return false;
    }
    return true;
}

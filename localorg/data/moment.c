#include "localorg/data/moment.h"

#include <time.h>

/* Reads `width` digits and then `separator`, unless that is NUL. Passes a NULL `text` on. */
static const char *read_number(const char *text, int width, char separator, int *number)
{
    *number = 0;
    for (int i = 0; text && i < width; i++) {
        if (!g_ascii_isdigit(*text))
            return NULL;
        *number = *number * 10 + (*text++ - '0');
    }
    if (!text || !separator)
        return text;
    return *text == separator ? text + 1 : NULL;
}

const char *moment_read_date(const char *text, gint64 *ms)
{
    enum {
        JULIAN_DAY_OF_1970 = 719163
    };
    int year, month, day;
    GDate date = {0};

    text = read_number(text, 4, '-', &year);
    text = read_number(text, 2, '-', &month);
    text = read_number(text, 2, 0, &day);
    if (!text || !g_date_valid_dmy(day, month, year))
        return NULL;
    g_date_set_dmy(&date, day, month, year);
    *ms = ((gint64)g_date_get_julian(&date) - JULIAN_DAY_OF_1970) * DAY_MS;
    return text;
}

const char *moment_read_time(const char *text, gint64 *ms)
{
    int hour, minute, second;

    text = read_number(text, 2, ':', &hour);
    text = read_number(text, 2, ':', &minute);
    text = read_number(text, 2, 0, &second);
    if (!text || hour > 23 || minute > 59 || second > 59)
        return NULL;
    *ms = ((hour * 60 + minute) * 60 + second) * 1000;
    if (text[0] == '.' && g_ascii_isdigit(text[1]))
        for (int weight = 100; g_ascii_isdigit(*++text); weight /= 10)
            *ms += (*text - '0') * weight;
    return text;
}

static bool parse_zone(const char *text, gint64 *ms)
{
    int hours, minutes;

    *ms = 0;
    if (*text != '+' && *text != '-')
        return g_str_equal(text, "Z");

    const char *rest = read_number(text + 1, 2, 0, &hours);
    rest = read_number(rest && *rest == ':' ? rest + 1 : rest, 2, 0, &minutes);
    *ms = (hours * 60 + minutes) * (*text == '-' ? -60000 : 60000);
    return rest && !*rest && hours <= 14 && minutes <= 59;
}

bool moment_parse(const char *text, gint64 *ms, const char **zone)
{
    gint64 day, time, offset;

    text = moment_read_date(text, &day);
    if (!text || *text != 'T')
        return false;
    text = moment_read_time(text + 1, &time);
    if (!text || !parse_zone(text, &offset))
        return false;
    *ms = day + time - offset;
    if (zone)
        *zone = text;
    return true;
}

MomentText moment_format(gint64 ms, const char *zone)
{
    int fraction = (ms % 1000 + 1000) % 1000;
    time_t seconds = (ms - fraction) / 1000;
    struct tm parts;
    MomentText moment;

    gmtime_r(&seconds, &parts);
    g_snprintf(moment.text, sizeof moment.text, "%04d-%02d-%02dT%02d:%02d:%02d.%03d%s",
               parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min,
               parts.tm_sec, fraction, zone);
    return moment;
}

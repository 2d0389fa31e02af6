#include "row/time_words.h"

#define FARTHEST_HOURS 18

const SfRefusal sf_skipped_time = {.cause =
                                       "is a time that its zone skips, when the clocks go forward"};

const char *const sf_month_names[] = {"January",  "February", "March",  "April",     "May",
                                      "June",     "July",     "August", "September", "October",
                                      "November", "December", NULL};

const char *const sf_weekday_names[] = {"Sunday",   "Monday", "Tuesday",  "Wednesday",
                                        "Thursday", "Friday", "Saturday", NULL};

static const struct {
    const char *name;
    int minutes;
} abbreviations[] = {
    {"EST", -300}, {"EDT", -240}, {"CST", -360},  {"CDT", -300},  {"MST", -420}, {"MDT", -360},
    {"PST", -480}, {"PDT", -420}, {"AKST", -540}, {"AKDT", -480}, {"HST", -600}, {"WET", 0},
    {"WEST", 60},  {"BST", 60},   {"CET", 60},    {"CEST", 120},  {"EET", 120},  {"EEST", 180},
    {"SAST", 120}, {"MSK", 180},  {"SGT", 480},   {"HKT", 480},   {"JST", 540},  {"KST", 540},
    {"AWST", 480}, {"ACST", 570}, {"ACDT", 630},  {"AEST", 600},  {"AEDT", 660}, {"NZST", 720},
    {"NZDT", 780},
};

int sf_scan_name(SfScan *scan, const char *const *names)
{
    for (int i = 0; names[i]; i++) {
        const char short_name[] = {names[i][0], names[i][1], names[i][2], '\0'};
        if (sf_scan_word(scan, short_name)) {
            sf_scan_word(scan, names[i] + SF_SHORT_NAME_LENGTH);
            return i;
        }
    }
    return -1;
}

bool sf_scan_offset(SfScan *scan, int32_t *offset)
{
    SfScan ahead = *scan;
    int hours, minutes = 0;
    bool west = sf_scan_char(&ahead, '-');

    if (!west && !sf_scan_char(&ahead, '+'))
        return false;
    if (!sf_scan_int(&ahead, 2, &hours))
        return false;
    bool has_minutes = sf_scan_char(&ahead, ':') || sf_scan_at_digit(&ahead);
    if ((has_minutes && sf_scan_int(&ahead, 2, &minutes) != 2) || hours > FARTHEST_HOURS ||
        minutes > 59)
        return false;
    *offset = (west ? -60 : 60) * (hours * 60 + minutes);
    *scan = ahead;
    return true;
}

bool sf_scan_utc_offset(SfScan *scan, int32_t *offset)
{
    SfScan ahead = *scan;
    SfText word = sf_scan_letters(&ahead);

    *offset = 0;
    if (!word.length)
        return sf_scan_offset(scan, offset);
    if (sf_text_is(word, "GMT") || sf_text_is(word, "UTC"))
        sf_scan_offset(&ahead, offset);
    else if (!sf_text_is(word, "Z"))
        return false;
    *scan = ahead;
    return true;
}

bool sf_abbreviation_offset(SfText abbreviation, SfZone *zone, int64_t wall, int32_t *offset)
{
    /* Both sides are tried, since the abbreviation is what tells a repeated hour's halves apart. */
    for (int side = -1; zone && side <= 1; side += 2) {
        int64_t nearby = wall + side * SF_SECONDS_PER_DAY;
        if (sf_text_is(abbreviation, sf_zone_abbreviation(zone, nearby))) {
            *offset = sf_zone_offset(zone, nearby);
            return true;
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(abbreviations); i++) {
        if (sf_text_is(abbreviation, abbreviations[i].name)) {
            *offset = abbreviations[i].minutes * 60;
            return true;
        }
    }
    return false;
}

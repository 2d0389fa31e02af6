/* The numbers that a date pattern's letters stand for, and the moment that they add up to. Weeks
 * start on Sunday, and the first is the one that holds the first day. */
#pragma once

#include "row/mask/date_mask.h"

typedef struct {
    int64_t days; /* since 1970-01-01 */
    SfCivil civil;
} SfMoment;

/* What was read, by pattern letter. Only the letters of the mask are set. */
typedef struct {
    int by_letter['z' + 1];
} SfCalendarFields;

/* `wall` is seconds since 1970-01-01T00:00:00. */
static inline SfMoment sf_moment(int64_t wall)
{
    return (SfMoment){sf_floor_div(wall, SF_SECONDS_PER_DAY), sf_civil_from_seconds(wall)};
}

/* The value of any letter but S and those of zones. Names count from 0, but months from 1. */
int sf_calendar_field(const SfMoment *moment, char letter);

/* The wall clock that `fields` add up to, with any excess carried on: 32 January is 1 February. */
int64_t sf_calendar_wall(const SfDateMask *mask, const SfCalendarFields *fields);

/* Whether `wall` gives the same `fields` back, so that nothing was carried or in conflict. */
bool sf_calendar_agrees(const SfDateMask *mask, const SfCalendarFields *fields, int64_t wall);

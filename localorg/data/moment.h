/* Dates and times in XML Schema's forms, as milliseconds since 1970 in UTC. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define DAY_MS (24 * 3600 * G_GINT64_CONSTANT(1000))

typedef struct {
    char text[32];
} MomentText;

/* These read from the start of `text`, and give what follows, or NULL. */
const char *moment_read_date(const char *text, gint64 *ms);
const char *moment_read_time(const char *text, gint64 *ms);

/* A whole date and time. `zone`, unless NULL, is set to where the zone starts in `text`. */
bool moment_parse(const char *text, gint64 *ms, const char **zone);

/* yyyy-MM-ddTHH:mm:ss.SSS and then `zone`. */
MomentText moment_format(gint64 ms, const char *zone);

/* Java's SimpleDateFormat patterns, such as `dd/MM/yyyy HH:mm`, in English and with US weeks. */
#pragma once

#include "row/refusal.h"
#include "row/time.h"

typedef struct {
    SfZone *zone;     /* borrowed for the mask's life; NULL is UTC */
    bool lenient;     /* accept all that Java does, such as text after the date */
    bool roll;        /* carry values past their range, as Java's lenient calendar does */
    bool nanoseconds; /* more than three S are digits of a fraction, not a count of milliseconds */
    int64_t now; /* seconds since 1970; two-digit years fall in the 80 years before, or later */
} SfDateMaskSettings;

/* A run of one pattern letter, or literal text. */
typedef struct {
    char letter; /* NUL for a literal */
    int count;   /* of letters, or of the literal's bytes */
    int start;   /* of the literal, in the mask's `literals` */
    bool abuts;  /* a number follows at once, so only `count` digits are this one's */
} SfDateToken;

/* One thread at a time, as for its zone. The members are for row/mask/ alone. */
typedef struct {
    SfDateMaskSettings settings;
    SfDateToken *tokens;
    int token_count;
    GString *literals;
    uint64_t letters; /* a bit for each letter in use */
    SfCivil century_start;
    SfRefusal mismatch;
} SfDateMask;

/* The caller owns the result; NULL sets SF_ERROR_SETTINGS. */
SfDateMask *sf_date_mask_new(const char *pattern, const SfDateMaskSettings *settings,
                             GError **error);

/* Whether the pattern has any of the ASCII `letters`. */
static inline bool sf_date_mask_has(const SfDateMask *mask, const char *letters)
{
    uint64_t wanted = 0;

#pragma GCC unroll 16
    for (size_t i = 0; i < strlen(letters); i++)
        wanted |= UINT64_C(1) << (letters[i] - 'A');
    return mask->letters & wanted;
}

static inline bool sf_date_mask_has_time(const SfDateMask *mask)
{
    return sf_date_mask_has(mask, "aHkKhmsS");
}

/* Whether the token is written in digits. */
bool sf_date_token_is_number(const SfDateToken *token);

const SfRefusal *sf_date_mask_read(const SfDateMask *mask, SfText text, SfTime *time);

/* Appends `time` as the mask's zone shows it. A mask with no time letters keeps the day as written
 * instead, unless it is given an instant and has a zone of its own. */
void sf_date_mask_write(const SfDateMask *mask, SfTime time, GString *out);

/* Accepts NULL. */
void sf_date_mask_free(SfDateMask *mask);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SfDateMask, sf_date_mask_free)

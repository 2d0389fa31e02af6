/* Picks the lines of a text file by what they hold, before they are cut into cells. */
#pragma once

#include "base/option.h"

typedef struct {
    char *text;
    int64_t position;
    int action;
} SfLineFilter;

extern const SfOption sf_line_filter_options[];

typedef enum {
    SF_LINE_SKIP,
    SF_LINE_KEEP,
    SF_LINE_STOP,
} SfLineAction;

/* The first of `filters` (of SfLineFilter) that skips the line or stops at it decides. Otherwise,
 * if there are some that keep, one of them must match. */
SfLineAction sf_line_filters_judge(const GPtrArray *filters, SfText line);

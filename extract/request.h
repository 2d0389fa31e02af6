/* What one query asks for, as the user put it: SOQL, or an object. */
#pragma once

#include "base/option.h"

/* A column to give. Unset texts are NULL. */
typedef struct {
    char *name;
    char *field;
    char *type, *mask, *decimal, *grouping, *timezone, *trim;
} SfChosenField;

typedef struct {
    char *query, *query_file;
    char *sobject, *condition;
    int64_t limit;
    GPtrArray *fields; /* of SfChosenField; empty means all */
    char *report_id;
    bool all_rows;
    int64_t max_rows;
    bool as_text;
} SfQueryRequest;

extern const SfOption sf_query_request_options[];

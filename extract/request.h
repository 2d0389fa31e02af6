/* What one query asks for, as the user put it: SOQL, or an object. */
#pragma once

#include "base/option.h"

/* A column to give. Unset texts are NULL. */
typedef struct {
    char *name;
    char *field;
    char *type, *mask, *decimal, *grouping, *timezone, *trim;
    bool lenient;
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

/* The field that fills a chosen column; borrowed. */
const char *sf_chosen_field_path(const SfChosenField *chosen);

/* Does all that needs no org: checks that the options fit together, reads `query_file` into
 * `query`, and makes empty texts NULL. */
bool sf_query_request_settle(SfQueryRequest *request, GError **error);

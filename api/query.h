/* Bulk API 2.0 query jobs, and counting through the REST API. Failures are classed as in
 * api/org.h. A query changes nothing, so every call is retried. */
#pragma once

#include "api/job.h"
#include "api/org.h"

/* `all_rows` includes deleted and archived records. `org_time` gets the org's clock in seconds
 * since 1970, or -1 if the org does not show it. */
bool sf_query_create(SfOrg *org, const char *soql, bool all_rows, SfJobInfo *info,
                     int64_t *org_time, GError **error);

bool sf_query_get(SfOrg *org, const char *job_id, SfJobInfo *info, GError **error);

/* What the org says about a page of results. The caller frees `next`. */
typedef struct {
    int64_t rows;
    char *next; /* the next page's locator; NULL on the last page */
} SfQueryPage;

/* Sends a page of at most `max_rows` rows to `sink`, as CSV with a header. A NULL `locator` is the
 * first page. A reply that does not say what follows it, or how long it is, is SF_ERROR_INPUT. */
bool sf_query_page(SfOrg *org, const char *job_id, const char *locator, int64_t max_rows,
                   const SfBodySink *sink, SfQueryPage *page, GError **error);

/* `soql` selects COUNT(). `count` is -1 if the org refuses or times out, as on a huge object. */
bool sf_query_count(SfOrg *org, const char *soql, bool all_rows, int64_t *count, GError **error);

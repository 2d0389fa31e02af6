/* The endpoints under /jobs/query, and the running of query jobs. */
#pragma once

#include "localorg/bulk/job.h"

Handler query_create, query_list, query_get, query_abort, query_delete, query_results,
    query_result_pages;

/* Reads some rows, and ends the job after the last. Always gives true: it cannot be paused. */
bool query_advance(Org *org, Job *job);

/* Bulk API calls made straight to the stand-in, without the client. Results are borrowed. */
#pragma once

#include "tests/support/org.h"
#include "tests/support/testing.h"

#define CLOSE_JOB "{\"state\":\"UploadComplete\"}"
#define ABORT_JOB "{\"state\":\"Aborted\"}"

/* `job` is "Object operation [key]". These give the job's path, such as "jobs/ingest/750...". */
const char *bulk_open(Org *org, const char *job, const char *csv);
const char *bulk_load(Org *org, const char *job, const char *csv);

/* Polls until the job has ended, and gives its last reply. */
const cJSON *bulk_await(Org *org, const char *path);

const char *bulk_state(Org *org, const char *path);

/* The body of a part of a job, such as "failedResults". */
const char *bulk_part(Org *org, const char *path, const char *part);

#define assert_reply(reply, wanted_status, part)           \
    do {                                                   \
        OrgReply checked = (reply);                        \
        assert_contains(checked.body, part);               \
        assert_int_equal(checked.status, (wanted_status)); \
    } while (0)

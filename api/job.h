/* What ingest jobs and query jobs have in common. */
#pragma once

#include "base/json.h"

typedef enum {
    SF_JOB_OPEN,
    SF_JOB_UPLOAD_COMPLETE,
    SF_JOB_IN_PROGRESS, /* also any state that this release does not know */
    SF_JOB_COMPLETE,
    SF_JOB_FAILED,
    SF_JOB_ABORTED,
} SfJobState;

/* Salesforce's name, such as "JobComplete". */
const char *sf_job_state_name(SfJobState state);

/* Complete, failed or aborted. */
bool sf_job_state_is_final(SfJobState state);

#define SF_JOB_ID_SIZE 33

/* Start it as all zeros. A call that fills it clears it first, and only on success. */
typedef struct {
    char id[SF_JOB_ID_SIZE]; /* letters and digits only, so safe in a URL or a file name */
    SfJobState state;
    int64_t processed; /* includes the failed */
    int64_t failed;
    char *error_message; /* NULL if there is none */
} SfJobInfo;

void sf_job_info_clear(SfJobInfo *info);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SfJobInfo, sf_job_info_clear)

/* Reads a reply about a job. One without a usable id and a state is SF_ERROR_NETWORK. */
bool sf_job_info_parse(const cJSON *json, SfJobInfo *info, GError **error);

/* Fails with SF_ERROR_INPUT unless `id` could be a job's. */
bool sf_job_id_check(const char *id, GError **error);

#include "api/job.h"

static const char *const state_names[] = {
    [SF_JOB_OPEN] = "Open",
    [SF_JOB_UPLOAD_COMPLETE] = "UploadComplete",
    [SF_JOB_IN_PROGRESS] = "InProgress",
    [SF_JOB_COMPLETE] = "JobComplete",
    [SF_JOB_FAILED] = "Failed",
    [SF_JOB_ABORTED] = "Aborted",
};

const char *sf_job_state_name(SfJobState state)
{
    return state_names[state];
}

bool sf_job_state_is_final(SfJobState state)
{
    return state == SF_JOB_COMPLETE || state == SF_JOB_FAILED || state == SF_JOB_ABORTED;
}

static SfJobState state_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(state_names); i++)
        if (strcmp(name, state_names[i]) == 0)
            return (SfJobState)i;
    return SF_JOB_IN_PROGRESS;
}

void sf_job_info_clear(SfJobInfo *info)
{
    g_free(info->error_message);
    *info = (SfJobInfo){0};
}

bool sf_job_id_check(const char *id, GError **error)
{
    size_t length = id ? strspn(id, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS) : 0;

    if (length > 0 && length < SF_JOB_ID_SIZE && !id[length])
        return true;
    g_autofree char *quoted = sf_text_quote(sf_text(id));
    return sf_fail(error, SF_ERROR_INPUT, "%s is not a job's id", quoted);
}

bool sf_job_info_parse(const cJSON *json, SfJobInfo *info, GError **error)
{
    const char *id = sf_json_string(json, "id");
    const char *state = sf_json_string(json, "state");
    const char *message = sf_json_string(json, "errorMessage");

    if (!state || !sf_job_id_check(id, NULL))
        return sf_fail(error, SF_ERROR_NETWORK,
                       "the reply about a job lacks its state or a usable id");
    sf_job_info_clear(info);
    g_strlcpy(info->id, id, sizeof info->id);
    info->state = state_named(state);
    info->processed = sf_json_integer(json, "numberRecordsProcessed");
    info->failed = sf_json_integer(json, "numberRecordsFailed");
    info->error_message = sf_is_given(message) ? g_strdup(message) : NULL;
    return true;
}

#include "step/read/source.h"

#include "extract/unreadable.h"

/* Then it is the org that cannot be reached, and each further object would only use up retries. */
#define MOST_FAILURES_IN_A_ROW 3

const SfOption sf_source_options[] = {
    {.name = "pacing",
     .type = SF_OPTION_GROUP,
     .offset = offsetof(SfSource, pacing),
     .items = sf_pacing_options},
    {.name = "connection",
     .type = SF_OPTION_GROUP,
     .offset = offsetof(SfSource, connection),
     .items = sf_connection_options},
    {0},
};

static SfRun *run_of(const SfSource *source)
{
    return sf_step_host(source->step)->run;
}

bool sf_source_connect(SfSource *source, const SfStep *step, GError **error)
{
    const SfStepHost *host = sf_step_host(step);
    SfProgress *progress = host->run->progress;
    SfOrg *org = sf_org_connect(&source->connection, host->run->context, error);

    if (!org)
        return false;
    source->step = step;
    source->report = cJSON_CreateObject();
    cJSON_AddItemToObject(source->report, "org", sf_org_to_json(org));
    /* Where a bulk step follows, the run's rows and jobs are that step's. */
    source->reader = (SfReader){
        .org = org,
        .pacing = source->pacing,
        .scratch_folder = sf_step_scratch_folder(step),
        .jobs = sf_source_list(source, host->replayed ? "query_jobs" : "jobs"),
        .jobs_started = &progress->jobs_started,
        .jobs_finished = &progress->jobs_finished,
        .rows_read = host->replayed ? NULL : &progress->rows_read,
    };
    return true;
}

cJSON *sf_source_list(SfSource *source, const char *key)
{
    return sf_json_list(source->report, key);
}

cJSON *sf_source_add_object(SfSource *source, const char *name)
{
    cJSON *entry = cJSON_CreateObject();

    cJSON_AddStringToObject(entry, "name", name);
    cJSON_AddStringToObject(entry, "status", "unfinished");
    cJSON_AddItemToArray(sf_source_list(source, "objects"), entry);
    return entry;
}

void sf_source_note_plan(SfSource *source, cJSON *entry, const SfPlan *plan)
{
    const cJSON *field;

    cJSON_ArrayForEach (field, plan->skipped)
        sf_log(run_of(source)->context, SF_LOG_INFO, "%s.%s is left out: %s", plan->object,
               sf_json_string(field, "name"), sf_json_string(field, "reason"));
    cJSON_AddItemToObject(entry, "skipped_fields", cJSON_Duplicate(plan->skipped, true));
}

static void note_skipped_object(SfSource *source, const char *name, const char *reason)
{
    sf_log(run_of(source)->context, SF_LOG_INFO, "%s is skipped: %s", name, reason);
    sf_note_skipped(sf_source_list(source, "skipped_objects"), name, reason);
}

void sf_source_note_skipped(SfSource *source, const cJSON *skipped)
{
    const cJSON *object;

    sf_source_list(source, "skipped_objects");
    cJSON_ArrayForEach (object, skipped)
        note_skipped_object(source, sf_json_string(object, "name"),
                            sf_json_string(object, "reason"));
}

static void set_status(cJSON *entry, const char *status)
{
    cJSON_ReplaceItemInObjectCaseSensitive(entry, "status", cJSON_CreateString(status));
}

void sf_source_done(SfSource *source, cJSON *entry)
{
    source->failures_in_a_row = 0;
    set_status(entry, "done");
}

void sf_source_skip(SfSource *source, cJSON *entry, const char *reason)
{
    note_skipped_object(source, sf_json_string(entry, "name"), reason);
    cJSON_Delete(cJSON_DetachItemViaPointer(sf_source_list(source, "objects"), entry));
}

static bool stops_the_others(SfSource *source, const GError *cause)
{
    if (cause->code == SF_ERROR_NETWORK || cause->code == SF_ERROR_LIMIT)
        return ++source->failures_in_a_row >= MOST_FAILURES_IN_A_ROW;
    return cause->code == SF_ERROR_STOPPED || cause->code == SF_ERROR_AUTH ||
           cause->code == SF_ERROR_DISK;
}

bool sf_source_fail(SfSource *source, cJSON *entry, bool named, GError *cause, GError **error)
{
    g_autoptr(GError) owned = cause;
    g_autofree char *message = g_utf8_make_valid(cause->message, -1);

    if (!named && sf_error_is_unreadable(cause)) {
        sf_source_skip(source, entry, message);
        return true;
    }
    if (cause->code != SF_ERROR_STOPPED) {
        set_status(entry, "failed");
        cJSON_AddStringToObject(entry, "error", message);
        run_of(source)->incomplete = true;
    }
    g_prefix_error(&owned, "%s: ", sf_json_string(entry, "name"));
    if (stops_the_others(source, owned)) {
        g_propagate_error(error, g_steal_pointer(&owned));
        return false;
    }
    sf_log(run_of(source)->context, SF_LOG_ERROR, "%s", owned->message);
    if (owned->code == SF_ERROR_LIMIT && !source->limit)
        source->limit = g_steal_pointer(&owned);
    return true;
}

bool sf_source_finish(SfSource *source, GError **error)
{
    sf_source_report(source);
    if (!source->limit)
        return true;
    g_propagate_error(error, g_steal_pointer(&source->limit));
    return false;
}

/* Takes `member`. Lists are joined and numbers added; of anything else the first stays. */
static void merge(cJSON *summary, cJSON *member)
{
    cJSON *earlier = cJSON_GetObjectItemCaseSensitive(summary, member->string);

    if (!earlier) {
        g_autofree char *key = g_strdup(member->string);
        cJSON_AddItemToObject(summary, key, member);
        return;
    }
    if (cJSON_IsNumber(earlier))
        cJSON_SetNumberHelper(earlier, earlier->valuedouble + member->valuedouble);
    while (cJSON_IsArray(earlier) && member->child)
        cJSON_AddItemToArray(earlier, cJSON_DetachItemViaPointer(member, member->child));
    cJSON_Delete(member);
}

void sf_source_report(SfSource *source)
{
    const cJSON *entry;
    int64_t rows = 0;

    if (!source->report || !run_of(source)->summary)
        return;
    cJSON_ArrayForEach (entry, sf_source_list(source, "objects"))
        rows += sf_json_integer(entry, "rows");
    cJSON_AddNumberToObject(source->report, "queried", (double)rows);

    g_autoptr(cJSON) report = g_steal_pointer(&source->report);
    while (report->child)
        merge(run_of(source)->summary, cJSON_DetachItemViaPointer(report, report->child));
}

void sf_source_release(SfSource *source)
{
    sf_org_free(source->reader.org);
    cJSON_Delete(source->report);
    g_clear_error(&source->limit);
}

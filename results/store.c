#include "results/store.h"

#include "results/cause.h"

typedef struct {
    const SfStoreRules *rules;
    const SfTarget *target;
    const SfJob *job;
    const SfMatch *match;
    char **columns;
    bool applied_nothing, doubts_unprocessed;
    SfJobFailure failure;
    char *unknown_error, *unprocessed_error;
    SfTally tally;
    SfStoreReport report;
} Verdicts;

static char *explain_unknown(const SfJob *job)
{
    g_autofree char *message = g_strdup_printf(
        "%s job %s; look for the record in the org before sending it again",
        job->lost ? "the org no longer has" : "no result fits this row in", job->info.id);

    return sf_cause_from_fault(&(SfFault){.code = SF_UNKNOWN_CODE, .message = message});
}

static char *explain_unprocessed(const SfJob *job)
{
    SfFault fault = {.code = "NOT_PROCESSED", .message = "the org left this row out of its job"};

    if (job->info.state == SF_JOB_ABORTED)
        fault = (SfFault){.code = "JOB_ABORTED",
                          .message = "the job was aborted before it reached this row"};
    else if (job->info.state == SF_JOB_FAILED)
        fault =
            (SfFault){.code = "JOB_FAILED", .message = "the job failed before it reached this row"};
    if (job->info.error_message)
        fault.message = job->info.error_message;
    return sf_cause_from_fault(&fault);
}

/* A job that fails on its header may give back no rows, or rows that are not CSV. */
static bool proves_nothing_applied(const SfJob *job, const SfMatch *match)
{
    return !job->lost && job->info.state != SF_JOB_COMPLETE && job->info.processed == 0 &&
           match->results[SF_RESULTS_SUCCESSFUL] == 0 && !match->unreadable[SF_RESULTS_SUCCESSFUL];
}

/* The job counts more successes than it lists, and its other lists leave no room for them. */
static bool unprocessed_hides_successes(const SfJob *job, const SfMatch *match)
{
    const int64_t *results = match->results;
    int64_t successes = job->info.processed - job->info.failed;

    return results[SF_RESULTS_SUCCESSFUL] < successes &&
           successes + results[SF_RESULTS_FAILED] + results[SF_RESULTS_UNPROCESSED] > job->rows;
}

static bool parent_may_come(const Verdicts *verdicts, SfText error)
{
    SfText object, field;

    if (!sf_cause_is_missing_parent(error, &object, &field))
        return false;
    if (verdicts->rules->mixed_objects)
        return true;
    for (char **column = verdicts->columns; *column; column++)
        if (sf_text_is(field, *column))
            return sf_text_is(object, verdicts->target->object);
    return false;
}

static void decide_retry(const Verdicts *verdicts, SfOutcome *outcome)
{
    bool unprocessed = outcome->set == SF_RESULTS_UNPROCESSED;
    bool passing =
        unprocessed ? verdicts->failure == SF_FAILURE_PASSING : sf_cause_is_lock(outcome->error);

    if (unprocessed && verdicts->failure == SF_FAILURE_ALLOWANCE) {
        outcome->retry = SF_RETRY_LOCKED;
    } else if (passing && outcome->lock_tries < verdicts->rules->lock_retries) {
        outcome->retry = SF_RETRY_LOCKED;
        outcome->lock_tries++;
    } else if (outcome->set == SF_RESULTS_FAILED && parent_may_come(verdicts, outcome->error)) {
        outcome->retry = SF_RETRY_ORPHANED;
    }
}

static bool decide(Verdicts *verdicts, size_t row, SfOutcome *outcome, GError **error)
{
    bool claimed = sf_row_table_is_claimed(verdicts->match->rows, row);

    if (claimed && !sf_row_table_result(verdicts->match->rows, row, outcome, error))
        return false;
    if (!claimed && verdicts->applied_nothing) {
        outcome->set = SF_RESULTS_UNPROCESSED;
    } else if (!claimed ||
               (outcome->set == SF_RESULTS_UNPROCESSED && verdicts->doubts_unprocessed)) {
        outcome->set = SF_RESULTS_FAILED;
        outcome->error = sf_text(verdicts->unknown_error);
        verdicts->report.unknown++;
    }
    if (outcome->set == SF_RESULTS_UNPROCESSED)
        outcome->error = sf_text(verdicts->unprocessed_error);
    if (outcome->set != SF_RESULTS_SUCCESSFUL)
        decide_retry(verdicts, outcome);
    verdicts->report.unprocessed += outcome->set == SF_RESULTS_UNPROCESSED && !outcome->retry;
    return true;
}

static void count(SfTally *tally, const SfOutcome *outcome)
{
    if (outcome->retry)
        ++*(outcome->retry == SF_RETRY_LOCKED ? &tally->locked : &tally->orphaned);
    else if (outcome->set == SF_RESULTS_SUCCESSFUL)
        tally->successful++;
    else
        ++*(outcome->set == SF_RESULTS_FAILED ? &tally->failed : &tally->unprocessed);
}

/* Rows that were not in this job keep the outcomes of `earlier_job`. */
static bool write_outcomes(Verdicts *verdicts, int64_t earlier_job, const SfSentRows *sent,
                           GError **error)
{
    SfJournal *journal = verdicts->rules->journal;
    g_autoptr(SfOutcomeWriter) writer = sf_outcome_writer_new(journal, verdicts->job->number);
    g_autoptr(SfOutcomeReader) reader =
        earlier_job ? sf_outcome_reader_new(journal, earlier_job) : NULL;
    const SfOutcome none = {0};
    SfText job_id = sf_text(verdicts->job->info.id);

    for (size_t row = 0; row < sent->count; row++) {
        const SfOutcome *earlier = reader ? sf_outcome_reader_next(reader, error) : &none;
        if (!earlier)
            return false;
        SfOutcome latest = {.job_id = job_id, .lock_tries = earlier->lock_tries};
        const SfOutcome *outcome = sf_sent_rows_has(sent, row) ? &latest : earlier;
        if ((outcome == &latest && !decide(verdicts, row, &latest, error)) ||
            !sf_outcome_writer_add(writer, outcome, error))
            return false;
        count(&verdicts->tally, outcome);
    }
    return sf_outcome_writer_finish(writer, error) &&
           (!earlier_job || sf_journal_drop_outcomes(journal, earlier_job, error));
}

bool sf_store_outcomes(const SfStoreRules *rules, SfBuffer *buffer, SfJob *job,
                       const SfSentRows *sent, const SfMatch *match, SfStoreReport *report,
                       GError **error)
{
    g_auto(GStrv) columns = sf_target_columns(&buffer->target);
    g_autofree char *unknown = explain_unknown(job), *unprocessed = explain_unprocessed(job);
    Verdicts verdicts = {.rules = rules,
                         .target = &buffer->target,
                         .job = job,
                         .match = match,
                         .columns = columns,
                         .applied_nothing = proves_nothing_applied(job, match),
                         .doubts_unprocessed = unprocessed_hides_successes(job, match),
                         .failure = job->info.state == SF_JOB_ABORTED
                                        ? SF_FAILURE_LASTING
                                        : sf_cause_of_job(job->info.error_message),
                         .unknown_error = unknown,
                         .unprocessed_error = unprocessed};
    SfBuffer stored_buffer = *buffer;
    SfJob stored_job = *job;

    if (!sf_journal_begin(rules->journal, error))
        return false;
    bool written = write_outcomes(&verdicts, buffer->outcomes_job, sent, error);
    stored_buffer.outcomes_job = job->number;
    stored_buffer.tally = verdicts.tally;
    stored_buffer.done = verdicts.tally.locked + verdicts.tally.orphaned == 0;
    stored_job.stage = SF_STAGE_STORED;
    written = written && sf_journal_save_buffer(rules->journal, &stored_buffer, error) &&
              sf_journal_save_job(rules->journal, &stored_job, error);
    if (!sf_journal_end(rules->journal, written, error))
        return false;
    *buffer = stored_buffer;
    *job = stored_job;
    *report = verdicts.report;
    return true;
}

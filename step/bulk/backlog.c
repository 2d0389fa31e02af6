#include "step/bulk/backlog.h"

#include "results/cause.h"
#include "row/spool.h"

struct SfBacklog {
    SfJournal *journal;
    SfOutputs *outputs;
    SfSpool *spool;
    SfBatch batch; /* read, and not yet emitted */
    GQueue windows;
    int64_t emitted;
    size_t position;    /* in the first window */
    GPtrArray *readers; /* of its buffers' outcomes, by slot */
    char *unsent_error;
};

SfBacklog *sf_backlog_new(const char *folder, const SfSchema *schema, SfJournal *journal,
                          SfOutputs *outputs, GError **error)
{
    SfSpool *spool = sf_spool_new(folder, schema, error);
    SfFault unsent = {.code = "NOT_SENT",
                      .message = "the run was aborted before this row was sent"};

    if (!spool)
        return NULL;
    SfBacklog backlog = {.journal = journal,
                         .outputs = outputs,
                         .spool = spool,
                         .readers =
                             g_ptr_array_new_with_free_func((GDestroyNotify)sf_outcome_reader_free),
                         .unsent_error = sf_cause_from_fault(&unsent)};
    return g_memdup2(&backlog, sizeof backlog);
}

bool sf_backlog_add_row(SfBacklog *backlog, const SfValue *values, const char *rejection,
                        GError **error)
{
    SfFault fault = {.message = rejection};

    return sf_spool_add(backlog->spool, &(SfRow){values, rejection ? &fault : NULL}, error);
}

void sf_backlog_add_window(SfBacklog *backlog, SfWindow *window)
{
    g_queue_push_tail(&backlog->windows, window);
}

static bool emit_sent(SfBacklog *backlog, const SfBuffer *buffer, const SfRow *row, GError **error)
{
    void **reader = &backlog->readers->pdata[buffer->slot];

    if (!*reader)
        *reader = sf_outcome_reader_new(backlog->journal, buffer->outcomes_job);
    const SfOutcome *outcome = sf_outcome_reader_next(*reader, error);
    return outcome &&
           ((outcome->retry && !buffer->done) ||
            sf_outputs_add(backlog->outputs, row->values, backlog->emitted, outcome, error));
}

static bool emit_row(SfBacklog *backlog, const SfWindow *window, unsigned place, const SfRow *row,
                     GError **error)
{
    const SfBuffer *buffer = sf_window_buffer(window, place);

    backlog->emitted++;
    if (buffer)
        return !buffer->outcomes_job || emit_sent(backlog, buffer, row, error);
    if (place == SF_PLACE_DISCARDED) {
        sf_outputs_counts(backlog->outputs)->discarded++;
        return true;
    }
    SfOutcome outcome = {.set = row->fault ? SF_RESULTS_FAILED : SF_RESULTS_UNPROCESSED,
                         .error =
                             sf_text(row->fault ? row->fault->message : backlog->unsent_error)};
    return sf_outputs_add(backlog->outputs, row->values, backlog->emitted, &outcome, error);
}

static bool read_more(SfBacklog *backlog, const SfContext *context, GError **error)
{
    return (!context || sf_context_check(context, error)) &&
           sf_spool_take(backlog->spool, &backlog->batch, error) &&
           (backlog->batch.count > 0 || sf_fail(error, SF_ERROR_DISK, "a working file ends early"));
}

static bool emit_window(SfBacklog *backlog, SfWindow *window, const SfContext *context,
                        GError **error)
{
    if (!window->placement &&
        !(window->placement = sf_journal_placement(backlog->journal, window->number, error)))
        return false;
    g_ptr_array_set_size(backlog->readers, (int)window->buffers->len);
    while (backlog->position < sf_placement_count(window->placement)) {
        if (backlog->batch.count == 0 && !read_more(backlog, context, error))
            return false;
        backlog->batch.count--;
        if (!emit_row(backlog, window, sf_placement_at(window->placement, backlog->position++),
                      backlog->batch.rows++, error))
            return false;
    }
    backlog->position = 0;
    g_ptr_array_set_size(backlog->readers, 0);
    return true;
}

bool sf_backlog_emit(SfBacklog *backlog, int64_t last, const SfContext *context, GError **error)
{
    SfWindow *window;

    while ((window = g_queue_peek_head(&backlog->windows)) && window->number <= last) {
        if (!emit_window(backlog, window, context, error))
            return false;
        sf_window_free(g_queue_pop_head(&backlog->windows));
    }
    return true;
}

void sf_backlog_free(SfBacklog *backlog)
{
    if (!backlog)
        return;
    sf_spool_free(backlog->spool);
    g_queue_clear_full(&backlog->windows, (GDestroyNotify)sf_window_free);
    g_ptr_array_unref(backlog->readers);
    g_free(backlog->unsent_error);
    g_free(backlog);
}

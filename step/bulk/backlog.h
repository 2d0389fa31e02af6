/* Input rows that wait, on disk, for their window's outcomes, and then leave in input order. */
#pragma once

#include "step/bulk/outputs.h"

typedef struct SfBacklog SfBacklog;

/* The caller owns the result, which borrows the arguments. NULL sets `error`. */
SfBacklog *sf_backlog_new(const char *folder, const SfSchema *schema, SfJournal *journal,
                          SfOutputs *outputs, GError **error);

/* `rejection` is the sf__Error of a row that is not sent, or NULL. */
bool sf_backlog_add_row(SfBacklog *backlog, const SfValue *values, const char *rejection,
                        GError **error);

/* Takes the window of the next rows, all of which have been added. */
void sf_backlog_add_window(SfBacklog *backlog, SfWindow *window);

/* Emits the windows up to number `last`, and frees them. A row that has no final outcome is passed
 * over, and so counts as pending. After a failure it may be called again, and goes on. */
bool sf_backlog_emit(SfBacklog *backlog, int64_t last, const SfContext *context, GError **error);

/* Accepts NULL. */
void sf_backlog_free(SfBacklog *backlog);

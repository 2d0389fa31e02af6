/* Decides each row's outcome from a finished job's matched results, and stores them. */
#pragma once

#include "results/match.h"

typedef struct {
    SfJournal *journal;
    int64_t lock_retries;
    bool mixed_objects; /* so a parent of any object may be in the same input */
} SfStoreRules;

typedef struct {
    int64_t unknown;     /* rows with no provable outcome */
    int64_t unprocessed; /* rows that the job left for good */
} SfStoreReport;

/* In one change to the journal: the buffer's outcomes, its tally, and the job's stage. `buffer` and
 * `job` are updated only on success. */
bool sf_store_outcomes(const SfStoreRules *rules, SfBuffer *buffer, SfJob *job,
                       const SfSentRows *sent, const SfMatch *match, SfStoreReport *report,
                       GError **error);

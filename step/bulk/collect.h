/* Settles the jobs of a run folder without its input. */
#pragma once

#include "step/run.h"

/* For every journal in or under run->folder: waits for the jobs that were closed, or with `abort`
 * aborts them, and saves the org's result files in jobs/ beside the journal. It sends no row.
 * Adds `org`, `jobs` and `files` to run->summary, with the rows that the org reports as
 * `successful` and `failed`, and sets run->sent_ever. It signs in with run->connection or the
 * environment, and only if a job needs it. */
bool sf_bulk_collect(SfRun *run, bool abort, GError **error);

/* Rows parked in a working file, exactly as they were: values, source texts and faults. The file
 * has no name, so it goes with the process, and its format is not a stored one. */
#pragma once

#include "row/batch.h"

/* Written whole, then read in order. One thread at a time. */
typedef struct SfSpool SfSpool;

/* The caller owns the result; NULL sets `error`. `schema` must outlive the spool. */
SfSpool *sf_spool_new(const char *folder, const SfSchema *schema, GError **error);

bool sf_spool_add(SfSpool *spool, const SfRow *row, GError **error);
bool sf_spool_add_batch(SfSpool *spool, const SfBatch *batch, GError **error);

/* Ends the writing, frees its memory and goes to the first row. May be called again. */
bool sf_spool_rewind(SfSpool *spool, GError **error);

/* Gives the next rows, which last until the next call; none at the end. */
bool sf_spool_read(SfSpool *spool, SfBatch *batch, GError **error);

/* The spool as a queue, instead of rewind and read: gives the next of the rows added so far, and
 * frees the disk of those before them. Rows may be added in between. */
bool sf_spool_take(SfSpool *spool, SfBatch *batch, GError **error);

/* Accepts NULL. */
void sf_spool_free(SfSpool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SfSpool, sf_spool_free)

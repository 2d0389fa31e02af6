/* Finds, for each of any number of keys, its row in a table too large for memory. The keys are
 * sorted and merged with the table, and what was found is sorted back into the order of asking. */
#pragma once

#include "row/sorter.h"

/* Asked all its questions, then read in order. One thread at a time. */
typedef struct SfJoin SfJoin;

/* `table` is sealed, has unique keys and was made by `plan`, whose keys are its first columns, in
 * order. The join reads it, and does not own it. The caller owns the result. */
SfJoin *sf_join_new(SfSorter *table, SfSortPlan plan);

/* Asks for the row with these keys, which are copied. NULL asks for nothing, and finds nothing. */
bool sf_join_ask(SfJoin *join, const SfValue *keys, GError **error);

/* Ends the asking. */
bool sf_join_run(SfJoin *join, GError **error);

/* The answer to the next question: the table's columns after its keys, or NULL if it has no such
 * row. They last until the next call. */
bool sf_join_next(SfJoin *join, const SfValue **found, GError **error);

/* Accepts NULL. */
void sf_join_free(SfJoin *join);

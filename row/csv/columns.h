/* Which of a record's cells are columns, and what they are called. */
#pragma once

#include "row/csv/layout.h"

typedef struct {
    GPtrArray *names;
    size_t *cells;  /* for each name, the index of its cell */
    size_t fewest;  /* cells that a record must have */
    size_t most;    /* and may have; those that are no column must be blank */
    size_t escaped; /* 1 + the index of the cell that row/csv/formula.h describes, or 0 */
} SfCsvColumns;

/* A column for every cell, none of them named yet. */
void sf_csv_columns_init(SfCsvColumns *columns, size_t count);

/* Reads a header, and judges its nameless cells by the rows in `layout`. Fails with
 * SF_ERROR_SETTINGS. Clear `columns` either way. */
bool sf_csv_columns_read(SfCsvColumns *columns, const SfCsvRecord *header,
                         const SfCsvLayout *layout, GError **error);

void sf_csv_columns_clear(SfCsvColumns *columns);

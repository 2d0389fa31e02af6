/* The cells of rows as text: as they were read or, if they were computed, by their field. */
#pragma once

#include "row/schema.h"

/* One thread at a time. */
typedef struct SfRowPrinter SfRowPrinter;

/* The caller owns the result, which keeps nothing of `schema`; NULL sets `error`. */
SfRowPrinter *sf_row_printer_new(const SfSchema *schema, GError **error);

/* By the field, whatever it was read from. It lasts until the next call for the same column. */
SfText sf_row_printer_value(SfRowPrinter *printer, size_t column, const SfValue *value);

/* Empty for a null. It borrows from `value`, or lasts until the next call for the same column. */
static inline SfText sf_row_printer_cell(SfRowPrinter *printer, size_t column, const SfValue *value)
{
    return value->source.data ? value->source : sf_row_printer_value(printer, column, value);
}

/* Accepts NULL. */
void sf_row_printer_free(SfRowPrinter *printer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SfRowPrinter, sf_row_printer_free)

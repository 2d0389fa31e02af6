/* Writes a CSV file that appears whole or not at all. One thread at a time. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/text.h"

/* All zeros is UTF-8 with commas and LF. */
typedef struct {
    char delimiter;
    bool byte_order_mark;
    bool crlf;
    /* A byte-order mark, and formulas made inert as row/csv/formula.h describes. It needs a header.
     */
    bool spreadsheet_safe;
    const char *encoding; /* a character that it lacks fails the write */
    /* To append: this many bytes of the existing file come first, and stand for the header. */
    int64_t kept_bytes;
} SfCsvStyle;

typedef struct SfCsvWriter SfCsvWriter;

/* `-` is standard output; `style` may be NULL. Nothing is borrowed. The caller owns the result;
 * NULL sets `error`. */
SfCsvWriter *sf_csv_writer_new(const char *path, const SfCsvStyle *style, GError **error);

/* At most once, before any row. After a failure of any call, only free is allowed. */
bool sf_csv_writer_header(SfCsvWriter *writer, const SfText *names, size_t count, GError **error);

/* `cells` is borrowed for this call only. */
bool sf_csv_writer_add(SfCsvWriter *writer, const SfText *cells, size_t count, GError **error);

/* Adds a record that is CSV already, such as a scanner's `raw`, and a line end. Not for a
 * spreadsheet-safe file. */
bool sf_csv_writer_add_raw(SfCsvWriter *writer, SfText record, GError **error);

/* Writes out what is buffered, and gives the file's size so far; -1 sets `error`. */
int64_t sf_csv_writer_flush(SfCsvWriter *writer, GError **error);

/* Starts the next row with cells that are CSV already; add gives it two or more further ones. Not
 * for a spreadsheet-safe file. */
void sf_csv_writer_start_row(SfCsvWriter *writer, SfText start);

/* On success the file is durable under its final name. Free the writer either way. */
bool sf_csv_writer_commit(SfCsvWriter *writer, GError **error);

/* Removes an uncommitted file. Accepts NULL. */
void sf_csv_writer_free(SfCsvWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SfCsvWriter, sf_csv_writer_free)

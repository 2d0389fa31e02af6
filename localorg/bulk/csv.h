/* CSV as the Bulk API reads and writes it: one line ending, no trimming, no mercy for quotes. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *delimiter_name, *line_ending_name;
    char delimiter;
    bool crlf;
} CsvFormat;

typedef struct {
    const char *text; /* without the quotes around it, but with those inside still doubled */
    size_t length;
} CsvCell;

typedef struct {
    CsvFormat format;
    bool strict_line_endings;
    const char *at, *end; /* the byte at `end` must be NUL */

    /* The row last read */
    GArray *cells;
    const char *row_start, *row_end;
    bool space_beside_quote;
} CsvReader;

/* NULL names take the defaults. */
bool csv_format_parse(const char *delimiter, const char *line_ending, CsvFormat *format,
                      GError **error);

/* `text` is borrowed, and has a NUL after `length` bytes. */
CsvReader csv_reader(CsvFormat format, const char *text, size_t length);
void csv_reader_clear(CsvReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CsvReader, csv_reader_clear)

/* Passes over empty lines. False at the end, or with `error` set to a failed job's message. */
bool csv_read_row(CsvReader *reader, GError **error);

/* A cell of the row as valid UTF-8, in `arena`. */
char *csv_cell(const CsvReader *reader, guint index, GStringChunk *arena);

/* Appends a quoted cell and a delimiter; csv_end_row turns the last delimiter into a line end. */
void csv_write_cell(GString *out, CsvFormat format, const char *text);
void csv_end_row(GString *out, CsvFormat format);

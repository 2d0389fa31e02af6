#include "localorg/bulk/csv.h"

#include "localorg/refusal.h"

static const CsvFormat delimiters[] = {
    {"COMMA", .delimiter = ','}, {"BACKQUOTE", .delimiter = '`'}, {"CARET", .delimiter = '^'},
    {"PIPE", .delimiter = '|'},  {"SEMICOLON", .delimiter = ';'}, {"TAB", .delimiter = '\t'},
};

bool csv_format_parse(const char *delimiter, const char *line_ending, CsvFormat *format,
                      GError **error)
{
    bool crlf = g_strcmp0(line_ending, "CRLF") == 0;

    if (line_ending && !crlf && !g_str_equal(line_ending, "LF"))
        return refuse_property(error, "lineEnding", line_ending);
    for (size_t i = 0; i < G_N_ELEMENTS(delimiters); i++) {
        if (delimiter && !g_str_equal(delimiter, delimiters[i].delimiter_name))
            continue;
        *format = delimiters[i];
        format->crlf = crlf;
        format->line_ending_name = crlf ? "CRLF" : "LF";
        return true;
    }
    return refuse_property(error, "columnDelimiter", delimiter);
}

CsvReader csv_reader(CsvFormat format, const char *text, size_t length)
{
    return (CsvReader){format, .at = text, .end = text + length,
                       .cells = g_array_new(false, false, sizeof(CsvCell))};
}

void csv_reader_clear(CsvReader *reader)
{
    g_array_unref(reader->cells);
}

static bool refuse_line_ending(const CsvReader *reader, GError **error)
{
    return refuse(error, 400, "ClientInputError",
                  "LineEnding is invalid on user data. Current LineEnding setting is %s",
                  reader->format.line_ending_name);
}

static bool refuse_quote(GError **error)
{
    return refuse(
        error, 400, "InvalidBatch",
        "Failed to parse CSV. Found unescaped quote. A value with quote should be within a quote");
}

static bool has_other_line_ending(const CsvReader *reader, CsvCell cell)
{
    for (const char *at = cell.text; at < cell.text + cell.length; at++)
        if (*at == '\n' && (at[-1] == '\r') != reader->format.crlf)
            return true;
    return false;
}

/* Starts on the opening quote. */
static bool read_quoted(CsvReader *reader, CsvCell *cell, GError **error)
{
    const char *quote = reader->at - 1;

    cell->text = reader->at + 1;
    do {
        quote = memchr(quote + 2, '"', reader->end - (quote + 2));
        if (!quote)
            return refuse(error, 400, "InvalidBatch",
                          "Failed to parse CSV. EOF reached before closing an opened quote");
    } while (quote[1] == '"');
    cell->length = quote - cell->text;
    for (reader->at = quote + 1; *reader->at == ' '; reader->at++)
        reader->space_beside_quote = true;
    return !(reader->strict_line_endings && has_other_line_ending(reader, *cell)) ||
           refuse_line_ending(reader, error);
}

static bool read_cell(CsvReader *reader, CsvCell *cell, GError **error)
{
    const char stops[] = {reader->format.delimiter, '"', '\r', '\n', '\0'};

    cell->text = reader->at;
    reader->at += strcspn(reader->at, stops);
    while (reader->at < reader->end && *reader->at == '\0')
        reader->at += 1 + strcspn(reader->at + 1, stops);
    cell->length = reader->at - cell->text;
    if (*reader->at != '"')
        return true;
    if (strspn(cell->text, " ") < cell->length)
        return refuse_quote(error);
    reader->space_beside_quote |= cell->length > 0;
    return read_quoted(reader, cell, error);
}

static bool skip_line_ending(CsvReader *reader)
{
    bool found = reader->format.crlf ? reader->at[0] == '\r' && reader->at[1] == '\n'
                                     : reader->at[0] == '\n';

    if (found)
        reader->at += 1 + reader->format.crlf;
    return found;
}

bool csv_read_row(CsvReader *reader, GError **error)
{
    while (skip_line_ending(reader))
        continue;
    if (reader->at == reader->end)
        return false;
    g_array_set_size(reader->cells, 0);
    reader->row_start = reader->at;
    reader->space_beside_quote = false;
    for (;; reader->at++) {
        CsvCell cell;

        if (!read_cell(reader, &cell, error))
            return false;
        g_array_append_val(reader->cells, cell);
        if (*reader->at != reader->format.delimiter)
            break;
    }
    reader->row_end = reader->at;
    if (reader->at == reader->end || skip_line_ending(reader))
        return true;
    return *reader->at == '\r' || *reader->at == '\n' ? refuse_line_ending(reader, error)
                                                      : refuse_quote(error);
}

char *csv_cell(const CsvReader *reader, guint index, GStringChunk *arena)
{
    CsvCell cell = g_array_index(reader->cells, CsvCell, index);
    g_autofree char *mended = g_utf8_validate_len(cell.text, cell.length, NULL)
                                  ? NULL
                                  : g_utf8_make_valid(cell.text, cell.length);
    char *text = mended ? g_string_chunk_insert(arena, mended)
                        : g_string_chunk_insert_len(arena, cell.text, cell.length);
    char *out = strchr(text, '"');

    if (!out)
        return text;
    for (const char *in = out; *in; in += *in == '"' ? 2 : 1)
        *out++ = *in;
    *out = '\0';
    return text;
}

void csv_write_cell(GString *out, CsvFormat format, const char *text)
{
    g_string_append_c(out, '"');
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        g_string_append_len(out, text, quote + 1 - text);
        g_string_append_c(out, '"');
    }
    g_string_append(out, text);
    g_string_append_c(out, '"');
    g_string_append_c(out, format.delimiter);
}

void csv_end_row(GString *out, CsvFormat format)
{
    g_string_truncate(out, out->len - 1);
    g_string_append(out, format.crlf ? "\r\n" : "\n");
}

/* Cells as CSV text. A cell is quoted only if it holds the delimiter, a quote or a line end. */
#pragma once

#include "base/text.h"

/* Appends one cell, with no delimiter. An empty cell appends nothing. */
void sf_csv_append_cell(GString *out, SfText cell, char delimiter);

/* Appends a whole record and its LF, faster than cell by cell. A lone blank cell is quoted. */
void sf_csv_append_record(GString *out, const SfText *cells, size_t count, char delimiter);

/* Appends one cell between `quote`s, whatever it holds. */
void sf_csv_append_quoted(GString *out, SfText cell, char quote);

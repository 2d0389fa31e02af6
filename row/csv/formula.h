/* Cells that a spreadsheet would run as formulas, made inert by a leading apostrophe.
 *
 * A row that gained any, the header too, has one more at the start of its marking cell, where no
 * value has one. That is sf__JobId in a result file; any other file gains a last column for it. The
 * mark survives being saved by a spreadsheet, so a reader takes away exactly the apostrophes that a
 * writer added. */
#pragma once

#include "row/result_columns.h"

#define SF_ESCAPED_COLUMN "sf__Escaped"

/* Whether the cell is a formula, or looks like one that was escaped. */
bool sf_formula_needs_escape(SfText cell);

/* Whether a marking cell has the mark. */
static inline bool sf_formula_is_marked(SfText cell)
{
    return sf_text_starts(cell, "'");
}

/* A cell of a marked row, without the apostrophe that it gained, if it did. */
SfText sf_formula_unescape(SfText cell, bool is_marking_cell);

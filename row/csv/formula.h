/* Cells that a spreadsheet would run as formulas, made inert by a leading apostrophe.
 *
 * A file written so has one more column, which says "yes" in each row that gained an apostrophe.
 * The column survives being saved by a spreadsheet, and no other file has it, so a reader takes
 * away exactly the apostrophes that a writer added. */
#pragma once

#include "base/text.h"

#define SF_ESCAPED_COLUMN "sf__Escaped"

/* Whether the cell is a formula, or looks like one that was escaped. */
bool sf_formula_needs_escape(SfText cell);

/* The cell without the apostrophe that escaping added, if it did. */
SfText sf_formula_unescape(SfText cell);

/* Input rows as they came in: each value's source text or, for one that was computed, the text
 * that its column reads back. One thread at a time. */
#pragma once

#include "row/batch.h"

typedef struct SfRowText SfRowText;

/* The caller owns the result, which keeps nothing of `schema`. NULL sets SF_ERROR_SETTINGS. */
SfRowText *sf_row_text_new(const SfSchema *schema, GError **error);

/* The text lasts as long as `value`, or until this column is asked for again. */
SfText sf_row_text_cell(SfRowText *text, size_t column, const SfValue *value);

/* Accepts NULL. */
void sf_row_text_free(SfRowText *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SfRowText, sf_row_text_free)

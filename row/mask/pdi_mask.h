/* The masks `pdi`, `pdi(LENGTH)` and `pdi(LENGTH,PRECISION)`. A column with one is read as if it
 * had no mask, and written as PDI writes a column that has none. */
#pragma once

#include "base/error.h"
#include "row/value.h"

/* `mask` may be NULL. */
bool sf_mask_is_pdi(const char *mask);

/* The pattern that PDI would build for `type`. The caller frees it; NULL sets SF_ERROR_SETTINGS. */
char *sf_pdi_mask_expand(const char *mask, SfType type, GError **error);

/* Whether `wanted` takes the place of a column's `current` mask; either may be NULL. As in PDI, a
 * length gives way to a pattern, and the bare default to both. */
bool sf_mask_replaces(const char *wanted, const char *current);

/* The order of values. */
#pragma once

#include "row/value.h"

/* Negative, zero or positive. Nulls come first, then unreadable values by their source. Strings
 * and binaries compare by bytes, bignumbers by value, and times as instants. */
int sf_value_compare(SfType type, const SfValue *a, const SfValue *b);

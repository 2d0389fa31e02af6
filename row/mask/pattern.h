/* What number and date patterns share: quoting, limits and the wording of faults. */
#pragma once

#include "row/refusal.h"

/* Fails with SF_ERROR_SETTINGS unless `pattern` is UTF-8, of a sane length, with its quotes closed.
 */
bool sf_pattern_check(const char *pattern, GError **error);

/* Appends what the quote at `at` stands for, and returns what follows it. `''` is one quote. */
const char *sf_pattern_unquote(const char *at, GString *literal);

/* Sets SF_ERROR_SETTINGS, as `the mask "0.0.0" has two decimal points`. Returns false. */
bool sf_pattern_fail(GError **error, const char *pattern, const char *fault);

/* The refusal of text that does not fit. The caller frees its cause. */
SfRefusal sf_pattern_mismatch(const char *pattern);

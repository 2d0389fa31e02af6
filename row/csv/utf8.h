/* UTF-8, in which all text travels, and the other encodings that files have. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* The offset of the first byte that is not UTF-8, or the length if all are. NUL counts as text.
 * Quick on text that is mostly ASCII. */
size_t sf_utf8_valid_length(SfText text);

/* Splits off the first `count` characters of `text`, and leaves in `count` how many it lacked. */
SfText sf_utf8_take(SfText *text, size_t *count);

/* Fails with SF_ERROR_SETTINGS unless text can be converted to and from `encoding`. */
bool sf_encoding_check(const char *encoding, GError **error);

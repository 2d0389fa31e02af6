/* The delimiter that a user names, or that a file's first lines show. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* Reads one ASCII character, `\t`, or a name such as TAB or SEMICOLON in any case. NULL leaves
 * `delimiter` as it is. Fails with SF_ERROR_SETTINGS. */
bool sf_csv_delimiter_parse(const char *text, char *delimiter, GError **error);

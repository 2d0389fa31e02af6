/* What every libFuzzer target shares. A target checks its promises with g_assert. */
#pragma once

#include <stdint.h>

#include "base/text.h"

/* Each fuzz_NAME.c defines this. `input` ends where its allocation does, so that reading past it is
 * reported. */
void fuzz_one(SfText input);

/* Cuts the part before the first `separator`, or all that is left, from `input`. */
SfText fuzz_cut(SfText *input, char separator);

/* A folder that is removed when the program ends; borrowed. */
const char *fuzz_folder(void);

/* Saves `content` under `name` in that folder. The caller frees the path. */
char *fuzz_save(const char *name, SfText content);

/* A result, or else an error that says something; never both. */
void fuzz_check_outcome(bool succeeded, const GError *error);

/* Checks that a load of the generated file did what it should have. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* Every row is on exactly one stream of the run `folder`, the right one, whole and in order; and
 * the ids in successful.csv stand beside the same emails as in `export`, a query of the org. */
bool verify_load(const char *folder, const char *export, int64_t rows, bool awkward,
                 GError **error);

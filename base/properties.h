/* Java properties files, as PDI's kettle.properties and Data Loader's mappings are. */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct {
    char *key, *value; /* UTF-8 */
} SfProperty;

/* A GArray of SfProperty in the text's order, repeated keys included, which the caller owns. The
 * bytes are UTF-8 where they are valid as such, else ISO-8859-1. NULL sets SF_ERROR_INPUT. */
GArray *sf_properties_parse(SfText bytes, GError **error);

/* Reads and parses a file of at most 4 MB; errors name the file. */
GArray *sf_properties_load(const char *path, GError **error);

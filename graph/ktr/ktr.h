/* Translates a transformation saved by Pentaho Data Integration (.ktr) into our JSON format. */
#pragma once

#include "base/json.h"

/* The caller owns the result, a document like that of any .json transformation in the same folder.
 * `parameters` maps names to values (both strings) and may be NULL; they are taken into account
 * here, by PDI's rules, so the document needs none to be run. It may hold secret options.
 * NULL sets `error`, which names the file and all that cannot be translated. */
cJSON *sf_ktr_load(const char *path, GHashTable *parameters, GError **error);

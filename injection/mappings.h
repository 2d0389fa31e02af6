/* Metadata that comes as rows: which column, or constant, sets which key of a template. */
#pragma once

#include "injection/keys.h"

/* Fills the entries of the list that sf_mappings_new takes. */
typedef struct {
    char *target_step, *key, *source_step, *source_field, *value;
} SfKeyMapping;

extern const SfOption sf_key_mapping_options[];

typedef struct SfMappings SfMappings;

/* Checks a list of SfKeyMapping against the template and the host's side inputs. Rows with the same
 * value in the column `group_by`, which may be NULL, form an entry; the rows of an input that lacks
 * it belong to every entry. All the arguments must outlive the result, which the caller owns. */
SfMappings *sf_mappings_new(const GPtrArray *list, const char *group_by,
                            const SfTransformation *template, const SfStepHost *host,
                            GError **error);

/* Keeps what the rows of a side input say. */
bool sf_mappings_add(SfMappings *mappings, size_t input, const SfBatch *batch, GError **error);

/* The names of the entries so far, borrowed. Without `group_by` there is one entry, named NULL. */
const GPtrArray *sf_mappings_entries(const SfMappings *mappings);

/* A copy of the template with an entry's rows applied, then the constants; or, for an entry that
 * does not exist, the constants alone. The caller owns it. */
SfTransformation *sf_mappings_fill(const SfMappings *mappings, size_t entry, GError **error);

/* Saves the only entry as a file that PDI opens. */
bool sf_mappings_save_ktr(const SfMappings *mappings, const char *path, GError **error);

/* Accepts NULL. */
void sf_mappings_free(SfMappings *mappings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SfMappings, sf_mappings_free)

/* A mapping laid over the input's columns: what is offered for sending, whatever the object. */
#pragma once

#include "buffer/mapping.h"

#define SF_NO_COLUMN (-1)

/* The columns that result rows gain. In an input they are sent only when named. */
#define SF_ROW_COLUMN "sf__Row"
#define SF_JOB_COLUMN "sf__JobId"
#define SF_ID_COLUMN "sf__Id"
#define SF_CREATED_COLUMN "sf__Created"
#define SF_ERROR_COLUMN "sf__Error"
bool sf_is_result_column(const char *name);

/* Texts are borrowed from the mapping and the schema. */
typedef struct {
    int column;     /* SF_NO_COLUMN for a constant */
    GArray *joined; /* of int: more columns that follow it in a text field; or NULL */
    const char *constant;
    const char *name;     /* for messages */
    const char *spelling; /* of its field */
    bool clear_nulls;
    bool listed; /* an entry of `fields`, not a column that goes to the field of its name */
} SfSource;

typedef struct {
    const SfSchema *schema;
    const SfMappingSettings *mapping;
    GArray *offered;                   /* of SfSource */
    int id_column, external_id_column; /* as the settings name them, or SF_NO_COLUMN */
} SfSources;

/* `steering` lists columns that are not sent unless named. The caller owns the result, which
 * borrows `schema` and `mapping`. NULL sets SF_ERROR_SETTINGS with every fault. */
SfSources *sf_sources_new(const SfSchema *schema, const SfMappingSettings *mapping,
                          const int *steering, size_t steering_count, GError **error);

/* Whether the settings name the column as something to send. */
bool sf_sources_name(const SfSources *sources, int column);

/* Accepts NULL. */
void sf_sources_free(SfSources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SfSources, sf_sources_free)

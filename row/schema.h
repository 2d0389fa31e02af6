/* The columns of a stream of rows. */
#pragma once

#include "base/option.h"
#include "row/value.h"

typedef enum {
    SF_TRIM_NONE,
    SF_TRIM_LEFT,
    SF_TRIM_RIGHT,
    SF_TRIM_BOTH,
} SfTrim;

/* A column, and how its values are read from text and written as text. Unset texts are NULL. */
typedef struct {
    char *name;
    SfType type;
    char *mask;
    char *decimal;
    char *grouping;
    char *timezone;
    SfTrim trim;
    bool lenient;
    bool roll_dates;
} SfField;

/* Indexed by SfType; ends with NULL. */
extern const char *const sf_type_names[];

/* Fills an SfField: the entries of a step's `fields` list. */
extern const SfOption sf_field_options[];

typedef struct {
    SfField *fields;
    size_t count;
    /* How the rows' file was saved, so that result files can be saved alike. */
    char delimiter;
    bool byte_order_mark;
} SfSchema;

/* The caller owns a new schema. */
SfSchema *sf_schema_new(void);
SfSchema *sf_schema_copy(const SfSchema *schema);

/* An empty schema that keeps how `schema` was saved. */
SfSchema *sf_schema_new_like(const SfSchema *schema);

/* Appends a copy of `field`. Earlier pointers into `fields` become stale. */
void sf_schema_add(SfSchema *schema, const SfField *field);

/* The index of the column with this name, or else of the only one that has it in another letter
 * case. -1 sets SF_ERROR_SETTINGS, with the near name; `error` may be NULL. */
int sf_schema_find(const SfSchema *schema, const char *name, GError **error);

/* Accepts NULL. */
void sf_schema_free(SfSchema *schema);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SfSchema, sf_schema_free)

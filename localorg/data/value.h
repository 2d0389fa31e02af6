/* Field values. Each is stored as the text that a query job gives for it. */
#pragma once

#include "localorg/data/schema.h"
#include "localorg/settings.h"

typedef struct {
    const char *stored;
    const char *echo; /* what job results show in place of the text that was sent */
} Value;

/* False if `text` is not of the field's type; `value` then holds `text` itself.
 * New strings are put in `arena`. */
bool value_parse(const Field *field, const char *text, const Settings *settings,
                 GStringChunk *arena, Value *value);

/* Whether a stored value fits the field's length, range and picklist. */
bool value_check(const Field *field, const char *stored, GError **error);

/* A stored value, or NULL, as the REST API gives it. The caller frees it. */
cJSON *value_to_json(const Field *field, const char *stored);

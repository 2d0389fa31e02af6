/* Short ways to read and build cJSON. */
#pragma once

#include <cJSON.h>
#include <glib.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* A member's text, borrowed; NULL if it is absent or no string. */
const char *json_text(const cJSON *object, const char *name);
bool json_flag(const cJSON *object, const char *name, bool otherwise);
int json_int(const cJSON *object, const char *name, int otherwise);

/* Adds a string, or null for NULL. */
void json_put(cJSON *object, const char *name, const char *text);
void json_put_format(cJSON *object, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A new object at the end of `array`, which owns it. */
cJSON *json_append_object(cJSON *array);

/* Appends the JSON text of `json`. */
void json_write(GString *out, const cJSON *json);

/* Loads the templates that steps include, within limits, and writes out filled ones. */
#pragma once

#include "graph/runner.h"

#define SF_DEEPEST_NESTING 8
#define SF_MOST_INCLUSIONS 1000

/* Loads the template at `path` for a step in `scope`, whose variables it inherits. It is refused if
 * it, or a template that it names, includes itself or passes a limit. The caller owns the result.
 */
SfTransformation *sf_template_load(const char *path, const SfScope *scope, GError **error);

/* Adds to `names` a copy of the name of each variable that feeds a secret option, in the
 * transformation or in the templates that it names. */
void sf_list_secret_variables(const SfTransformation *transformation, GPtrArray *names);

/* Like sf_transformation_validate, but a variable that feeds a secret may be unset. */
bool sf_template_validate(const SfTransformation *filled, GError **error);

/* Saves the document of sf_transformation_to_json, less any secret that a mapping holds. */
bool sf_template_save(const SfTransformation *filled, const char *path, GError **error);

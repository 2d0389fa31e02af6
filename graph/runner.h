/* Runs a transformation on the calling thread. Every step is opened before any row moves, and the
 * order of rows never depends on timing. */
#pragma once

#include "graph/transformation.h"

/* In SF_RUN_CHECK it stops once the steps are open. Otherwise, however the rows fare, it adds
 * an entry for each step to the list "steps" of `run->summary`, unless that is NULL:
 *
 *     {"name": "read", "type": "csv_input", "rows_in": 0, "rows_out": 9, "errors": 1,
 *      "outputs": {"main": 9}}
 */
bool sf_transformation_run(const SfTransformation *transformation, SfRun *run, GError **error);

/* Checks what needs no step to be opened, and so no input or org: variables, options and hops. */
bool sf_transformation_validate(const SfTransformation *transformation, GError **error);

/* Where a transformation runs as a part of a larger run, as an injected template does. */
typedef struct SfScope {
    const SfTransformation *transformation;
    const struct SfScope *parent; /* of the step that started it; may be NULL */
    const char *folder;           /* stands for the run folder; made if need be; may be NULL */
    const char *label;            /* goes before its steps' names in the summary; may be NULL */
    bool replayed;                /* its rows go on to a step that sends */
    void *data;                   /* for steps that the caller added */
} SfScope;

bool sf_scope_run(const SfScope *scope, SfRun *run, GError **error);

/* The scope that an open step runs in, borrowed. Its host must be this runner. */
const SfScope *sf_step_scope(const SfStep *step);

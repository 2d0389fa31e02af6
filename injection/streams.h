/* Carries rows into a template and out of it, through two steps that are added to it. They find
 * their SfStreams as the `data` of the scope that they run in. */
#pragma once

#include "graph/runner.h"
#include "row/spool.h"
#include "step/rewriter.h"

/* All zeros carries nothing. */
typedef struct {
    const SfSchema *input; /* of the rows that go in */
    SfSpool *spool;        /* those rows; NULL if there were none */

    /* The columns that come out. If NULL, the first template to be opened sets them. */
    SfSchema *output;
    SfRewriter *rewriter; /* emits them from the outer step, by sf_streams_rewrite */
    GArray *columns;      /* where the running template has them */
    GError *refusal; /* why the outer graph did not take them; it is not the template's error */
} SfStreams;

/* Rows will enter the template's step `target`, or take its place if it is a source. */
bool sf_streams_add_input(SfTransformation *template, const char *target, GError **error);

/* Rows will be taken from an output of its step `source`; NULL is the first. */
bool sf_streams_add_output(SfTransformation *template, const char *source, const char *output,
                           GError **error);

/* The SfRewriteFunc for a step whose state starts with its SfStreams. */
void sf_streams_rewrite(void *streams, const SfValue *in, SfValue *out);

void sf_streams_clear(SfStreams *streams);

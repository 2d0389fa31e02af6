/* For steps that give one row for each row that they take. */
#pragma once

#include "row/cast.h"
#include "step/step.h"

typedef struct SfRewriter SfRewriter;

/* Fills every value of `out`, which may borrow from `in`. `state` is the step's. */
typedef void (*SfRewriteFunc)(void *state, const SfValue *in, SfValue *out);

/* Declares the step's output "main", taking `schema`. The caller owns the result. */
SfRewriter *sf_rewriter_new(SfStep *step, SfSchema *schema, SfRewriteFunc rewrite);

/* Rewrites and emits the rows. */
bool sf_rewriter_push(SfRewriter *rewriter, const SfBatch *batch, GError **error);

/* For `rewrite`: gives the row in hand a fault, unless it has one. `message` is copied. */
void sf_rewriter_fault(SfRewriter *rewriter, SfFault fault);

/* For `rewrite`: casts `value` in place. A refusal becomes the fault of the row in hand. */
void sf_rewriter_cast(SfRewriter *rewriter, SfCast *cast, const char *column, SfValue *value);

/* Accepts NULL. */
void sf_rewriter_free(SfRewriter *rewriter);

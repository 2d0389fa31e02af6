/* Prints the log, and keeps its warnings for the summary, since nobody reads an unattended run's
 * standard error. Any thread may log. */
#pragma once

#include "base/context.h"
#include "base/json.h"

/* Has `context` print the messages up to `level`. Warnings are kept at every level. */
void sf_log_start(SfContext *context, SfLogLevel level);

/* The warnings so far, as a list of texts that the caller owns. */
cJSON *sf_log_warnings(void);

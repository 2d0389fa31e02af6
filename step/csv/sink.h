/* What the steps that write a file share: their common options, a file that is made only once there
 * is something to write, and appending that a second attempt at the run does not repeat. */
#pragma once

#include "row/csv/writer.h"
#include "step/step.h"

typedef enum {
    SF_LINE_ENDING_LF,
    SF_LINE_ENDING_CRLF,
} SfLineEnding;

typedef struct {
    char *file, *encoding;
    SfLineEnding line_ending;
    bool header, append;

    SfCsvStyle style; /* the step may set the rest of it before starting */
    SfCsvWriter *writer;
} SfSink;

extern const SfOption sf_sink_options[];

/* Checks that the file could be written, and touches nothing. */
bool sf_sink_check(const SfSink *sink, GError **error);

/* Makes `writer`, and the file's folder. */
bool sf_sink_start(SfSink *sink, SfStep *step, GError **error);

bool sf_sink_commit(SfSink *sink, SfStep *step, GError **error);

/* Frees what the options do not own. */
void sf_sink_clear(SfSink *sink);

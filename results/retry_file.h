/* The file for a job that sends some of a buffer's rows again. */
#pragma once

#include "results/sent_rows.h"

/* Writes `rows` to `path` under `header`, with the rows of each parent together, so that they
 * seldom fall into batches that run at once. `folder` takes a working file. */
bool sf_retry_file_write(const SfSentRows *rows, const char *header, const char *path,
                         const char *folder, GError **error);

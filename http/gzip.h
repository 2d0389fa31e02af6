/* Compresses a request's body ahead of sending, so that it has a length and can be sent again. */
#pragma once

#include "base/context.h"

/* Gzips what is left to read of `source` into a nameless file in `folder`. The caller closes the
 * descriptor; -1 sets `error`. */
int sf_gzip_to_scratch(int source, const char *folder, const SfContext *context, GError **error);

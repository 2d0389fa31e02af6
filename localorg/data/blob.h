/* Bytes of any size, of which all but the last few kilobytes are on disk. All blobs share one
 * nameless temporary file, so that thousands cost one descriptor and nothing is left behind.
 * Once its writer is done, any number of threads may read a blob. */
#pragma once

#include <glib.h>

typedef struct Blob Blob;

Blob *blob_new(void);
Blob *blob_ref(Blob *blob);

/* Accepts NULL. */
void blob_unref(Blob *blob);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Blob, blob_unref)

void blob_append(Blob *blob, const void *bytes, size_t length);
size_t blob_size(const Blob *blob);

/* The range must lie inside the blob. */
void blob_read(const Blob *blob, size_t offset, void *bytes, size_t length);

/* A range with a NUL after it, for the caller to free. */
char *blob_text(const Blob *blob, size_t offset, size_t length);

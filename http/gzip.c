#include "http/gzip.h"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>

#include "base/file.h"

#define BLOCK_BYTES (256 * 1024)

static bool fail(struct archive *writer, GError **error)
{
    return sf_fail(error, SF_ERROR_DISK, "cannot compress the upload: %s",
                   archive_error_string(writer));
}

static bool start(struct archive *writer, int target, GError **error)
{
    struct archive_entry *entry = archive_entry_new();

    archive_entry_set_filetype(entry, AE_IFREG);
    bool ok = archive_write_set_format_raw(writer) == ARCHIVE_OK &&
              archive_write_add_filter_gzip(writer) == ARCHIVE_OK &&
              archive_write_set_options(writer, "gzip:compression-level=1") == ARCHIVE_OK &&
              archive_write_set_bytes_in_last_block(writer, 1) == ARCHIVE_OK &&
              archive_write_open_fd(writer, target) == ARCHIVE_OK &&
              archive_write_header(writer, entry) == ARCHIVE_OK;
    archive_entry_free(entry);
    return ok || fail(writer, error);
}

static bool copy(int source, struct archive *writer, const SfContext *context, GError **error)
{
    g_autofree char *block = g_malloc(BLOCK_BYTES);

    while (sf_context_check(context, error)) {
        ssize_t count = read(source, block, BLOCK_BYTES);
        if (count < 0)
            return sf_fail_errno(error, SF_ERROR_DISK, "cannot read the file to upload");
        if (count == 0)
            return archive_write_close(writer) == ARCHIVE_OK || fail(writer, error);
        if (archive_write_data(writer, block, (size_t)count) != count)
            return fail(writer, error);
    }
    return false;
}

int sf_gzip_to_scratch(int source, const char *folder, const SfContext *context, GError **error)
{
    int target = sf_scratch_open(folder, error);

    if (target < 0)
        return -1;
    struct archive *writer = archive_write_new();
    bool ok = start(writer, target, error) && copy(source, writer, context, error);
    archive_write_free(writer);
    if (ok)
        return target;
    close(target);
    return -1;
}

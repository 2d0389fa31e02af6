#include "results/retry_file.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "buffer/writer.h"

#define FLUSH_BYTES ((size_t)128 << 10)

/* A sort key is a row's parent above its position, of which there are at most a million. */
#define POSITION_BITS (((uint64_t)1 << 20) - 1)

typedef struct {
    SfEcho *echo;
    uint64_t *keys;
    uint32_t *offsets; /* in `unsorted`, and one more for the end */
    size_t count;
    int unsorted;
    GString *pending;
} Gathering;

static bool flush(Gathering *gathering, GError **error)
{
    SfText bytes = {gathering->pending->str, gathering->pending->len};
    bool written = sf_write_all(gathering->unsorted, bytes, "a working file", error);

    g_string_truncate(gathering->pending, 0);
    return written;
}

static bool gather(void *data, G_GNUC_UNUSED size_t index, const SfCsvRecord *record,
                   GError **error)
{
    Gathering *gathering = data;
    size_t position = gathering->count++;

    gathering->keys[position] =
        (sf_echo_parent(gathering->echo, record) & ~POSITION_BITS) | position;
    gathering->offsets[position + 1] =
        gathering->offsets[position] + (uint32_t)record->raw.length + 1;
    sf_string_append(gathering->pending, record->raw);
    g_string_append_c(gathering->pending, '\n');
    return gathering->pending->len < FLUSH_BYTES || flush(gathering, error);
}

static int ascending(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;

    return (left > right) - (left < right);
}

static bool write_sorted(Gathering *gathering, SfBufferWriter *writer, GError **error)
{
    size_t pending = 0;

    qsort(gathering->keys, gathering->count, sizeof *gathering->keys, ascending);
    for (size_t i = 0; i < gathering->count; i++) {
        const uint32_t *offset = &gathering->offsets[gathering->keys[i] & POSITION_BITS];
        size_t length = offset[1] - offset[0];
        char *record = g_string_set_size(gathering->pending, length)->str;
        if (pread(gathering->unsorted, record, length, *offset) != (ssize_t)length)
            return sf_fail_errno(error, SF_ERROR_DISK, "cannot read a working file");
        sf_buffer_writer_add(writer, (SfText){record, length});
        pending += length;
        if (pending >= FLUSH_BYTES && !sf_buffer_writer_flush(writer, false, error))
            return false;
        pending = pending >= FLUSH_BYTES ? 0 : pending;
    }
    g_autofree char *digest = sf_buffer_writer_seal(writer, error);
    return digest != NULL;
}

bool sf_retry_file_write(const SfSentRows *rows, const char *header, const char *path,
                         const char *folder, GError **error)
{
    g_autofree uint64_t *keys = g_new(uint64_t, rows->count);
    g_autofree uint32_t *offsets = g_new0(uint32_t, rows->count + 1);
    g_autoptr(GString) pending = g_string_new(NULL);
    g_autoptr(SfBufferWriter) writer = sf_buffer_writer_new(path, header);
    Gathering gathering = {rows->echo, keys, offsets, 0, sf_scratch_open(folder, error), pending};

    if (gathering.unsorted < 0)
        return false;
    bool written = sf_sent_rows_visit(rows, gather, &gathering, error) &&
                   flush(&gathering, error) && write_sorted(&gathering, writer, error);
    close(gathering.unsorted);
    return written;
}

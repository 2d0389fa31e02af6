#include "results/retry_file.h"

#include <unistd.h>

#include "base/file.h"
#include "buffer/writer.h"

#define FLUSH_BYTES ((size_t)128 << 10)

typedef struct {
    uint64_t parent;
    uint32_t offset, length; /* a buffer file is far smaller than 4 GB */
} Entry;

typedef struct {
    SfEcho *echo;
    GArray *entries;
    int unsorted;
    GString *pending;
    uint32_t size;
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
    Entry entry = {sf_echo_parent(gathering->echo, record), gathering->size,
                   (uint32_t)record->raw.length + 1};

    g_array_append_val(gathering->entries, entry);
    gathering->size += entry.length;
    sf_string_append(gathering->pending, record->raw);
    g_string_append_c(gathering->pending, '\n');
    return gathering->pending->len < FLUSH_BYTES || flush(gathering, error);
}

static int by_parent(const void *a, const void *b)
{
    const Entry *left = a, *right = b;

    if (left->parent != right->parent)
        return left->parent < right->parent ? -1 : 1;
    return left->offset < right->offset ? -1 : 1;
}

static bool write_sorted(Gathering *gathering, SfBufferWriter *writer, GError **error)
{
    size_t pending = 0;

    g_array_sort(gathering->entries, by_parent);
    for (size_t i = 0; i < gathering->entries->len; i++) {
        const Entry *entry = &g_array_index(gathering->entries, Entry, i);
        char *record = g_string_set_size(gathering->pending, entry->length)->str;
        if (pread(gathering->unsorted, record, entry->length, entry->offset) !=
            (ssize_t)entry->length)
            return sf_fail_errno(error, SF_ERROR_DISK, "cannot read a working file");
        sf_buffer_writer_add(writer, (SfText){record, entry->length});
        pending += entry->length;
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
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Entry));
    g_autoptr(GString) pending = g_string_new(NULL);
    g_autoptr(SfBufferWriter) writer = sf_buffer_writer_new(path, header);
    Gathering gathering = {rows->echo, entries, sf_scratch_open(folder, error), pending, 0};

    if (gathering.unsorted < 0)
        return false;
    bool written = sf_sent_rows_visit(rows, gather, &gathering, error) &&
                   flush(&gathering, error) && write_sorted(&gathering, writer, error);
    close(gathering.unsorted);
    return written;
}

#include "localorg/data/blob.h"

#include <errno.h>
#include <unistd.h>

#include "localorg/refusal.h"

enum {
    PAGE_BYTES = 64 * 1024
};

struct Blob {
    GArray *pages; /* of off_t: where each full page is in the file */
    GString *tail;
};

static struct {
    GMutex lock;
    int file;
    off_t size;
    GArray *free_pages;
} disk;

static void open_disk(void)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = NULL;

    disk.file = g_file_open_tmp("sfbulk-localorg-XXXXXX", &path, &error);
    if (disk.file < 0)
        give_up("cannot make a temporary file", error->message);
    unlink(path);
    disk.free_pages = g_array_new(false, false, sizeof(off_t));
}

static off_t take_page(void)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&disk.lock);

    if (!disk.free_pages)
        open_disk();
    if (disk.free_pages->len == 0) {
        disk.size += PAGE_BYTES;
        return disk.size - PAGE_BYTES;
    }
    guint last = disk.free_pages->len - 1;
    off_t page = g_array_index(disk.free_pages, off_t, last);
    g_array_set_size(disk.free_pages, last);
    return page;
}

Blob *blob_new(void)
{
    Blob *blob = g_atomic_rc_box_new0(Blob);

    blob->pages = g_array_new(false, false, sizeof(off_t));
    blob->tail = g_string_new(NULL);
    return blob;
}

Blob *blob_ref(Blob *blob)
{
    return g_atomic_rc_box_acquire(blob);
}

static void blob_clear(void *data)
{
    Blob *blob = data;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&disk.lock);

    if (blob->pages->len > 0)
        g_array_append_vals(disk.free_pages, blob->pages->data, blob->pages->len);
    g_array_unref(blob->pages);
    g_string_free(blob->tail, true);
}

void blob_unref(Blob *blob)
{
    if (blob)
        g_atomic_rc_box_release_full(blob, blob_clear);
}

static void spill(Blob *blob)
{
    off_t page = take_page();

    errno = ENOSPC; /* a short write sets no errno */
    if (pwrite(disk.file, blob->tail->str, PAGE_BYTES, page) != PAGE_BYTES)
        give_up("cannot write job data under TMPDIR", g_strerror(errno));
    g_array_append_val(blob->pages, page);
    g_string_truncate(blob->tail, 0);
}

void blob_append(Blob *blob, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        size_t part = MIN(length - done, PAGE_BYTES - blob->tail->len);

        g_string_append_len(blob->tail, (const char *)bytes + done, part);
        done += part;
        if (blob->tail->len == PAGE_BYTES)
            spill(blob);
    }
}

size_t blob_size(const Blob *blob)
{
    return (size_t)blob->pages->len * PAGE_BYTES + blob->tail->len;
}

void blob_read(const Blob *blob, size_t offset, void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        size_t page = (offset + done) / PAGE_BYTES;
        size_t within = (offset + done) % PAGE_BYTES;
        size_t part = MIN(length - done, PAGE_BYTES - within);
        char *out = (char *)bytes + done;

        if (page == blob->pages->len)
            memcpy(out, blob->tail->str + within, part);
        else if (pread(disk.file, out, part, g_array_index(blob->pages, off_t, page) + within) !=
                 (ssize_t)part)
            give_up("cannot read job data", g_strerror(errno));
        done += part;
    }
}

char *blob_text(const Blob *blob, size_t offset, size_t length)
{
    char *text = g_malloc(length + 1);

    blob_read(blob, offset, text, length);
    text[length] = '\0';
    return text;
}

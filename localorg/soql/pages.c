#include "localorg/soql/pages.h"

Pages *pages_new(void)
{
    Pages *pages = g_new(Pages, 1);

    *pages = (Pages){g_string_new(NULL), blob_new(), blob_new(), 0};
    return pages;
}

void pages_free(Pages *pages)
{
    g_string_free(pages->heading, true);
    blob_unref(pages->rows);
    blob_unref(pages->offsets);
    g_free(pages);
}

void pages_add(Pages *pages, const GString *row)
{
    size_t offset = blob_size(pages->rows);

    blob_append(pages->offsets, &offset, sizeof offset);
    blob_append(pages->rows, row->str, row->len);
    pages->count++;
}

size_t pages_offset(const Pages *pages, gint64 row)
{
    size_t offset = blob_size(pages->rows);

    if (row < pages->count)
        blob_read(pages->offsets, row * sizeof offset, &offset, sizeof offset);
    return offset;
}

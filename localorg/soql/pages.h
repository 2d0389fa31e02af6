/* The written rows of a query, on disk, from which any run of rows can be served. */
#pragma once

#include "localorg/data/blob.h"
#include "localorg/soql/soql.h"

typedef struct {
    GString *heading; /* what each page starts with */
    Blob *rows, *offsets;
    gint64 count;
} Pages;

Pages *pages_new(void);
void pages_free(Pages *pages);
void pages_add(Pages *pages, const GString *row);

/* Where a row starts in `rows`; for row `count`, their end. */
size_t pages_offset(const Pages *pages, gint64 row);

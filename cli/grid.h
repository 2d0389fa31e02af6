/* Text in aligned columns, safe for a terminal. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct SfGrid SfGrid;

/* `headings` ends with NULL. The caller owns the result. */
SfGrid *sf_grid_new(const char *const *headings);

/* Each adds the next cell; rows follow one another. `text` may be NULL. */
void sf_grid_add(SfGrid *grid, const char *text);
void sf_grid_add_count(SfGrid *grid, int64_t count);

/* Appends the whole rows. */
void sf_grid_write(const SfGrid *grid, GString *text);

void sf_grid_free(SfGrid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SfGrid, sf_grid_free)

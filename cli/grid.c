#include "cli/grid.h"

#include <inttypes.h>

#include "cli/terminal.h"

struct SfGrid {
    size_t columns;
    size_t *widths;
    GPtrArray *cells;
};

SfGrid *sf_grid_new(const char *const *headings)
{
    SfGrid *grid = g_new0(SfGrid, 1);

    grid->columns = g_strv_length((char **)headings);
    grid->widths = g_new0(size_t, grid->columns);
    grid->cells = g_ptr_array_new_with_free_func(g_free);
    for (; *headings; headings++)
        sf_grid_add(grid, *headings);
    return grid;
}

static size_t width_of(const char *text)
{
    size_t width = 0;

    for (; *text; text = g_utf8_next_char(text))
        width += g_unichar_iswide(g_utf8_get_char(text)) ? 2 : 1;
    return width;
}

void sf_grid_add(SfGrid *grid, const char *text)
{
    size_t *width = &grid->widths[grid->cells->len % grid->columns];
    char *cell = sf_one_line(text);

    *width = MAX(*width, width_of(cell));
    g_ptr_array_add(grid->cells, cell);
}

void sf_grid_add_count(SfGrid *grid, int64_t count)
{
    g_autofree char *text = g_strdup_printf("%" PRId64, count);

    sf_grid_add(grid, text);
}

void sf_grid_write(const SfGrid *grid, GString *text)
{
    for (size_t row = 0; row + grid->columns <= grid->cells->len; row += grid->columns) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (size_t i = 0; i < grid->columns; i++) {
            const char *cell = grid->cells->pdata[row + i];
            g_string_append_printf(line, "%s%*s", cell, (int)(grid->widths[i] - width_of(cell) + 2),
                                   "");
        }
        g_string_append_printf(text, "%s\n", g_strchomp(line->str));
    }
}

void sf_grid_free(SfGrid *grid)
{
    g_ptr_array_unref(grid->cells);
    g_free(grid->widths);
    g_free(grid);
}

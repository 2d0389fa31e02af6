#include "graph/ktr/kinds.h"

static const SfKtrKind dummy = {.pdi_type = "Dummy", .type = "dummy", .row_by_row = true};

static const SfKtrKind *const kinds[] = {
    &dummy,
    &sf_ktr_filter_rows,
};

const SfKtrKind *sf_ktr_kind_find(const char *pdi_type)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (sf_text_is(sf_text(pdi_type), kinds[i]->pdi_type))
            return kinds[i];
    return NULL;
}

char *sf_ktr_kind_names(void)
{
    GString *names = g_string_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", kinds[i]->pdi_type);
    return g_string_free(names, false);
}

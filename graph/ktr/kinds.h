/* The kinds of PDI step that can be translated. A new one is a line here and one in kinds.c. */
#pragma once

#include "graph/ktr/translate.h"

/* The kind with this type id, in any letter case; NULL if there is none. */
const SfKtrKind *sf_ktr_kind_find(const char *pdi_type);

/* Their ids, joined by commas. The caller frees the result. */
char *sf_ktr_kind_names(void);

extern const SfKtrKind sf_ktr_filter_rows;

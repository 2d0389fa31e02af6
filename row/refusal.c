#include "row/refusal.h"

char *sf_refusal_message(const SfRefusal *refusal, const char *column, SfText value)
{
    g_autofree char *quoted = sf_text_quote(value);

    return g_strdup_printf("%s: %s %s", column, quoted, refusal->cause);
}

#include "buffer/row_text.h"

#include "row/convert.h"

typedef struct {
    SfConverter *converter;
    GString *written;
} Column;

struct SfRowText {
    Column *columns;
    size_t count;
};

SfRowText *sf_row_text_new(const SfSchema *schema, GError **error)
{
    g_autoptr(SfRowText) text = g_new0(SfRowText, 1);

    text->columns = g_new0(Column, schema->count);
    while (text->count < schema->count) {
        SfConverter *converter =
            sf_converter_new(&schema->fields[text->count], SF_DATE_ORDER_UNSET, error);
        if (!converter)
            return NULL;
        text->columns[text->count++] = (Column){converter, g_string_new(NULL)};
    }
    return g_steal_pointer(&text);
}

SfText sf_row_text_cell(SfRowText *text, size_t column, const SfValue *value)
{
    if (value->source.data)
        return value->source;
    GString *written = g_string_truncate(text->columns[column].written, 0);
    sf_converter_write(text->columns[column].converter, value, written);
    return (SfText){written->str, written->len};
}

void sf_row_text_free(SfRowText *text)
{
    if (!text)
        return;
    for (size_t i = 0; i < text->count; i++) {
        sf_converter_free(text->columns[i].converter);
        g_string_free(text->columns[i].written, true);
    }
    g_free(text->columns);
    g_free(text);
}

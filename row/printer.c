#include "row/printer.h"

#include "row/convert.h"

typedef struct {
    SfConverter *converter;
    GString *text;
} Column;

struct SfRowPrinter {
    size_t count;
    Column *columns;
};

SfRowPrinter *sf_row_printer_new(const SfSchema *schema, GError **error)
{
    g_autoptr(SfRowPrinter) printer = g_new0(SfRowPrinter, 1);

    printer->count = schema->count;
    printer->columns = g_new0(Column, schema->count);
    for (size_t i = 0; i < schema->count; i++) {
        Column *column = &printer->columns[i];
        column->converter = sf_converter_new(&schema->fields[i], SF_DATE_ORDER_UNSET, error);
        if (!column->converter)
            return NULL;
        column->text = g_string_new(NULL);
    }
    return g_steal_pointer(&printer);
}

SfText sf_row_printer_value(SfRowPrinter *printer, size_t column, const SfValue *value)
{
    GString *text = printer->columns[column].text;

    g_string_truncate(text, 0);
    sf_converter_write(printer->columns[column].converter, value, text);
    return (SfText){text->str, text->len};
}

void sf_row_printer_free(SfRowPrinter *printer)
{
    if (!printer)
        return;
    for (size_t i = 0; i < printer->count && printer->columns[i].converter; i++) {
        sf_converter_free(printer->columns[i].converter);
        g_string_free(printer->columns[i].text, true);
    }
    g_free(printer->columns);
    g_free(printer);
}

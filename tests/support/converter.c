#include "tests/support/converter.h"

#include "tests/support/testing.h"

SfConverter *converter_for(SfField field)
{
    g_autoptr(GError) error = NULL;

    field.name = "column";
    SfConverter *converter = sf_converter_new(&field, SF_DATE_ORDER_UNSET, &error);
    assert_no_error(error);
    return converter;
}

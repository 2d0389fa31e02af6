/* Input: lines of settings (a digit for the type, then any of `l` for lenient, `r` to roll, `c` for
 * a decimal comma and `z` for a zone), a mask, and text to read. */
#include "row/cast.h"
#include "row/compare.h"
#include "row/convert.h"
#include "row/number.h"
#include "tests/fuzz/target.h"

#define TYPES (SF_TYPE_BINARY + 1)

static SfConverter *bare_converter(SfType type)
{
    return sf_converter_new(&(SfField){.name = "bare", .type = type}, SF_DATE_ORDER_UNSET, NULL);
}

static void check_reads_back(SfType type, const SfValue *value, GStringChunk *storage)
{
    g_autoptr(SfConverter) bare = bare_converter(type);
    g_autoptr(GString) text = g_string_new("");
    SfValue again;

    sf_converter_write(bare, value, text);
    g_assert_null(sf_converter_read(bare, (SfText){text->str, text->len}, storage, &again));
    /* A day is written without its zone. */
    if (sf_type_is_time(type) && value->time.is_day)
        g_assert_cmpint(again.time.seconds, ==, value->time.seconds + value->time.offset);
    else if (text->len)
        g_assert_cmpint(sf_value_compare(type, value, &again), ==, 0);
}

static void write_and_cast(const SfField *field, SfConverter *converter, const SfValue *value,
                           GStringChunk *storage)
{
    g_autoptr(GString) out = g_string_new("");

    check_reads_back(field->type, value, storage);
    sf_converter_write(converter, value, out);
    if (sf_type_is_numeric(field->type))
        sf_converter_write_plain(converter, value, field->lenient, out);
    for (SfType type = 0; type < TYPES; type++) {
        SfField to = {.name = "cast", .type = type, .lenient = field->lenient};
        g_autoptr(SfCast) cast = sf_cast_new(field, &to, NULL);
        SfValue result;
        if (cast && !sf_cast_value(cast, value, storage, &result) && result.state == SF_VALUE_SET)
            check_reads_back(type, &result, storage);
    }
}

void fuzz_one(SfText input)
{
    g_autofree char *settings = sf_text_dup(fuzz_cut(&input, '\n'));
    g_autofree char *mask = sf_text_dup(fuzz_cut(&input, '\n'));
    SfField field = {
        .name = "masked",
        .type = (guchar)settings[0] % TYPES,
        .mask = mask,
        .lenient = strchr(settings, 'l'),
        .roll_dates = strchr(settings, 'r'),
        .decimal = strchr(settings, 'c') ? "," : NULL,
        .timezone = strchr(settings, 'z') ? "America/Sao_Paulo" : NULL,
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(SfConverter) converter = sf_converter_new(&field, SF_DATE_ORDER_UNSET, &error);
    g_autoptr(SfConverter) bare = bare_converter(field.type);
    g_autoptr(GStringChunk) storage = g_string_chunk_new(64);
    SfValue value;

    fuzz_check_outcome(converter, error);
    /* Text that the mask refuses may still give a value for it to write. */
    if (converter &&
        (!sf_converter_read(converter, input, storage, &value) ||
         !sf_converter_read(bare, input, storage, &value)) &&
        value.state == SF_VALUE_SET)
        write_and_cast(&field, converter, &value, storage);
}

/* Casts and comparisons. */
#include "row/cast.h"
#include "row/compare.h"
#include "tests/support/converter.h"
#include "tests/support/testing.h"

typedef struct {
    const char *name;
    SfType from;
    const char *text;
    SfField to;
    const char *value;   /* with no format */
    const char *refusal; /* or part of the cause */
} Cast;

static const Cast casts[] = {
    {"text is read by the mask",
     SF_TYPE_STRING,
     "05.03.2024",
     {.type = SF_TYPE_DATE, .mask = "dd.MM.yyyy"},
     .value = "2024-03-05"},
    {"text that does not fit",
     SF_TYPE_STRING,
     "x",
     {.type = SF_TYPE_INTEGER},
     .refusal = "not a number"},
    {"text is written by the mask", SF_TYPE_INTEGER, "42", {.mask = "0000"}, .value = "0042"},
    {"a null stays null", SF_TYPE_NUMBER, "", {.type = SF_TYPE_DATE}, .value = ""},
    {"a whole double", SF_TYPE_NUMBER, "12.0", {.type = SF_TYPE_INTEGER}, .value = "12"},
    {"a fraction is not dropped",
     SF_TYPE_NUMBER,
     "2.5",
     {.type = SF_TYPE_INTEGER},
     .refusal = "whole"},
    {"PDI rounds a double",
     SF_TYPE_NUMBER,
     "2.5",
     {.type = SF_TYPE_INTEGER, .lenient = true},
     .value = "3"},
    {"PDI rounds a tie up",
     SF_TYPE_NUMBER,
     "-2.5",
     {.type = SF_TYPE_INTEGER, .lenient = true},
     .value = "-2"},
    {"PDI truncates a bignumber",
     SF_TYPE_BIGNUMBER,
     "2.9",
     {.type = SF_TYPE_INTEGER, .lenient = true},
     .value = "2"},
    {"a double's short digits", SF_TYPE_NUMBER, "0.1", {.type = SF_TYPE_BIGNUMBER}, .value = "0.1"},
    {"digits are not dropped",
     SF_TYPE_INTEGER,
     "9007199254740993",
     {.type = SF_TYPE_NUMBER},
     .refusal = "bignumber"},
    {"a boolean counts one", SF_TYPE_BOOLEAN, "true", {.type = SF_TYPE_BIGNUMBER}, .value = "1"},
    {"zero is false", SF_TYPE_INTEGER, "0", {.type = SF_TYPE_BOOLEAN}, .value = "false"},
    {"two is no boolean", SF_TYPE_INTEGER, "2", {.type = SF_TYPE_BOOLEAN}, .refusal = "neither"},
    {"to PDI it is",
     SF_TYPE_INTEGER,
     "2",
     {.type = SF_TYPE_BOOLEAN, .lenient = true},
     .value = "true"},
    {"a date counts milliseconds",
     SF_TYPE_DATE,
     "1970-01-02",
     {.type = SF_TYPE_INTEGER},
     .value = "86400000"},
    {"and back",
     SF_TYPE_INTEGER,
     "-1",
     {.type = SF_TYPE_TIMESTAMP},
     .value = "1969-12-31T23:59:59.999Z"},
    {"PDI counts nanoseconds",
     SF_TYPE_INTEGER,
     "1",
     {.type = SF_TYPE_TIMESTAMP, .lenient = true},
     .value = "1970-01-01T00:00:00.000000001Z"},
    {"too many milliseconds",
     SF_TYPE_INTEGER,
     "9223372036854775807",
     {.type = SF_TYPE_DATE},
     .refusal = "9999"},
    {"nanoseconds are not dropped",
     SF_TYPE_TIMESTAMP,
     "1970-01-01T00:00:00.000000001Z",
     {.type = SF_TYPE_INTEGER},
     .refusal = "millisecond"},
    {"PDI's date has none",
     SF_TYPE_TIMESTAMP,
     "1970-01-01T00:00:00.0019Z",
     {.type = SF_TYPE_DATE, .lenient = true},
     .value = "1970-01-01T00:00:00.001Z"},
    {"bytes become base64", SF_TYPE_BINARY, "aGk=", {0}, .value = "aGk="},
    {"in PDI they are the text", SF_TYPE_BINARY, "aGk=", {.lenient = true}, .value = "hi"},
    {"if they are text", SF_TYPE_BINARY, "/w==", {.lenient = true}, .refusal = "UTF-8"},
};

typedef struct {
    const char *name;
    SfType type;
    const char *lesser, *greater;
    bool equal;
} Order;

static const Order orders[] = {
    {"null comes first", SF_TYPE_INTEGER, "", "-5", false},
    {"then what is unreadable", SF_TYPE_INTEGER, "x", "-5", false},
    {"nulls are equal", SF_TYPE_DATE, "", "", true},
    {"far integers", SF_TYPE_INTEGER, "-9223372036854775808", "9223372036854775807", false},
    {"doubles", SF_TYPE_NUMBER, "9.5", "10", false},
    {"bignumbers by value", SF_TYPE_BIGNUMBER, "-10.5", "-9.75", false},
    {"places do not count", SF_TYPE_BIGNUMBER, "1.50", "1.5", true},
    {"strings by bytes", SF_TYPE_STRING, "Z", "a", false},
    {"a prefix first", SF_TYPE_STRING, "a", "ab", false},
    {"false first", SF_TYPE_BOOLEAN, "no", "yes", false},
    {"times as instants", SF_TYPE_DATE, "2024-03-05T12:00+02:00", "2024-03-05T10:00Z", true},
    {"to the nanosecond", SF_TYPE_TIMESTAMP, "2024-03-05T10:00Z", "2024-03-05T10:00:00.000000001Z",
     false},
};

static SfValue value_of(SfType type, const char *text, GStringChunk *storage)
{
    g_autoptr(SfConverter) converter = converter_for((SfField){.type = type});
    SfValue value;

    sf_converter_read(converter, sf_text(text), storage, &value);
    return value;
}

static void check_cast(void **state)
{
    const Cast *c = *state;
    g_autoptr(GStringChunk) storage = g_string_chunk_new(64);
    g_autoptr(GString) out = g_string_new("");
    g_autoptr(SfConverter) writer = converter_for((SfField){.type = c->to.type});
    g_autoptr(SfCast) cast =
        sf_cast_new(&(SfField){.name = "column", .type = c->from}, &c->to, NULL);
    SfValue value = value_of(c->from, c->text, storage);
    const SfRefusal *refusal = sf_cast_value(cast, &value, storage, &value);

    sf_converter_write(writer, &value, out);
    if (c->refusal) {
        assert_int_equal(value.state, SF_VALUE_UNREADABLE);
        assert_contains(refusal->cause, c->refusal);
        assert_string_equal(out->str, c->text);
    } else {
        assert_string_equal(out->str, c->value);
        assert_null(value.source.data);
    }
}

static void check_order(void **state)
{
    const Order *c = *state;
    g_autoptr(GStringChunk) storage = g_string_chunk_new(64);
    SfValue lesser = value_of(c->type, c->lesser, storage);
    SfValue greater = value_of(c->type, c->greater, storage);
    int up = sf_value_compare(c->type, &lesser, &greater);
    int down = sf_value_compare(c->type, &greater, &lesser);

    assert_true(c->equal ? up == 0 && down == 0 : up < 0 && down > 0);
}

static void text_takes_the_old_format_where_none_is_given(void **state G_GNUC_UNUSED)
{
    SfField from = {.name = "amount", .type = SF_TYPE_INTEGER, .mask = "#,##0.0", .decimal = ","};
    g_autoptr(SfCast) cast = sf_cast_new(&from, &(SfField){.name = "amount"}, NULL);
    g_autoptr(GStringChunk) storage = g_string_chunk_new(64);
    SfValue value = sf_value_integer(1234);

    assert_null(sf_cast_value(cast, &value, storage, &value));
    assert_true(sf_text_equal(value.text, sf_text("1.234,0")));
}

static void unrelated_types_are_refused(void **state G_GNUC_UNUSED)
{
    g_autoptr(GError) error = NULL;

    assert_null(sf_cast_new(&(SfField){.name = "born", .type = SF_TYPE_DATE},
                            &(SfField){.name = "born", .type = SF_TYPE_BOOLEAN}, &error));
    assert_string_equal(error->message, "column born: the type date cannot become boolean");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_takes_the_old_format_where_none_is_given),
        cmocka_unit_test(unrelated_types_are_refused),
    };

    return RUN_CASES(casts, check_cast) + RUN_CASES(orders, check_order) +
           cmocka_run_group_tests(tests, NULL, NULL);
}

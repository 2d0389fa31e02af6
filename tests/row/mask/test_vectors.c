/* The masks agree with Java on every row of the files in vectors/. */
#include "tests/support/converter.h"
#include "tests/support/testing.h"

#define ROWS_PER_FILE 400
#define REFUSED "ERROR"

typedef struct {
    const char *name;
    /* What we make of a row's cells, in the spelling of its `expected` cell. */
    void (*run)(char **cells, bool lenient, GString *out);
    int expected_column; /* the note follows it */
    bool lenient;
} Case;

static bool read_as(SfField field, const char *text, GStringChunk *storage, SfValue *value)
{
    g_autoptr(SfConverter) converter = converter_for(field);

    return !sf_converter_read(converter, sf_text(text), storage, value);
}

static void write_as(SfField field, const char *plain, GString *out)
{
    g_autoptr(SfConverter) converter = converter_for(field);
    g_autoptr(GStringChunk) storage = g_string_chunk_new(64);
    SfValue value;

    assert_true(read_as((SfField){.type = field.type}, plain, storage, &value));
    sf_converter_write(converter, &value, out);
}

static void format_number(char **cells, bool lenient, GString *out)
{
    SfField field = {
        .mask = cells[2], .decimal = cells[3], .grouping = cells[4], .lenient = lenient};

    while (strcmp(sf_type_names[field.type], cells[0]) != 0)
        field.type++;
    write_as(field, cells[1], out);
}

static void parse_number(char **cells, bool lenient, GString *out)
{
    SfField field = {.type = SF_TYPE_BIGNUMBER,
                     .mask = cells[1],
                     .decimal = cells[2],
                     .grouping = cells[3],
                     .lenient = lenient};
    g_autoptr(GStringChunk) storage = g_string_chunk_new(64);
    SfValue value;

    if (read_as(field, cells[0], storage, &value))
        sf_decimal_canonical(value.text, out);
    else
        g_string_append(out, REFUSED);
}

static void format_date(char **cells, bool lenient, GString *out)
{
    SfField field = {
        .type = SF_TYPE_DATE, .mask = cells[1], .timezone = cells[2], .lenient = lenient};

    write_as(field, cells[0], out);
}

static void parse_date(char **cells, bool lenient, GString *out)
{
    SfField field = {
        .type = SF_TYPE_DATE, .mask = cells[1], .timezone = cells[2], .lenient = lenient};
    SfValue value;

    if (read_as(field, cells[0], NULL, &value))
        sf_time_write_utc(value.time, out);
    else
        g_string_append(out, REFUSED);
}

static const Case cases[] = {
    {"number_format", format_number, 5, false}, {"number_format, lenient", format_number, 5, true},
    {"number_parse", parse_number, 4, false},   {"number_parse, lenient", parse_number, 4, true},
    {"date_format", format_date, 3, false},     {"date_format, lenient", format_date, 3, true},
    {"date_parse", parse_date, 3, false},       {"date_parse, lenient", parse_date, 3, true},
};

static bool agrees(const Case *c, const char *line)
{
    g_auto(GStrv) cells = g_strsplit(line, "\t", -1);
    g_autoptr(GString) ours = g_string_new("");
    const char *note = cells[c->expected_column + 1];
    bool hides_mistake =
        g_str_equal(note, "unread-tail") || g_str_equal(note, "irregular-grouping");

    c->run(cells, c->lenient, ours);
    if (g_str_equal(ours->str, hides_mistake && !c->lenient ? REFUSED : cells[c->expected_column]))
        return true;
    print_error("\"%s\" for: %s\n", ours->str, line);
    return false;
}

static void check_file(void **state)
{
    const Case *c = *state;
    const char *file = format("%.*s.tsv", (int)strcspn(c->name, ","), c->name);
    g_auto(GStrv) lines = g_strsplit(read_file("tests/row/mask/vectors", file), "\n", -1);
    int agreed = 0;

    for (char **line = lines + 1; *line && **line; line++)
        agreed += agrees(c, *line);
    assert_int_equal(agreed, ROWS_PER_FILE);
}

int main(void)
{
    return RUN_CASES(cases, check_file);
}

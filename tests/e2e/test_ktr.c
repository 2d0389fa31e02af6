/* PDI transformations that need no org. Each that runs is also converted, and must give the same.
 */
#include <glib/gstdio.h>

#include "tests/support/ktr.h"
#include "tests/support/program.h"

typedef struct {
    const char *name, *ktr;
    const char *output; /* of out.txt */
    const char *input;  /* in.txt */
    const char *template, *properties;
    const char *argument;
    const char *other_output; /* of other.txt */
    const char *const *refusals;
} Case;

// clang-format off
#define THROUGH(source, kind, settings) \
    KTR(HOPS(HOP("in", "it") HOP("it", "out")) source STEP("it", kind, settings) OUTPUT("out"))
#define DIRECTLY(source, output) KTR(HOPS(HOP("in", "out")) source output)

#define PEOPLE GRID("in", TEXT_FIELD("who") FIELD("age", "Integer", ""), \
    LINE(ITEM("bea") ITEM("30")) LINE(ITEM("Al") ITEM("4")) LINE(ITEM("Cy")) LINE(ITEM("al") ITEM("30")))
#define ONE(kind, value, more) \
    STEP("in", "RowGenerator", TAG(limit, "1") FIELDS(FIELD("x", kind, TAG(nullif, value) more)))
#define CSV(more, columns) STEP("in", "CsvInput", \
    more TAG(filename, "in.txt") TAG(separator, ";") TAG(enclosure, "&quot;") FIELDS(columns))
#define TEXT_INPUT(more, file_tags, columns) STEP("in", "TextFileInput", \
    more TAG(separator, ";") TAG(file, file_tags TAG(name, "in.txt")) FIELDS(columns))
#define FILTER(text, at, more) TAG(filter, TAG(filter_string, text) TAG(filter_position, at) more)
#define SORT_BY(id, up, exact) TAG(field, TAG(name, id) TAG(ascending, up) TAG(case_sensitive, exact))
#define META(kind, more) FIELDS(TAG(meta, TAG(name, "x") TAG(type, kind) more))
#define TEST(left, test, kind, constant, more) TAG(condition, \
    more TAG(leftvalue, left) TAG(function, test) TAG(value, TAG(type, kind) TAG(text, constant)))
#define JOINED(word) "<operator>" word "</operator>"
#define GROUP(list) TAG(compare, TAG(condition, TAG(conditions, list)))
#define SAYS(text) KTR(PARAMETERS(PARAMETER("A", "${B}-a") PARAMETER("EMPTY", "")) \
    HOPS(HOP("in", "out")) ONE("String", "x", "") OUTPUT_WITH("out", TAG(endedLine, text)))
#define MAPPING(target, key, source, column) TAG(mapping, TAG(target_step_name, target) \
    TAG(target_attribute_key, key) TAG(source_step, source) TAG(source_field, column))
#define INJECT(list, more) STEP("it", "MetaInject", \
    TAG(filename, "${Internal.Entry.Current.Directory}/template.ktr") TAG(mappings, list) more)
#define BLANK_READER STEP("in", "CsvInput", TAG(separator, ",") FIELDS(TEXT_FIELD("a") TEXT_FIELD("b") TEXT_FIELD("c")))
#define LAYOUT GRID("layout", TEXT_FIELD("column") TEXT_FIELD("kind") FIELD("size", "Integer", "") TEXT_FIELD("file"), \
    LINE(ITEM("n") ITEM("Integer") ITEM("3") ITEM("in.txt")) LINE(ITEM("${user.home}") ITEM("String")))

static Case conversions[] = {
    {"default formats",
     DIRECTLY(GRID("in", FIELD("i", "Integer", "") FIELD("n", "Number", "") FIELD("big", "BigNumber", "")
                         FIELD("b", "Boolean", "") FIELD("d", "Date", "") FIELD("t", "Timestamp", ""),
                   LINE(ITEM("-1,234") ITEM("7") ITEM("12345678901234567890.25") ITEM("yes")
                        ITEM("2024/03/05 09:30:00.250") ITEM("2024-03-05 09:30:00.000000007"))), OUTPUT("out")),
     .output = "-1234|7.0|12345678901234567890.25|Y|2024/03/05 09:30:00.250|2024/03/05 09:30:00.000000007\n"},
    {"lengths build masks",
     DIRECTLY(GRID("in", FIELD("i", "Integer", TAG(length, "5")) FIELD("n", "Number", TAG(length, "7") TAG(precision, "2"))
                         FIELD("m", "Number", TAG(length, "2") TAG(precision, "-1")) FIELD("b", "Boolean", TAG(length, "5")),
                   LINE(ITEM("42") ITEM("-1.5") ITEM("3") ITEM("perhaps"))), OUTPUT("out")),
     .output = " 00042|-00001.50| 03.00|false\n"},
    {"a currency symbol",
     DIRECTLY(ONE("Number", "€1.234,50", TAG(format, "¤#,##0.00") TAG(currency, "€") TAG(decimal, ",") TAG(group, ".")),
              OUTPUT("out")), .output = "€1.234,50\n"},
    {"a default format from kettle.properties",
     DIRECTLY(ONE("Date", "05.03.2024", ""), OUTPUT("out")), .output = "05.03.2024\n",
     .properties = "KETTLE_DEFAULT_DATE_FORMAT=dd.MM.yyyy"},
    {"a number rounds to an integer", THROUGH(ONE("Number", "2.5", ""), "SelectValues", META("Integer", "")), .output = "3\n"},
    {"a date becomes text by its own mask",
     THROUGH(ONE("Date", "5/3/2024", TAG(format, "dd/MM/yyyy")), "SelectValues", META("String", TAG(length, "40"))),
     .output = "05/03/2024\n"},
    {"a change with no mask keeps the column's",
     THROUGH(ONE("Number", "2.5", TAG(format, "0.000")), "SelectValues", META("Number", TAG(length, "9"))),
     .output = "2.500\n"},
    {"an offset in the text gives way to the zone",
     DIRECTLY(ONE("Date", "2024-03-05 00:30 +0200", TAG(format, "yyyy-MM-dd HH:mm Z")),
              OUTPUT_WITH("out", FIELDS(FIELD("x", "Date", TAG(format, "yyyy-MM-dd"))))), .output = "2024-03-04\n"},
    {"a column that is selected twice is numbered",
     THROUGH(ONE("String", "a", ""), "SelectValues", FIELDS(TAG(field, TAG(name, "x")) TAG(field, TAG(name, "x")))), .output = "a|a\n"},
    {"unspecified columns follow in order of name",
     THROUGH(GRID("in", TEXT_FIELD("c") TEXT_FIELD("b") TEXT_FIELD("a"), LINE(ITEM("C") ITEM("B") ITEM("A"))),
             "SelectValues", FIELDS(TAG(field, TAG(name, "b")) TAG(select_unspecified, "Y"))), .output = "B|A|C\n"},
};

static Case files[] = {
    {"a lazy column keeps its bytes",
     DIRECTLY(CSV(TAG(lazy_conversion, "Y"), FIELD("x", "Number", TAG(format, "#.#"))),
              OUTPUT_WITH("out", FIELDS(FIELD("x", "Number", TAG(format, "#.#"))))), .input = "12.345\n", .output = "12.345\n"},
    {"any other is written by its mask",
     DIRECTLY(CSV("", FIELD("x", "Number", TAG(format, "#.#"))), OUTPUT("out")), .input = "12.345\n", .output = "12.3\n"},
    {"a header, short and long rows, and row numbers",
     DIRECTLY(CSV(TAG(header, "Y") TAG(rownum_field, "n"), TEXT_FIELD("a") TEXT_FIELD("b")), HEADED_OUTPUT("out")),
     .input = "x;y\n\"1;1\"\n2;3;4\n", .output = "a|b|n\n1;1||1\n2|3|2\n"},
    {"null texts, repeats, a footer and rolled dates",
     DIRECTLY(TEXT_INPUT(TAG(footer, "Y"), "", FIELD("a", "String", TAG(nullif, "-") TAG(repeat, "Y"))
                         FIELD("d", "Date", TAG(format, "dd.MM.yyyy") TAG(ifnull, "01.01.2000"))), OUTPUT("out")),
     .input = "x;30.02.2023\n-;\ntotal\n", .output = "x|02.03.2023\nx|01.01.2000\n"},
    {"line filters",
     DIRECTLY(TEXT_INPUT(TAG(filters, FILTER("Base64: Iw==", "0", "") FILTER("x", "", TAG(filter_is_positive, "Y"))
                                      FILTER("END", "1", TAG(filter_is_last_line, "Y"))), "", TEXT_FIELD("a")), OUTPUT("out")),
     .input = "#x\nx#\ny\nax\n-end\nx\n", .output = "x#\nax\n"},
    {"files by a mask",
     DIRECTLY(TEXT_INPUT("", TAG(name, "file://${Internal.Entry.Current.Directory}") TAG(filemask, "i.\\.txt"), TEXT_FIELD("a")),
              OUTPUT("out")), .input = "x\n", .output = "x\nx\n"},
    {"forced quotes, null texts and widths",
     DIRECTLY(PEOPLE, OUTPUT_WITH("out", TAG(enclosure, "'") TAG(enclosure_forced, "Y")
              FIELDS(FIELD("who", "String", TAG(length, "2")) FIELD("age", "Integer", TAG(nullif, "?"))))),
     .output = "'be'|30\n'Al'|4\n'Cy'|?\n'al'|30\n"},
    {"an error hop adds the named columns",
     KTR(HOPS(HOP("in", "out") HOP("in", "other")) CSV("", FIELD("x", "Integer", "") TEXT_FIELD("y")) OUTPUT("out")
         HEADED_OUTPUT("other") ERROR_HANDLING("in", "other", TAG(nr_valuename, "n") TAG(fields_valuename, "where"))),
     .input = "1;a\nx;b\n", .output = "1|a\n", .other_output = "x|y|n|where\n|b|1|x\n"},
};

static Case flows[] = {
    {"sorting down, then without case",
     THROUGH(PEOPLE, "SortRows", FIELDS(SORT_BY("age", "N", "N") SORT_BY("who", "Y", "N"))),
     .output = "al|30\nbea|30\nAl|4\nCy|\n"},
    {"unique rows", THROUGH(PEOPLE, "SortRows", TAG(unique_rows, "Y") FIELDS(SORT_BY("who", "Y", "N"))),
     .output = "Al|4\nbea|30\nCy|\n"},
    {"conditions fold from the left",
     THROUGH(PEOPLE, "FilterRows", GROUP(TEST("who", "=", "String", "Cy", "") TEST("age", "&gt;", "Number", "4.5", JOINED("OR"))
                                         TEST("who", "LIKE", "String", "?l", JOINED("AND NOT")))),
     .output = "bea|30\nCy|\n"},
    {"lists, negation and a LIKE with a class",
     THROUGH(PEOPLE, "FilterRows", GROUP(TEST("age", "IN LIST", "String", "4;5", TAG(negated, "Y"))
                                         TEST("who", "LIKE", "String", "[a-c]%", JOINED("XOR")))), .output = "Cy|\n"},
    {"a date constant",
     THROUGH(ONE("Date", "05.03.2024", TAG(format, "dd.MM.yyyy")), "FilterRows",
             TAG(compare, TEST("x", "=", "Date", "2024/03/05 00:00:00.000", ""))), .output = "05.03.2024\n"},
    {"true and false targets",
     KTR(HOPS(HOP("in", "it") HOP("it", "other") HOP("it", "out")) PEOPLE OUTPUT("out") OUTPUT("other")
         STEP("it", "FilterRows", TAG(send_true_to, "out") TAG(send_false_to, "other")
              TAG(compare, TEST("age", "&lt;", "Integer", "30", "")))),
     .output = "Al|4\n", .other_output = "bea|30\nCy|\nal|30\n"},
    {"rows are dealt in turn", KTR(HOPS(HOP("in", "out") HOP("in", "other")) PEOPLE OUTPUT("out") OUTPUT("other")),
     .output = "bea|30\nCy|\n", .other_output = "Al|4\nal|30\n"},
    {"steps behind a disabled hop do not run",
     KTR(HOPS(HOP("in", "out") DISABLED_HOP("in", "script") DISABLED_HOP("in", "idle") HOP("idle", "other"))
         ONE("String", "x", "") OUTPUT("out") STEP("script", "ScriptValueMod", "") STEP("idle", "Dummy", "") OUTPUT("other")),
     .output = "x\n"},
    {"a lookup with a default, and a name that is taken",
     KTR(HOPS(HOP("in", "it") HOP("table", "it") HOP("it", "out")) PEOPLE HEADED_OUTPUT("out")
         GRID("table", FIELD("years", "Integer", "") TEXT_FIELD("word"), LINE(ITEM("30") ITEM("grown")) LINE(ITEM("") ITEM("unknown")))
         STEP("it", "StreamLookup", TAG(from, "table") TAG(lookup, TAG(key, TAG(name, "age") TAG(field, "years"))
              TAG(value, TAG(name, "word") TAG(rename, "who") TAG(default, "young"))))),
     .output = "who|age|who_1\nbea|30|grown\nAl|4|young\nCy||unknown\nal|30|grown\n"},
};

static Case variables[] = {
    {"every syntax", SAYS("${A} %%B%% $[41,42] ${Internal.Transformation.Name} ${Internal.Step.Name}"),
     .properties = "B=${C}\nC=c", .output = "x\nc-a c AB job out\n"},
    {"unknown names and the environment stay as written", SAYS("${A} ${PATH} $${A}"), .output = "x\n${B}-a ${PATH} $${B}-a\n"},
    {"a parameter beats kettle.properties, even when empty", SAYS("[${EMPTY}]"), .properties = "EMPTY=full", .output = "x\n[]\n"},
    {"a given value is not expanded", SAYS("${A}"), .argument = "-param:A=${EMPTY}$[41]", .output = "x\n${EMPTY}$[41]\n"},
    {"an empty one takes the default", SAYS("${A}"), .argument = "-param:A=", .properties = "B=b", .output = "x\nb-a\n"},
    {"a value in a grid is no variable", DIRECTLY(ONE("String", "${user.home}", ""), OUTPUT("out")), .output = "${user.home}\n"},
    {"a variable that refers to itself", SAYS("${A}"), .properties = "B=${A}", .refusals = LIST("refers to itself")},
    {"variables that multiply", SAYS("${A}"),
     .properties = "B=${C}${C}${C}${C}${C}${C}${C}${C}\nC=${D}${D}${D}${D}${D}${D}${D}${D}\nD=${E}${E}${E}${E}${E}${E}${E}${E}\n"
                   "E=${F}${F}${F}${F}${F}${F}${F}${F}\nF=${G}${G}${G}${G}${G}${G}${G}${G}\nG=${H}${H}${H}${H}${H}${H}${H}${H}\n"
                   "H=${I}${I}${I}${I}${I}${I}${I}${I}\nI=0123456789", .refusals = LIST("limit of 16 MB")},
    {"an unknown variable in a file name",
     DIRECTLY(STEP("in", "CsvInput", TAG(filename, "${NOWHERE}/a")), OUTPUT("out")), .refusals = LIST("${NOWHERE} has no value")},
};

static Case injections[] = {
    {"PDI's keys, from rows and constants",
     KTR(PARAMETERS(PARAMETER("MARK", ";")) HOPS(HOP("layout", "it")) LAYOUT
         INJECT(MAPPING("in", "FILENAME", "layout", "file") MAPPING("in", "FIELD_NAME", "layout", "column")
                MAPPING("in", "FIELD_TYPE", "layout", "kind") MAPPING("in", "field_length", "layout", "size")
                MAPPING("in", "DELIMITER", "", "${MARK}") MAPPING("in", "FIELD_TRIM_TYPE", "", "both")
                MAPPING("out", "HEADER", "", "Y"), "")),
     .template = DIRECTLY(BLANK_READER, OUTPUT_WITH("out", TAG(endedLine, "${MARK}"))),
     .input = "7; x ;y\n", .output = "n|${user.home}\n 007|x\n;\n"},
    {"rows stream in and out, through an injected condition",
     KTR(HOPS(HOP("in", "it") HOP("it", "out")) PEOPLE OUTPUT("out")
         INJECT(MAPPING("keep", "CONDITION", "", "<![CDATA[" TEST("age", "=", "Integer", "4", "") "]]>"),
                TAG(stream_source_step, "in") TAG(stream_target_step, "start") TAG(source_step, "keep"))),
     .template = KTR(HOPS(HOP("start", "keep")) STEP("start", "Dummy", "") STEP("keep", "FilterRows", "")), .output = "Al|4\n"},
    {"a grid takes its fields and its cells, row by row",
     KTR(HOPS(HOP("names", "it") HOP("cells", "it")) GRID("names", TEXT_FIELD("n"), LINE(ITEM("p")) LINE(ITEM("q")))
         GRID("cells", TEXT_FIELD("v"), LINE(ITEM("1")) LINE("") LINE(ITEM("3")) LINE(ITEM("4")))
         INJECT(MAPPING("in", "NAME", "names", "n") MAPPING("in", "DATA_VALUE", "cells", "v"), "")),
     .template = DIRECTLY(GRID("in", TEXT_FIELD("a") TEXT_FIELD("b") TEXT_FIELD("c"), LINE(ITEM("old"))), HEADED_OUTPUT("out")),
     .output = "p|q\n1|\n3|4\n"},
    {"an unknown key", KTR(INJECT(MAPPING("in", "FILE_NAME", "", "x"), "")), .template = DIRECTLY(BLANK_READER, OUTPUT("out")),
     .refusals = LIST("FILE_NAME", "PDI's keys: FILENAME, DELIMITER")},
    {"a template that includes itself", KTR(INJECT("", "")), .template = KTR(INJECT("", "")), .refusals = LIST("includes itself")},
};

static Case refusals[] = {
    {"every fault in one message",
     KTR(HOPS(HOP("in", "js") HOP("js", "send") HOP("send", "out") HOP("out", "gone"))
         STEP("in", "RowGenerator", TAG(never_ending, "Y") TAG(copies, "2") FIELDS(FIELD("ip", "Internet Address", "")))
         STEP("js", "ScriptValueMod", "") STEP("send", "SalesforceInsert", TAG(rollbackAllChangesOnError, "Y"))
         STEP("out", "TextFileOutput", TAG(file, TAG(name, "sftp://host/a") TAG(splitevery, "10")))),
     .refusals = LIST("never_ending", "copies", "Internet Address", "\"js\": the step type \"ScriptValueMod\"",
                      "rollbackAllChangesOnError", "splitevery", "sftp:", "unknown step \"gone\"")},
    {"month names in another language",
     DIRECTLY(TEXT_INPUT(TAG(date_format_locale, "de_DE"), "", FIELD("d", "Date", TAG(format, "dd MMM yyyy"))), OUTPUT("out")),
     .refusals = LIST("date_format_locale de_DE")},
    {"empty strings that are not null", SAYS(""), .properties = "KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL=Y",
     .refusals = LIST("KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL")},
    {"a job", "<job/>", .refusals = LIST("<job>, not a PDI <transformation>")},
    {"nothing to run", KTR(""), .refusals = LIST("nothing would run")},
    {"broken XML", KTR("\n<step></stop>"), .refusals = LIST("job.ktr: line 3, column 14: not valid XML")},
};
// clang-format on

static void check_outputs(const Case *c, const char *folder)
{
    assert_string_equal(read_file(folder, "out.txt"), c->output);
    g_remove(format("%s/out.txt", folder));
    if (c->other_output)
        assert_string_equal(read_file(folder, "other.txt"), c->other_output);
    assert_int_equal(g_remove(format("%s/other.txt", folder)) == 0, c->other_output != NULL);
}

static void check_case(void **state)
{
    const Case *c = *state;
    const char *folder = scratch_folder();
    const char *path = write_file(folder, "job.ktr", c->ktr);
    const char *const *env = LIST(format("KETTLE_HOME=%s", folder));

    write_file(folder, "in.txt", c->input ? c->input : "");
    write_file(folder, "template.ktr", c->template ? c->template : "");
    write_file(folder, ".kettle/kettle.properties", c->properties ? c->properties : "");
    Outcome run = RUN(.args = LIST("run", path, c->argument), .env = env);
    assert_status(run, c->refusals ? 2 : 0);
    if (c->refusals) {
        for (const char *const *part = c->refusals; *part; part++)
            assert_contains(run.err, *part);
        assert_false(g_file_test(format("%s/out.txt", folder), G_FILE_TEST_EXISTS));
        return;
    }
    check_outputs(c, folder);

    Outcome converted = RUN(.args = LIST("convert", path, c->argument), .env = env);
    assert_status(converted, 0);
    assert_status(RUN(.args = LIST("run", write_file(scratch_folder(), "job.json", converted.out))),
                  0);
    check_outputs(c, folder);
}

static void converted_parameters_can_be_given_again(void **state G_GNUC_UNUSED)
{
    const char *folder = scratch_folder();
    Outcome converted = RUN(.args = LIST("convert", write_file(folder, "job.ktr", SAYS("${A}"))));

    assert_status(
        RUN(.args = LIST("run", write_file(folder, "job.json", converted.out), "-p", "A=new")), 0);
    assert_string_equal(read_file(folder, "out.txt"), "x\nnew\n");
}

static void a_filled_template_is_saved_as_a_ktr_that_runs(void **state G_GNUC_UNUSED)
{
    const char *folder = scratch_folder();
    // clang-format off
    const char *job = write_file(folder, "job.ktr", KTR(HOPS(HOP("layout", "it")) LAYOUT
        INJECT(MAPPING("out", "ADD_ENDING_LINE", "", "$[24]{user.home}") MAPPING("in", "FILENAME", "layout", "file"),
               TAG(no_execution, "Y") TAG(target_file, "filled.ktr"))));
    write_file(folder, "template.ktr", KTR(TAG(connection, TAG(password, "hush")) HOPS(HOP("in", "out")) BLANK_READER OUTPUT("out")));
    // clang-format on

    write_file(folder, "in.txt", "1,2,3\n");
    assert_status(RUN(.args = LIST("run", job)), 0);
    assert_false(g_file_test(format("%s/out.txt", folder), G_FILE_TEST_EXISTS));
    assert_lacks(read_file(folder, "filled.ktr"), "hush");
    assert_status(RUN(.args = LIST("run", format("%s/filled.ktr", folder))), 0);
    assert_string_equal(read_file(folder, "out.txt"), "1|2|3\n${user.home}\n");
}

static void metadata_may_mix_pdi_keys_and_ours(void **state G_GNUC_UNUSED)
{
    const char *folder = scratch_folder();
    const char *template = write_file(folder, "t.ktr", DIRECTLY(BLANK_READER, OUTPUT("out")));
    const char *metadata = write_file(
        folder, "m.json",
        "[{\"in\": {\"FILENAME\": \"in.txt\", \"FIELD_NAME\": [\"x\", \"y\"], "
        "\"HEADER_PRESENT\": true}, \"out\": {\"HEADER\": true, \"LAST_LINE\": \"end\"}}]");

    write_file(folder, "in.txt", "a,b\n1,2\n");
    assert_status(RUN(.args = LIST("inject", template, "--metadata", metadata)), 0);
    assert_string_equal(read_file(folder, "out.txt"), "x|y\n1|2\nend\n");
}

static void an_endless_list_is_refused(void **state G_GNUC_UNUSED)
{
    g_autoptr(GString) fields = g_string_new(NULL);

    for (int i = 0; i <= 10000; i++)
        g_string_append(fields, "<field/>");
    const char *ktr = format(KTR(GRID("in", "%s", "")), fields->str);
    Outcome run = RUN(.args = LIST("run", write_file(scratch_folder(), "job.ktr", ktr)));
    assert_status(run, 2);
    assert_contains(run.err, "<fields> has more entries than the limit of 10000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(converted_parameters_can_be_given_again),
        cmocka_unit_test(a_filled_template_is_saved_as_a_ktr_that_runs),
        cmocka_unit_test(an_endless_list_is_refused),
        cmocka_unit_test(metadata_may_mix_pdi_keys_and_ours),
    };

    return RUN_CASES(conversions, check_case) + RUN_CASES(files, check_case) +
           RUN_CASES(flows, check_case) + RUN_CASES(variables, check_case) +
           RUN_CASES(injections, check_case) + RUN_CASES(refusals, check_case) +
           cmocka_run_group_tests(tests, NULL, NULL);
}

/* Input: `u` for an upsert or else an insert, then after each form feed: the rows sent, and the
 * successful, failed and unprocessed results. Every result must have one row or be counted as
 * unmatched. */
#include "base/file.h"
#include "results/match.h"
#include "tests/fuzz/target.h"

#define JOB "750000000000001"
#define HEADER "Key__c,Amount,Count,Active,Born,Seen,Opens,ParentId\n"
#define COLUMNS 8

static const char description[] =
    "{\"name\": \"Thing__c\", \"label\": \"Thing\", \"fields\": ["
    "{\"name\": \"Key__c\", \"type\": \"string\", \"externalId\": true},"
    "{\"name\": \"Amount\", \"type\": \"currency\", \"scale\": 2},"
    "{\"name\": \"Count\", \"type\": \"int\"}, {\"name\": \"Active\", \"type\": \"boolean\"},"
    "{\"name\": \"Born\", \"type\": \"date\"}, {\"name\": \"Seen\", \"type\": \"datetime\"},"
    "{\"name\": \"Opens\", \"type\": \"time\"}, {\"name\": \"ParentId\", \"type\": "
    "\"reference\"}]}";

static SfEcho *echo_for(bool upsert)
{
    g_autoptr(cJSON) json = cJSON_Parse(description);
    g_autoptr(SfObjectInfo) object = sf_object_info_parse(json, NULL);
    SfTarget target = {.object = "Thing__c",
                       .operation = upsert ? SF_OPERATION_UPSERT : SF_OPERATION_INSERT,
                       .external_id = upsert ? "Key__c" : NULL,
                       .header = HEADER};

    g_assert_nonnull(object);
    return sf_echo_new(NULL, object, &target, NULL);
}

/* A buffer file of those of the `rows` that could be in one. The caller frees the path. */
static char *save_buffer(SfText rows, size_t *count)
{
    g_autoptr(SfCsvScanner) scanner = sf_csv_scanner_new_for_text(rows, "rows", NULL);
    g_autoptr(GString) buffer = g_string_new(HEADER);
    SfCsvRecord record;

    while (sf_csv_scanner_next(scanner, &record, NULL) > 0) {
        if (record.count != COLUMNS)
            continue;
        for (size_t i = 0; i < COLUMNS; i++) {
            g_autofree char *cell = g_strdelimit(sf_text_dup(record.cells[i]), "\"", '\'');
            g_string_append_printf(buffer, "\"%s\"%c", cell, i + 1 < COLUMNS ? ',' : '\n');
        }
        (*count)++;
    }
    return fuzz_save("buffer.csv", (SfText){buffer->str, buffer->len});
}

static void save_results(SfResultSet set, SfText results)
{
    g_autofree char *name = sf_result_file(".", JOB, set, "");
    g_autofree char *path = sf_result_file(fuzz_folder(), JOB, set, "");
    g_autofree char *folder = g_path_get_dirname(path);

    g_assert_true(sf_folder_make(folder, NULL));
    g_free(fuzz_save(name, results));
}

static int64_t count_claimed(SfRowTable *table, size_t rows)
{
    int64_t claimed = 0;
    SfOutcome outcome;

    for (size_t row = 0; row < rows; row++) {
        if (!sf_row_table_is_claimed(table, row))
            continue;
        g_assert_true(sf_row_table_result(table, row, &outcome, NULL));
        claimed++;
    }
    return claimed;
}

void fuzz_one(SfText input)
{
    g_auto(SfSentRows) sent = {.echo = echo_for(sf_text_is(fuzz_cut(&input, '\f'), "u"))};
    g_autofree char *buffer = save_buffer(fuzz_cut(&input, '\f'), &sent.count);
    g_auto(SfMatch) match = {0};
    g_autoptr(GError) error = NULL;
    int64_t results = 0;

    sent.path = buffer;
    for (SfResultSet set = 0; set < SF_RESULT_SETS; set++)
        save_results(set, fuzz_cut(&input, '\f'));
    sf_match_results(&match, &sent, fuzz_folder(), JOB, &error);
    g_assert_no_error(error);
    for (SfResultSet set = 0; set < SF_RESULT_SETS; set++)
        results += match.results[set];
    g_assert_cmpint(count_claimed(match.rows, sent.count) + match.unmatched, ==, results);
}

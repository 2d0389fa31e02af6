#include "tests/support/loading.h"

void write_input(const char *content)
{
    write_file(here.folder, "in.csv", content);
}

static bool is_bad(int row, int bad_every)
{
    return bad_every > 0 && row % bad_every == 0;
}

const char *numbered_accounts(int count, int bad_every)
{
    g_autoptr(GString) text = g_string_new("Name,Note\n");

    for (int row = 1; row <= count; row++)
        g_string_append_printf(text, "%s,note %d\n",
                               is_bad(row, bad_every) ? "" : format("account %d", row), row);
    return format("%s", text->str);
}

const Table *stream(const char *name)
{
    return read_table(path_here("run"), format("%s.csv", name));
}

int64_t summary_count(const char *name)
{
    return sf_json_integer(read_summary(path_here("run")), name);
}

static int row_number(const Table *table, size_t row)
{
    return (int)g_ascii_strtoll(table_cell(table, row, "sf__Row"), NULL, 10);
}

void assert_accounted(int rows)
{
    g_autofree bool *seen = g_new0(bool, rows + 1);
    int64_t total = 0;

    for (const char *const *name = LIST("successful", "failed", "unprocessed"); *name; name++) {
        const Table *table = stream(*name);
        for (size_t i = 0; i < table->count; i++) {
            int number = row_number(table, i);
            assert_in_range(number, i ? row_number(table, i - 1) + 1 : 1, rows);
            assert_false(seen[number]);
            seen[number] = true;
        }
        assert_int_equal(summary_count(*name), table->count);
        total += (int64_t)table->count;
    }
    assert_int_equal(summary_count("rows"), rows);
    assert_int_equal(total + summary_count("discarded") + summary_count("pending"), rows);
}

void assert_accounts_loaded(int count, int bad_every)
{
    const Table *successful = stream("successful"), *failed = stream("failed");
    const cJSON *records = org_records(here.org, "Account"), *record;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    int bad = bad_every > 0 ? count / bad_every : 0;

    assert_accounted(count);
    assert_int_equal(cJSON_GetArraySize(records), count - bad);
    assert_int_equal(successful->count, count - bad);
    assert_int_equal(failed->count, bad);
    cJSON_ArrayForEach (record, records)
        g_hash_table_insert(names, (char *)org_text(record, "Id"),
                            (char *)org_text(record, "Name"));
    for (size_t i = 0; i < successful->count; i++) {
        const char *name = g_hash_table_lookup(names, table_cell(successful, i, "sf__Id"));
        assert_string_equal(name ? name : "", format("account %d", row_number(successful, i)));
        assert_string_equal(table_cell(successful, i, "Note"),
                            format("note %d", row_number(successful, i)));
    }
    for (size_t i = 0; i < failed->count; i++) {
        assert_true(is_bad(row_number(failed, i), bad_every));
        assert_contains(table_cell(failed, i, "sf__Error"), "REQUIRED_FIELD_MISSING");
    }
}

const char *org_column(const char *object, const char *field)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const cJSON *records = org_records(here.org, object), *record;

    cJSON_ArrayForEach (record, records)
        g_string_append_printf(text, "%s%s", text->len ? "," : "",
                               org_text(record, field) ? org_text(record, field) : "-");
    return format("%s", text->str);
}

int closed_jobs(void)
{
    const cJSON *jobs = org_jobs(here.org), *job;
    int count = 0;

    cJSON_ArrayForEach (job, jobs)
        count += !g_strv_contains(LIST("Open", "Aborted"), org_text(job, "state"));
    return count;
}

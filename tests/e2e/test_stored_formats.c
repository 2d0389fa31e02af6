/* What each format version stored must open whole. The files under formats/ are as that
 * version wrote them, with databases dumped as SQL; they are never regenerated. */
#include "base/sqlite.h"
#include "tests/support/loading.h"

#define VERSION_1 "tests/e2e/formats/1"

/* Copies a stored file into the working folder, with this test's folder and org filled in. */
static void restore_file(const char *name)
{
    g_autoptr(GString) text = g_string_new(read_file(VERSION_1, name));

    g_string_replace(text, "@FOLDER@", here.folder, 0);
    g_string_replace(text, "@URL@", org_url(here.org), 0);
    write_file(here.folder, name, text->str);
}

static void restore_database(const char *dump, const char *name)
{
    g_autoptr(sqlite3) database = sf_sqlite_open(path_here(name), NULL);

    assert_true(sf_sqlite_exec(database, read_file(VERSION_1, dump), NULL));
}

static void a_stopped_run_carries_on(G_GNUC_UNUSED void **state)
{
    restore_file("in.csv");
    restore_file("run/run.json");
    restore_database("journal.sql", "run/journal.db");
    assert_status(SFBULK("resume", "run"), 1);

    assert_accounted(5);
    assert_string_equal(table_cell(stream("successful"), 0, "sf__Id"), "a00Lo0000000007IAA");
    assert_contains(table_cell(stream("failed"), 1, "sf__Error"), "STRING_TOO_LONG");
    assert_int_equal(closed_jobs(), 1);
    assert_string_equal(
        table_column(
            parse_table(org_job_upload(here.org, table_cell(stream("successful"), 1, "sf__JobId")),
                        ','),
            "Name"),
        "Washer,Bolt, steel");
}

static void a_bundle_is_submitted(G_GNUC_UNUSED void **state)
{
    assert_status(
        RUN(.program = "tar",
            .args = LIST("-czf", path_here("b.tar.gz"), "-C", format("%s/bundle", VERSION_1), "."),
            .folder = "."),
        0);
    assert_status(SFBULK("submit", "b.tar.gz", "--out", "run"), 1);

    assert_accounted(5);
    assert_string_equal(table_column(stream("successful"), "sf__Row"), "1,4,5");
    assert_string_equal(
        org_text(org_find(here.org, "Widget__c", "Name", "Bolt, steel"), "Released__c"),
        "2024-03-05");
}

static void a_login_signs_in(G_GNUC_UNUSED void **state)
{
    restore_file("logins/stored.json");
    Outcome run = RUN(.args = LIST("test-connection", "-o", "stored"),
                      .env = LIST(format("SFBULK_HOME=%s", here.folder)));

    assert_status(run, 0);
    assert_contains(run.out, org_variable(here.org, "SF_USERNAME"));
}

static void a_mirror_syncs_from_its_cursor(G_GNUC_UNUSED void **state)
{
    restore_database("mirror.sql", "mirror.db");
    org_set(here.org, "--clock=2027-01-01T00:00:00Z", NULL);
    /* The mirror's own record, under a name that only a new snapshot would bring. */
    assert_string_equal(
        org_insert(here.org, "Campaign",
                   "{\"Name\":\"Unread\",\"SystemModstamp\":\"2020-01-01T00:00:00Z\"}"),
        "701Lo0000000007IAA");
    org_insert(here.org, "Campaign", "{\"Name\":\"Later\"}");
    assert_status(SFBULK("sync", "--objects", "Campaign", "--into", "mirror.db"), 0);

    g_autoptr(sqlite3) mirror = sf_sqlite_open(path_here("mirror.db"), NULL);
    g_autoptr(sqlite3_stmt) query = sf_sqlite_prepare(
        mirror, NULL, "SELECT group_concat(Name) FROM (SELECT Name FROM Campaign ORDER BY Id)", "");
    assert_int_equal(sf_sqlite_next(query, NULL), 1);
    assert_string_equal(sqlite3_column_text(query, 0), "Stored,Later");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workplace_test(a_stopped_run_carries_on),
        workplace_test(a_bundle_is_submitted),
        workplace_test(a_login_signs_in),
        workplace_test(a_mirror_syncs_from_its_cursor),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    workplace_leave();
    return failures;
}

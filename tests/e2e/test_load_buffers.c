/* Buffer folders, many buffers at once, and what a stopped dry run or a broken journal leaves. */
#include "base/sqlite.h"
#include "tests/support/loading.h"

static int count_files(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(path_here(folder), 0, NULL);
    int count = 0;

    while (listing && g_dir_read_name(listing))
        count++;
    return count;
}

static void runs_share_a_buffer_folder_and_touch_only_their_own_files(G_GNUC_UNUSED void **state)
{
    write_input(numbered_accounts(6, 0));
    write_file(here.folder, "shared/mine.csv", "not a buffer\n");
    for (int i = 0; i < 2; i++)
        assert_status(SFBULK("insert", "-s", "Account", "-f", "in.csv", NAME_ONLY, "--buffer-only",
                             "--buffer-dir", "shared", "--max-buffer-rows", i ? "3" : "2", "--out",
                             "dry"),
                      0);
    assert_int_equal(count_files("shared"), 3);
    assert_status(LOAD("insert", "Account", NAME_ONLY, "--buffer-dir", "shared"), 0);
    assert_int_equal(count_files("shared"), 3);
}

static void a_dry_run_that_stops_leaves_no_buffers(G_GNUC_UNUSED void **state)
{
    write_input(format("%s\"open", numbered_accounts(6, 0)));
    assert_status(LOAD("insert", "Account", NAME_ONLY, "--buffer-only", "--buffer-dir", "buffers",
                       "--max-buffer-rows", "2", "--bundle", "b.tar.gz"),
                  2);
    assert_int_equal(count_files("buffers"), 0);
    assert_false(exists_here("b.tar.gz"));
}

static void hundreds_of_buffers_fill_with_few_open_files(G_GNUC_UNUSED void **state)
{
    g_autoptr(GString) input = g_string_new("table,Text\n");
    const char *name;

    for (int row = 0; row < 6000; row++)
        g_string_append_printf(input, "Thing%d__c,%0500d\n", row % 300, row);
    write_input(input->str);
    assert_status(RUN(.program = "sh", .folder = here.folder,
                      .args = LIST("-c",
                                   "ulimit -n 40; exec \"$0\" insert -s '{table}' -f in.csv "
                                   "--buffer-only --buffer-dir buffers",
                                   built_path("sfbulk"))),
                  0);

    assert_int_equal(count_files("buffers"), 300);
    g_autoptr(GDir) listing = g_dir_open(path_here("buffers"), 0, NULL);
    while ((name = g_dir_read_name(listing))) {
        const Table *rows = read_table(path_here("buffers"), name);
        int object = (int)g_ascii_strtoll(strstr(name, "Thing") + strlen("Thing"), NULL, 10);
        assert_int_equal(rows->count, 20);
        assert_string_equal(table_cell(rows, 19, "Text"), format("%0500d", 5700 + object));
    }
}

static void mended_rows_that_outgrow_their_window_get_more_files(G_GNUC_UNUSED void **state)
{
    g_autoptr(GString) broken = g_string_new(numbered_accounts(12, 0));

    for (int row = 2; row <= 6; row++)
        g_string_replace(broken, format("account %d,", row), "too,many,", 1);
    write_input(broken->str);
    assert_status(LOAD("insert", "Account", NAME_ONLY, "--max-buffer-rows", "2", "--max-jobs", "1"),
                  3);
    write_input(numbered_accounts(12, 0));
    assert_status(LOAD("insert", "Account", NAME_ONLY, "--max-buffer-rows", "2"), 0);
    assert_accounts_loaded(12, 0);
    assert_int_equal(closed_jobs(), 7);
}

/* Clean rows are read back from their buffers; the others, and all once windows pile up, are
 * spooled. */
static void rows_come_back_as_they_were_from_buffer_and_spool_alike(G_GNUC_UNUSED void **state)
{
    static const char *const quantities[] = {"1", "2.0", "", "many", "3"};
    g_autoptr(GString) input = g_string_new("External_Id__c,Quantity__c,Notes__c\n");

    for (int row = 0; row < 150; row++)
        g_string_append_printf(input, "k%d,%s,\"\"\"%d\"\",\r\nx\"\n", row - (row % 7 == 6),
                               quantities[row % 5], row);
    write_input(input->str);
    org_set(here.org, "--lock-rows=1", "--lock-match=k1", NULL);
    assert_status(LOAD("upsert", "Widget__c", "-i", "External_Id__c", "--max-buffer-rows", "5"), 1);

    assert_accounted(150);
    const Table *given = parse_table(input->str, ','), *rows = stream("successful");
    assert_int_equal(rows->count, 120);
    for (size_t i = 0; i < rows->count; i++) {
        size_t row = g_ascii_strtoull(table_cell(rows, i, "sf__Row"), NULL, 10) - 1;
        for (size_t column = 0; column < given->header->len; column++)
            assert_string_equal(table_cell(rows, i, given->header->pdata[column]),
                                table_cell(given, row, given->header->pdata[column]));
    }
}

static void a_repeated_upload_gets_a_new_job(G_GNUC_UNUSED void **state)
{
    org_set(here.org, "--fault=401,on=PUT,after", NULL);
    write_input(numbered_accounts(3, 0));
    assert_status(LOAD("insert", "Account", NAME_ONLY), 0);
    assert_accounts_loaded(3, 0);
}

static void a_journal_that_cannot_be_trusted_sends_nothing(G_GNUC_UNUSED void **state)
{
    static const char *const spoilers[][2] = {
        {"UPDATE jobs SET stage = 'unheard of'", "is damaged"},
        {"DELETE FROM outcomes", "is damaged"},
        {"PRAGMA user_version = 99", "needs a later sfbulk"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(spoilers); i++) {
        workplace_enter(NULL);
        write_input(numbered_accounts(4, 0));
        assert_status(
            LOAD("insert", "Account", NAME_ONLY, "--max-buffer-rows", "2", "--max-jobs", "1"), 3);
        sqlite3 *journal = sf_sqlite_open(path_here("run/journal.db"), NULL);
        assert_true(sf_sqlite_exec(journal, spoilers[i][0], NULL));
        sqlite3_close(journal);
        assert_contains(SFBULK("resume", "run").err, spoilers[i][1]);
        assert_int_equal(closed_jobs(), 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workplace_test(runs_share_a_buffer_folder_and_touch_only_their_own_files),
        workplace_test(a_dry_run_that_stops_leaves_no_buffers),
        workplace_test(hundreds_of_buffers_fill_with_few_open_files),
        workplace_test(mended_rows_that_outgrow_their_window_get_more_files),
        workplace_test(rows_come_back_as_they_were_from_buffer_and_spool_alike),
        workplace_test(a_repeated_upload_gets_a_new_job),
        cmocka_unit_test(a_journal_that_cannot_be_trusted_sends_nothing),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    workplace_leave();
    return failures;
}

#include <signal.h>

#include "tests/support/mirror.h"

/* Syncs one object, which must succeed, and gives its entry in the summary. */
static const cJSON *sync_with(const Bench *bench, const char *object, const char *flag)
{
    Outcome run = SYNC(bench, "--objects", object, flag);

    assert_status(run, 0);
    return named_entry(parse_json(run.out), "objects", object);
}

static const cJSON *sync_and_compare(const Bench *bench, const char *object)
{
    const cJSON *entry = sync_with(bench, object, NULL);

    assert_mirrored(bench, object);
    return entry;
}

static const char *add_stamped(const Bench *bench, const char *stamp)
{
    return org_insert(
        bench->org, "Account",
        format("{\"Name\":\"x\",\"SystemModstamp\":\"%s\",\"LastModifiedDate\":\"%s\"}", stamp,
               stamp));
}

static void columns_are_typed_and_keep_their_digits(G_GNUC_UNUSED void **state)
{
    const Bench *bench = bench_fresh();

    org_insert(bench->org, "Widget__c",
               "{\"Text__c\":\"007\",\"Active__c\":\"true\",\"Views__c\":\"9007199254740993\","
               "\"Price__c\":\"1234567890123456.78\",\"Released__c\":\"2024-03-05\"}");
    sync_and_compare(bench, "Widget__c");
    assert_string_equal(
        mirror_sql(bench,
                   "SELECT quote(Text__c), quote(Active__c), quote(Views__c), quote(Price__c),"
                   " quote(Released__c), quote(Notes__c) FROM Widget__c"),
        "'007',1,9007199254740993,'1234567890123456.78','2024-03-05',NULL");
    assert_false(bench_has_file(bench, "sfbulk-runs"));
}

static void later_runs_read_only_changes_by_the_orgs_clock(G_GNUC_UNUSED void **state)
{
    const Bench *bench = bench_fresh();

    org_set(bench->org, "--clock=2015-01-01T00:00:00Z", NULL);
    const char *old = add_stamped(bench, "2013-01-01T00:00:00Z");
    add_stamped(bench, "2013-06-01T00:00:00Z");
    add_stamped(bench, "2014-01-01T00:00:00Z");
    assert_string_equal(sf_json_string(sync_and_compare(bench, "Account"), "mode"), "snapshot");

    org_update(bench->org, old, "{\"Name\":\"changed\"}");
    const cJSON *entry = sync_and_compare(bench, "Account");
    assert_contains(bench_last_query(bench), "WHERE SystemModstamp >= 2013-12-31T23:50:00Z");
    assert_int_equal(sf_json_integer(entry, "rows"), 2);
    assert_false(sf_json_bool(entry, "ids_compared"));
}

static void a_stamp_ahead_of_the_org_does_not_move_the_cursor(G_GNUC_UNUSED void **state)
{
    const Bench *bench = bench_fresh();
    const char *id = add_stamped(bench, "2013-01-01T00:00:00Z");

    add_stamped(bench, "2999-01-01T00:00:00Z");
    sync_and_compare(bench, "Account");
    org_update(bench->org, id, "{\"Name\":\"changed\"}");
    sync_and_compare(bench, "Account");
}

static void stamps_may_end_in_an_offset(G_GNUC_UNUSED void **state)
{
    const Bench *bench = bench_fresh();

    org_set(bench->org, "--contrary", NULL);
    add_stamped(bench, "2024-03-01T10:02:00Z");
    assert_string_equal(sf_json_string(sync_with(bench, "Account", NULL), "cursor"),
                        "2024-03-01T10:02:00Z");
    assert_string_equal(mirror_sql(bench, "SELECT SystemModstamp FROM Account"),
                        "2024-03-01T10:02:00.000+0000");
}

static void late_commits_arrive_once(G_GNUC_UNUSED void **state)
{
    const Bench *bench = bench_fresh();
    const char *id = add_stamped(bench, "2024-03-01T08:00:00Z");

    add_stamped(bench, "2024-03-01T10:02:00Z");
    sync_and_compare(bench, "Account");
    add_stamped(bench, "2024-03-01T10:00:00Z");
    assert_false(sf_json_bool(sync_and_compare(bench, "Account"), "ids_compared"));
    assert_int_equal(sf_json_integer(sync_with(bench, "Account", "--lookback="), "rows"), 2);

    org_update(bench->org, id, "{\"Name\":\"late\",\"SystemModstamp\":\"2024-03-01T09:00:00Z\"}");
    sync_with(bench, "Account", "--lookback=61");
    assert_non_null(mirror_difference(bench, "Account", ""));
    sync_with(bench, "Account", "--lookback=1 hours, 2 minutes");
    assert_mirrored(bench, "Account");
}

static void deletes_undeletes_and_hard_deletes_arrive(G_GNUC_UNUSED void **state)
{
    const Bench *bench = bench_fresh();
    const char *id = add_stamped(bench, "2020-01-01T00:00:00Z");

    add_stamped(bench, "2021-01-01T00:00:00Z");
    sync_and_compare(bench, "Account");
    org_delete(bench->org, id);
    assert_false(sf_json_bool(sync_and_compare(bench, "Account"), "ids_compared"));
    org_undelete(bench->org, id);
    assert_false(sf_json_bool(sync_and_compare(bench, "Account"), "ids_compared"));
    org_hard_delete(bench->org, id);
    assert_true(sf_json_bool(sync_and_compare(bench, "Account"), "ids_compared"));
}

static void ids_are_compared_where_counting_fails(G_GNUC_UNUSED void **state)
{
    const Bench *bench = bench_fresh();
    const char *id = add_stamped(bench, "2020-01-01T00:00:00Z");

    sync_and_compare(bench, "Account");
    org_hard_delete(bench->org, id);
    org_set(bench->org, "--fault=500,on=.0/query,times=all", NULL);
    assert_true(sf_json_bool(sync_with(bench, "Account", "--retries=1"), "ids_compared"));
    assert_int_equal(org_request_count(bench->org, ".0/query"), 2);
    assert_string_equal(mirror_sql(bench, "SELECT count(*) FROM Account"), "0");
}

static void reconcile_finds_what_the_count_hides(G_GNUC_UNUSED void **state)
{
    const Bench *bench = bench_fresh();
    const char *purged = add_stamped(bench, "2020-01-01T00:00:00Z");
    const char *changed = add_stamped(bench, "2020-01-01T00:00:00Z");

    add_stamped(bench, "2024-01-01T00:00:00Z");
    sync_and_compare(bench, "Account");
    org_hard_delete(bench->org, purged);
    add_stamped(bench, "2022-01-01T00:00:00Z");
    org_update(bench->org, changed, "{\"Name\":\"y\",\"SystemModstamp\":\"2021-01-01T00:00:00Z\"}");
    sync_with(bench, "Account", "--reconcile");
    assert_mirrored(bench, "Account");
}

static void formulas_are_refreshed_or_left_out(G_GNUC_UNUSED void **state)
{
    const Bench *bench = bench_fresh();
    const char *parent = add_stamped(bench, "2020-01-01T00:00:00Z");

    org_insert(
        bench->org, "Widget__c",
        format("{\"Account__c\":\"%s\",\"SystemModstamp\":\"2020-01-01T00:00:00Z\"}", parent));
    org_insert(bench->org, "Widget__c", "{\"Name\":\"newer\"}");
    sync_with(bench, "Widget__c", "--no-formulas");
    assert_lacks(mirror_sql(bench, "SELECT name FROM pragma_table_info('Widget__c')"),
                 "Account_Name__c");
    sync_and_compare(bench, "Widget__c");
    org_update(bench->org, parent, "{\"Name\":\"renamed\"}");
    assert_int_equal(sf_json_integer(sync_and_compare(bench, "Widget__c"), "rows"), 1);
    assert_contains(mirror_sql(bench, "SELECT Account_Name__c FROM Widget__c"), "renamed");
}

static void define_size(const Bench *bench, const char *id, const char *type, const char *value)
{
    org_define(
        bench->org,
        format("{\"name\":\"Account\",\"fields\":[{\"name\":\"Size__c\",\"type\":\"%s\"}]}", type));
    org_update(bench->org, id,
               format("{\"Size__c\":\"%s\",\"SystemModstamp\":\"2020-01-01T00:00:00Z\","
                      "\"LastModifiedDate\":\"2020-01-01T00:00:00Z\"}",
                      value));
}

static void fields_come_go_and_change_type(G_GNUC_UNUSED void **state)
{
    const char *sizes = "SELECT quote(Size__c) FROM Account WHERE Size__c NOT NULL";
    const Bench *bench = bench_fresh();
    const char *id = add_stamped(bench, "2020-01-01T00:00:00Z");

    add_stamped(bench, "2024-01-01T00:00:00Z");
    sync_and_compare(bench, "Account");
    define_size(bench, id, "int", "7");
    assert_string_equal(
        cJSON_GetObjectItem(sync_and_compare(bench, "Account"), "added_fields")->child->valuestring,
        "Size__c");
    org_remove(bench->org, "Account", "Size__c");
    define_size(bench, id, "string", "007");
    sync_and_compare(bench, "Account");

    org_remove(bench->org, "Account", "Size__c");
    org_update(bench->org, id, "{\"Name\":\"changed\"}");
    Outcome run = SYNC(bench, "--objects", "Account");
    assert_status(run, 0);
    assert_contains(run.err, "Account.Size__c has vanished");
    assert_string_equal(mirror_sql(bench, sizes), "'007'");

    define_size(bench, id, "string", "back");
    sync_with(bench, "Account", NULL);
    assert_string_equal(mirror_sql(bench, sizes), "'back'");
    org_remove(bench->org, "Account", "Size__c");
    assert_string_equal(sf_json_string(sync_with(bench, "Account", "--full-refresh"), "mode"),
                        "snapshot");
    assert_lacks(mirror_sql(bench, "SELECT name FROM pragma_table_info('Account')"), "Size__c");
    assert_mirrored(bench, "Account");
}

static void a_users_index_in_the_way_fails_one_object(G_GNUC_UNUSED void **state)
{
    const Bench *bench = bench_fresh();
    const char *id = add_stamped(bench, "2020-01-01T00:00:00Z");

    define_size(bench, id, "int", "7");
    org_insert(bench->org, "Widget__c", "{\"Name\":\"twin\"}");
    assert_status(SYNC(bench, "--objects", "Account,Widget__c"), 0);
    mirror_sql(bench, "CREATE INDEX by_size ON Account (Size__c);"
                      "CREATE UNIQUE INDEX by_name ON Widget__c (Name)");
    org_remove(bench->org, "Account", "Size__c");
    define_size(bench, id, "string", "007");
    org_insert(bench->org, "Widget__c", "{\"Name\":\"twin\"}");

    Outcome run = SYNC(bench, "--objects", "Account,Widget__c,Case");
    assert_status(run, 1);
    assert_contains(run.err, "by_size");
    assert_contains(run.err, "Widget__c.Name); drop the index");
    assert_mirrored(bench, "Case");
    sync_with(bench, "Account", "--full-refresh");
    assert_mirrored(bench, "Account");
}

/* The stand-in archives nothing, so this can show only how the org is asked. */
static void archived_records_count_as_live(G_GNUC_UNUSED void **state)
{
    const Bench *bench = bench_fresh();

    org_define(bench->org,
               "{\"name\":\"Task\",\"fields\":[{\"name\":\"IsArchived\",\"type\":\"boolean\"}]}");
    org_insert(bench->org, "Task", "{\"IsArchived\":\"true\"}");
    org_delete(bench->org, org_insert(bench->org, "Task", "{}"));
    sync_and_compare(bench, "Task");
    assert_string_equal(org_text(org_jobs(bench->org)->child, "operation"), "queryAll");
    assert_false(sf_json_bool(sync_and_compare(bench, "Task"), "ids_compared"));
    assert_int_equal(org_request_count(bench->org, "/queryAll"), 1);
}

static void objects_join_and_vanish(G_GNUC_UNUSED void **state)
{
    const Bench *bench = bench_fresh();

    assert_status(SYNC(bench, NULL), 0);
    assert_lacks(mirror_sql(bench, "SELECT name FROM sqlite_master"), "CaseStatus");
    org_define(bench->org, "{\"name\":\"Part__c\",\"fields\":[]}");
    org_insert(bench->org, "Part__c", "{\"Name\":\"bolt\"}");
    assert_status(SYNC(bench, NULL), 0);
    assert_mirrored(bench, "Part__c");

    org_remove(bench->org, "Part__c", NULL);
    Outcome run = SYNC(bench, NULL);
    assert_status(run, 0);
    assert_contains(run.err, "Part__c has vanished");
    bench_add_accounts(bench, 1);
    assert_status(SYNC(bench, "--objects", "Part__c,Account"), 1);
    assert_mirrored(bench, "Account");
    assert_string_equal(mirror_sql(bench, "SELECT Name FROM Part__c"), "bolt");
}

static void a_table_that_sync_did_not_make_is_left_alone(G_GNUC_UNUSED void **state)
{
    const Bench *bench = bench_fresh();

    sync_and_compare(bench, "Account");
    mirror_sql(
        bench,
        "DROP TABLE Account; CREATE TABLE account (Id); INSERT INTO account VALUES ('mine')");
    Outcome run = SYNC(bench, "--objects", "Account,Case", "--full-refresh");
    assert_status(run, 1);
    assert_contains(run.err, "sync did not make");
    assert_string_equal(mirror_sql(bench, "SELECT * FROM account"), "mine");
    assert_mirrored(bench, "Case");
}

static void another_org_format_or_file_is_refused(G_GNUC_UNUSED void **state)
{
    const Bench *bench = bench_fresh();
    g_autoptr(Org) other = org_start("--org-id=00D000000000777", NULL);

    assert_status(SYNC(bench, "--objects", "Acount"), 2);
    assert_false(bench_has_file(bench, MIRROR_FILE));
    sync_and_compare(bench, "Account");
    Outcome run = SYNC(&((Bench){other, bench->folder}), "--full-refresh");
    assert_status(run, 2);
    assert_contains(run.err, "another org");

    mirror_sql(bench, "UPDATE _sfbulk_mirror SET format_version = 2");
    assert_contains(SYNC(bench, NULL).err, "newer sfbulk");
    write_file(bench->folder, "notes.txt", "These are somebody's notes.");
    assert_status(SFBULK(bench, "sync", "--into", "notes.txt"), 2);
    assert_string_equal(read_file(bench->folder, "notes.txt"), "These are somebody's notes.");
}

static void readers_never_see_half_and_syncs_take_turns(G_GNUC_UNUSED void **state)
{
    const char *const *args =
        LIST("sync", "--into", MIRROR_FILE, "--objects", "Account", "--page-rows", "2");
    const char *state_sql = "SELECT count(*), (SELECT cursor FROM _sfbulk_objects) FROM Account";
    const Bench *bench = bench_fresh();

    add_stamped(bench, "2020-01-01T00:00:00Z");
    sync_and_compare(bench, "Account");
    bench_add_accounts(bench, 5);
    org_set(bench->org, "--fault=hold,on=/results,nth=3", NULL);
    Program *first = bench_launch(bench, args);
    assert_true(org_wait_held(bench->org, 60000));
    Program *second = bench_launch(bench, args);
    program_await(second, "waiting for another program");
    assert_string_equal(mirror_sql(bench, state_sql), "1,2020-01-01T00:00:00Z");

    program_signal(first, SIGKILL);
    program_wait(first);
    org_release(bench->org, true);
    assert_status(program_wait(second), 0);
    assert_mirrored(bench, "Account");
}

typedef struct {
    const char *name, *object, *fields; /* beside Id */
    const char *query;                  /* how that of the second run ends */
} CursorCase;

#define FIELD(name, type) ",{\"name\":\"" name "\",\"type\":\"" type "\"}"
#define DELETED FIELD("IsDeleted", "boolean")
#define CREATED FIELD("CreatedDate", "datetime")

static const CursorCase cursors[] = {
    {"LastModifiedDate comes before CreatedDate", "T__c",
     DELETED CREATED FIELD("LastModifiedDate", "datetime"), "WHERE LastModifiedDate >= "},
    {"CreatedDate serves alone", "T__c", DELETED CREATED, "WHERE CreatedDate >= "},
    {"history needs no IsDeleted", "T__History", FIELD("LoginTime", "datetime"),
     "WHERE LoginTime >= "},
    {"any other object does", "History__c", CREATED, NULL},
    {"no stamp means a snapshot", "T__c", DELETED, NULL},
    {"an Id alone is enough", "T__c", "", NULL},
};

static void check_cursor(void **state)
{
    const CursorCase *c = *state;
    const Bench *bench = bench_fresh();
    const char *record =
        strstr(c->fields, "LoginTime") ? "{\"LoginTime\":\"2024-01-01T00:00:00Z\"}" : "{}";

    org_define(bench->org,
               format("{\"name\":\"%s\",\"fields\":[{\"name\":\"Id\",\"type\":\"id\"}%s]}",
                      c->object, c->fields));
    const char *id = org_insert(bench->org, c->object, record);
    sync_and_compare(bench, c->object);
    org_insert(bench->org, c->object, record);
    sync_and_compare(bench, c->object);
    if (c->query)
        assert_contains(bench_last_query(bench), c->query);
    else
        assert_lacks(bench_last_query(bench), "WHERE");
    org_hard_delete(bench->org, id);
    sync_and_compare(bench, c->object);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_are_typed_and_keep_their_digits),
        cmocka_unit_test(later_runs_read_only_changes_by_the_orgs_clock),
        cmocka_unit_test(a_stamp_ahead_of_the_org_does_not_move_the_cursor),
        cmocka_unit_test(stamps_may_end_in_an_offset),
        cmocka_unit_test(late_commits_arrive_once),
        cmocka_unit_test(deletes_undeletes_and_hard_deletes_arrive),
        cmocka_unit_test(ids_are_compared_where_counting_fails),
        cmocka_unit_test(reconcile_finds_what_the_count_hides),
        cmocka_unit_test(formulas_are_refreshed_or_left_out),
        cmocka_unit_test(fields_come_go_and_change_type),
        cmocka_unit_test(a_users_index_in_the_way_fails_one_object),
        cmocka_unit_test(archived_records_count_as_live),
        cmocka_unit_test(objects_join_and_vanish),
        cmocka_unit_test(a_table_that_sync_did_not_make_is_left_alone),
        cmocka_unit_test(another_org_format_or_file_is_refused),
        cmocka_unit_test(readers_never_see_half_and_syncs_take_turns),
    };

    bench_start();
    int failures = cmocka_run_group_tests(tests, NULL, NULL) + RUN_CASES(cursors, check_cursor);
    bench_stop();
    return failures;
}

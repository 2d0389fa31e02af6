/* Repeated keys, change feeds, relationships, and rows that are sent again. */
#include "tests/support/loading.h"

#define BY_KEY "-i", "External_Id__c"

static void the_last_row_of_a_key_wins_in_a_handful_of_jobs(G_GNUC_UNUSED void **state)
{
    g_autoptr(GString) text = g_string_new("External_Id__c,Name\n");

    for (int key = 0; key < 300; key++)
        g_string_append_printf(text, "k%d,first\nK%d,last\n", key, key);
    write_input(text->str);
    assert_status(LOAD("upsert", "Account", BY_KEY), 0);
    assert_int_equal(org_record_count(here.org, "Account"), 300);
    assert_lacks(org_column("Account", "Name"), "first");
    assert_int_equal(closed_jobs(), 2);
}

static void keys_compare_as_the_org_does(G_GNUC_UNUSED void **state)
{
    const char *id = org_insert(here.org, "Widget__c", "{\"Name\":\"w\"}");

    write_file(here.folder, "ids.csv", format("Id,Name\n%.15s,a\n%s,b\n", id, id));
    assert_status(SFBULK("update", "-s", "Widget__c", "-f", "ids.csv"), 0);
    assert_int_equal(closed_jobs(), 2);
    write_file(here.folder, "codes.csv", "Code__c,Name\nx,c\nX,d\n");
    assert_status(SFBULK("upsert", "-s", "Widget__c", "-f", "codes.csv", "-i", "Code__c"), 0);
    assert_int_equal(closed_jobs(), 3);
    write_file(here.folder, "numbers.csv", "Number__c,Name\n7,e\n007.0,f\n");
    assert_status(SFBULK("upsert", "-s", "Widget__c", "-f", "numbers.csv", "-i", "Number__c"), 0);
    assert_int_equal(org_record_count(here.org, "Widget__c"), 4);
    assert_non_null(org_find(here.org, "Widget__c", "Name", "f"));
}

static void a_later_row_waits_for_the_retries_of_an_earlier_one(G_GNUC_UNUSED void **state)
{
    org_set(here.org, "--lock-rows=2", "--lock-match=first", NULL);
    write_input("External_Id__c,Name\nk,first\nother,x\nk,last\n");
    assert_status(LOAD("upsert", "Account", BY_KEY, "--max-buffer-rows", "1"), 0);
    assert_string_equal(org_text(org_find(here.org, "Account", "External_Id__c", "k"), "Name"),
                        "last");
    assert_string_equal(table_column(stream("successful"), "sf__Created"), "true,true,false");
}

static void max_jobs_stops_a_key_that_repeats_too_often(G_GNUC_UNUSED void **state)
{
    write_input("External_Id__c,Name\nk,1\nk,2\nk,3\nk,4\nk,5\n");
    Outcome run = LOAD("upsert", "Account", BY_KEY, "--max-jobs", "3");

    assert_status(run, 3);
    assert_contains(run.err, "--max-jobs");
    assert_accounted(5);
    assert_int_equal(summary_count("pending"), 2);
    assert_status(SFBULK("resume", "run"), 0);
    assert_string_equal(org_column("Account", "Name"), "5");
}

static void only_locked_rows_are_resent_grouped_by_parent(G_GNUC_UNUSED void **state)
{
    const char *parents[] = {org_insert(here.org, "Account", "{\"Name\":\"a\"}"),
                             org_insert(here.org, "Account", "{\"Name\":\"b\"}")};
    g_autoptr(GString) text = g_string_new("LastName,AccountId\n");
    size_t changes = 0;

    for (int row = 0; row < 20; row++)
        g_string_append_printf(text, "%s %d,%s\n", row < 12 ? "busy" : "calm", row,
                               parents[row % 2]);
    write_input(text->str);
    org_set(here.org, "--lock-rows=1", "--lock-match=busy", NULL);
    assert_status(LOAD("insert", "Contact", "--concurrency", "2"), 0);

    assert_accounted(20);
    assert_int_equal(org_record_count(here.org, "Contact"), 20);
    const Table *resent = parse_table(
        org_job_upload(here.org, table_cell(stream("successful"), 0, "sf__JobId")), ',');
    assert_int_equal(resent->count, 12);
    for (size_t i = 1; i < resent->count; i++)
        changes +=
            strcmp(table_cell(resent, i, "AccountId"), table_cell(resent, i - 1, "AccountId")) != 0;
    assert_int_equal(changes, 1);
}

static void a_lock_that_outlasts_the_retries_fails_its_row_once(G_GNUC_UNUSED void **state)
{
    org_set(here.org, "--lock-rows=9", "--lock-match=account 2", NULL);
    write_input(numbered_accounts(3, 0));
    assert_status(LOAD("insert", "Account", NAME_ONLY, "--lock-retries", "2"), 1);
    assert_accounted(3);
    assert_contains(table_column(stream("failed"), "sf__Error"), "UNABLE_TO_LOCK_ROW");
    assert_int_equal(closed_jobs(), 3);
}

static void a_passing_job_failure_heals(G_GNUC_UNUSED void **state)
{
    org_set(here.org, "--fail-job=1", "--fail-job-after=4", "--fail-job-cause=passing", NULL);
    write_input(numbered_accounts(20, 6));
    assert_status(LOAD("insert", "Account", NAME_ONLY), 1);
    assert_accounts_loaded(20, 6);
}

static void a_lasting_job_failure_stops_the_run(G_GNUC_UNUSED void **state)
{
    org_set(here.org, "--fail-job=all", "--fail-job-after=0", "--fail-job-cause=lasting", NULL);
    write_input(numbered_accounts(50, 0));
    Outcome run =
        LOAD("insert", "Account", NAME_ONLY, "--max-buffer-rows", "5", "--concurrency", "1");

    assert_status(run, 3);
    assert_int_equal(closed_jobs(), 1);
    assert_accounted(50);
    assert_int_equal(summary_count("unprocessed"), 5);
}

static void a_hierarchy_loads_in_one_go_across_files(G_GNUC_UNUSED void **state)
{
    write_input("External_Id__c,Name,Parent.External_Id__c\nd,d,c\nlost,lost,nowhere\nc,c,b\nb,b,"
                "a\ne,e,a\na,a,\n");
    assert_status(LOAD("insert", "Account", "--max-buffer-rows", "2", "--concurrency", "1"), 1);

    assert_string_equal(table_column(stream("successful"), "Name"), "d,c,b,e,a");
    assert_contains(table_column(stream("failed"), "sf__Error"),
                    "Foreign key external ID: nowhere");
    assert_string_equal(org_text(org_find(here.org, "Account", "Name", "d"), "ParentId"),
                        table_cell(stream("successful"), 1, "sf__Id"));
}

static void a_missing_parent_does_not_let_the_reader_run_ahead(G_GNUC_UNUSED void **state)
{
    g_autoptr(GString) text = g_string_new("External_Id__c,Name,Parent.External_Id__c\n");

    for (int row = 0; row < 3000; row++)
        g_string_append_printf(text, "k%d,n,%s\n", row, row ? "" : "nowhere");
    write_input(text->str);
    assert_status(LOAD("insert", "Account", "--max-buffer-rows", "110", "--concurrency", "1",
                       "--max-jobs", "6"),
                  3);
    assert_in_range(summary_count("rows"), 660, 1000);
}

static void a_parent_of_another_object_is_not_waited_for(G_GNUC_UNUSED void **state)
{
    write_input("LastName,Account:External_Id__c\na,\nb,nowhere\n");
    assert_status(LOAD("insert", "Contact", "--concurrency", "1"), 1);
    assert_int_equal(closed_jobs(), 1);
}

static void a_null_relationship_clears_the_lookup_itself(G_GNUC_UNUSED void **state)
{
    const char *parent =
        org_insert(here.org, "Account", "{\"Name\":\"p\",\"External_Id__c\":\"P\"}");

    org_insert(
        here.org, "Contact",
        format("{\"LastName\":\"a\",\"External_Id__c\":\"A\",\"AccountId\":\"%s\"}", parent));
    org_insert(here.org, "Contact", "{\"LastName\":\"b\",\"External_Id__c\":\"B\"}");
    write_input("External_Id__c,acct\nA,\nB,P\n");
    assert_status(LOAD("upsert", "Contact", BY_KEY, "--map", "acct=account:Account-External_Id__c",
                       "--clear-nulls", "acct"),
                  0);
    assert_string_equal(org_column("Contact", "AccountId"), format("-,%s", parent));
}

static void a_polymorphic_owner_and_an_assignment_rule_reach_the_org(G_GNUC_UNUSED void **state)
{
    const char *rule =
        org_insert(here.org, "AssignmentRule", "{\"Name\":\"r\",\"SobjectType\":\"Lead\"}");

    write_input(format("LastName,Company,User:Owner.Username\na,b,%s\n",
                       org_variable(here.org, "SF_USERNAME")));
    assert_status(LOAD("insert", "Lead", "--assignment-rule", rule), 0);
    assert_string_equal(org_text(org_jobs(here.org)->child, "assignmentRuleId"), rule);
}

static void unsupported_operations_follow_their_rule(G_GNUC_UNUSED void **state)
{
    write_input("op,Name\nINSERT,a\n,b\n7,c\nhardDelete,d\n");
    assert_status(LOAD("load", "Account", "--operation-field", "op"), 1);
    assert_string_equal(table_column(stream("failed"), "Name"), "c,d");
    Outcome run = SFBULK("load", "-s", "Account", "-f", "in.csv", "--operation-field", "op",
                         "--on-unsupported", "discard", "--json");
    assert_status(run, 0);
    assert_int_equal(sf_json_integer(parse_json(run.out), "discarded"), 2);
    assert_status(SFBULK("load", "-s", "Account", "-f", "in.csv", "--operation-field", "op",
                         "--on-unsupported", "default"),
                  0);
    assert_int_equal(org_record_count(here.org, "Account"), 8);
}

static void each_object_gets_its_own_fields_and_no_value_is_dropped(G_GNUC_UNUSED void **state)
{
    write_input("table,Name,LastName,Account.External_Id__c,External_Id__c\ncontact,,child,P,"
                "\nAccount,parent,,,P\n"
                "Account,x,stray,,\n../Account,y,,,\nAcount,z,,,\n");
    assert_status(LOAD("insert", "{table}", "--concurrency", "1"), 1);

    assert_string_equal(org_column("Contact", "AccountId"), org_column("Account", "Id"));
    assert_contains(table_cell(stream("failed"), 0, "sf__Error"),
                    "LastName: \"stray\" would be lost");
    assert_contains(table_cell(stream("failed"), 1, "sf__Error"), "is not an object's name");
    assert_contains(table_cell(stream("failed"), 2, "sf__Error"), "did you mean \"Account\"");
}

enum {
    KEYS = 12,
    OBJECTS = 3
};
static const char *const objects[OBJECTS] = {"Account", "Campaign", "Widget__c"};

/* A record as applying the feed row by row leaves it. */
typedef struct {
    const char *seeded_id; /* NULL once that record is deleted */
    const char *name;      /* NULL if no live record has the key */
} Model;

static void add_operation(GRand *random, GString *feed, Model model[OBJECTS][KEYS], int row)
{
    int object = g_rand_int_range(random, 0, OBJECTS), key = g_rand_int_range(random, 0, KEYS);
    Model *record = &model[object][key];
    const char *name = format("row %d", row), *id = record->seeded_id;
    int dice = g_rand_int_range(random, 0, 10);
    const char *operation = dice < 1 ? "2" : dice < 4 ? "Update" : dice < 6 ? "insert" : "4";

    if (!id && dice < 4)
        operation = "upsert";
    g_string_append_printf(feed, "%s,%s,%s,%s%d,%s\n", objects[object], operation,
                           id && dice < 4 ? id : "", g_rand_boolean(random) ? "k" : "K", key, name);
    if (strcmp(operation, "2") == 0)
        *record = (Model){0};
    else if (strcmp(operation, "insert") != 0 || !record->name)
        record->name = name;
}

static void check_feed(guint32 seed, const char *max_rows)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) feed = g_string_new("table,op,Id,External_Id__c,Name\n");
    Model model[OBJECTS][KEYS] = {0};

    workplace_enter(NULL);
    for (int i = 0; i < OBJECTS * KEYS; i += 2)
        model[i / KEYS][i % KEYS] =
            (Model){org_insert(here.org, objects[i / KEYS],
                               format("{\"Name\":\"seed\",\"External_Id__c\":\"k%d\"}", i % KEYS)),
                    "seed"};
    for (int row = 1; row <= 120; row++)
        add_operation(random, feed, model, row);
    write_input(feed->str);
    org_set(here.org, "--lock-rows=1", "--lock-match=7", NULL);
    assert_in_range(LOAD("load", "{table}", "--operation-field", "op", BY_KEY, "--hard-delete",
                         "--max-buffer-rows", max_rows)
                        .status,
                    0, 1);

    assert_accounted(120);
    for (int object = 0; object < OBJECTS; object++) {
        const cJSON *records = org_records(here.org, objects[object]), *record;
        const char *held[KEYS] = {0};
        cJSON_ArrayForEach (record, records)
            held[g_ascii_strtoll(org_text(record, "External_Id__c") + 1, NULL, 10)] =
                org_text(record, "Name");
        for (int key = 0; key < KEYS; key++)
            assert_string_equal(held[key] ? held[key] : "-",
                                model[object][key].name ? model[object][key].name : "-");
    }
}

static void a_feed_leaves_the_org_as_row_by_row_would(G_GNUC_UNUSED void **state)
{
    check_feed(1, "1000");
    check_feed(2, "4");
    check_feed(3, "2");
}

static void accented_keys_compare_without_case_too(G_GNUC_UNUSED void **state)
{
    write_input("External_Id__c,Name\nØst,first\nøST,last\n");
    assert_status(LOAD("upsert", "Account", BY_KEY), 0);
    assert_string_equal(org_column("Account", "Name"), "last");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workplace_test(the_last_row_of_a_key_wins_in_a_handful_of_jobs),
        workplace_test(keys_compare_as_the_org_does),
        workplace_test(a_later_row_waits_for_the_retries_of_an_earlier_one),
        workplace_test(max_jobs_stops_a_key_that_repeats_too_often),
        workplace_test(only_locked_rows_are_resent_grouped_by_parent),
        workplace_test(a_lock_that_outlasts_the_retries_fails_its_row_once),
        workplace_test(a_passing_job_failure_heals),
        workplace_test(a_lasting_job_failure_stops_the_run),
        workplace_test(a_hierarchy_loads_in_one_go_across_files),
        workplace_test(a_missing_parent_does_not_let_the_reader_run_ahead),
        workplace_test(a_parent_of_another_object_is_not_waited_for),
        workplace_test(a_null_relationship_clears_the_lookup_itself),
        workplace_test(a_polymorphic_owner_and_an_assignment_rule_reach_the_org),
        workplace_test(unsupported_operations_follow_their_rule),
        workplace_test(each_object_gets_its_own_fields_and_no_value_is_dropped),
        cmocka_unit_test(a_feed_leaves_the_org_as_row_by_row_would),
        workplace_test(accented_keys_compare_without_case_too),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    workplace_leave();
    return failures;
}

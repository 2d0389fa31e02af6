/* Rows with faults, on their way to a bulk step and after it. */
#include "tests/support/graph.h"
#include "tests/support/org.h"

static Org *org;

static const char *new_folder(void)
{
    org_reset(org);
    return scratch_folder();
}

static Outcome run_in(const char *folder)
{
    return RUN(.args = LIST("run", "t.json", "--out", "out"), .folder = folder,
               .env = org_environment(org, ORG_ACCESS_TOKEN));
}

typedef struct {
    const char *name, *step, *output, *firms;
} Unreadable;

#define TEST_OF_N(test) "'type':'filter_rows','conditions':[{'field':'n'," test "}]"

static const Unreadable unreadable_cases[] = {
    {"an unreadable cell is not null", TEST_OF_N("'operator':'is null'"), "true", "Short"},
    {"it has a text", TEST_OF_N("'operator':'contains','value':'x'"), "true", "Bad"},
    {"it is no number", TEST_OF_N("'operator':'>=','value':'-9'"), "true", ""},
    {"it equals nothing", TEST_OF_N("'operator':'<>','value':'5'"), "true", "Bad,Long,Short"},
    {"it sorts after null", "'type':'sort_rows','memory_bytes':1,'fields':[{'name':'n'}]", "main",
     "Short,Long,Bad"},
    {"a second load sends neither it nor a ragged row",
     "'type':'salesforce_bulk','sobject':'Account','operation':'insert','fields':["
     "{'stream_field':'firm','object_field':'Name'},"
     "{'stream_field':'n','object_field':'NumberOfEmployees'}]",
     "failed", "Bad,Long,Short"},
};

static void check_unreadable(void **state)
{
    const Unreadable *c = *state;
    const char *folder = new_folder();

    write_file(folder, "in.csv", "firm,n\nGood,1\nBad,x2\nLong,5,6\nShort\nGood,2\nGood,3\n");
    write_json(
        folder, "t.json",
        format("{'steps':[{'name':'read','type':'csv_input','file':'in.csv',"
               "'fields':[{'name':'firm'},{'name':'n','type':'integer'}]},"
               "{'name':'send','type':'salesforce_bulk','sobject':'Account',"
               "'operation':'insert','fields':[{'stream_field':'firm','object_field':'Name'}]},"
               "{'name':'next',%s}," OUT "],'hops':[{'from':'read','to':'send'},"
               "{'from':'send','output':'failed','to':'next'},"
               "{'from':'next','output':'%s','to':'out'}]}",
               c->step, c->output));
    assert_status(run_in(folder), 0);
    assert_string_equal(table_column(read_table(folder, "out.csv"), "firm"), c->firms);
    assert_int_equal(org_record_count(org, "Account"), 3);
}

static void a_late_fault_between_steps_stops_and_can_be_mended(G_GNUC_UNUSED void **state)
{
    const char *folder = new_folder();
    g_autoptr(GString) rows = g_string_new("Name,NumberOfEmployees\n");

    for (int i = 1; i <= 300; i++)
        g_string_append_printf(rows, "firm %d,%d\n", i, i);
    write_file(folder, "in.csv", format("%slast,many\n", rows->str));
    write_json(folder, "t.json",
               "{'steps':[{'name':'read','type':'csv_input','file':'in.csv',"
               "'fields':[{'name':'NumberOfEmployees','type':'integer'}]},"
               "{'name':'pass','type':'dummy'},{'name':'send','type':'salesforce_bulk',"
               "'sobject':'Account','operation':'insert','max_buffer_rows':20}],"
               "'hops':[{'from':'read','to':'pass'},{'from':'pass','to':'send'}]}");
    Outcome stopped = run_in(folder);
    assert_in_range(stopped.status, 2, 3);
    assert_contains(stopped.err, quoted("step 'read': row 301: NumberOfEmployees: 'many'"));
    write_file(folder, "in.csv", format("%slast,9\n", rows->str));
    assert_status(run_in(folder), 0);
    assert_int_equal(org_record_count(org, "Account"), 301);
    assert_int_equal(read_table(folder, "out/successful.csv")->count, 301);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_late_fault_between_steps_stops_and_can_be_mended),
    };

    org = org_start(NULL);
    int failures =
        RUN_CASES(unreadable_cases, check_unreadable) + cmocka_run_group_tests(tests, NULL, NULL);
    org_stop(org);
    return failures;
}

#include "tests/support/graph.h"

typedef struct {
    const char *name;
    const char *conditions, *logic; /* JSON with ' for " */
    const char *kept;               /* the ids of the rows that are true */
    const char *refusal;
} Case;

static const char grid[] =
    "{'name':'in','type':'data_grid','fields':[{'name':'id'},{'name':'word'},{'name':'other'},"
    "{'name':'n','type':'integer'},{'name':'x','type':'number'},{'name':'ok','type':'boolean'},"
    "{'name':'day','type':'date','mask':'dd/MM/yyyy'}],'rows':["
    "['a','Apple pie','App%','2','2.0','true','03/04/2024'],"
    "['b','b.n','1;10','10','0.1','false','04/03/2024'],"
    "['c'],"
    "['d','aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaø','-3','-3','9']]}";

#define IS(field, test, value) "{'field':'" field "','operator':'" test "','value':'" value "'}"
#define BESIDE(field, test, other) \
    "{'field':'" field "','operator':'" test "','other_field':'" other "'}"
#define THREE IS("id", "=", "a") "," IS("n", ">", "0") "," IS("ok", "=", "false")

static Case cases[] = {
    {"equality is the default", "{'field':'id','value':'b'}", .kept = "b"},
    {"numbers compare as numbers", IS("n", ">", "9"), .kept = "b"},
    {"an integer against a fraction", IS("n", ">=", "1.5"), .kept = "a,b"},
    {"a double against its own spelling", IS("x", "=", "0.1"), .kept = "b"},
    {"a null is not less", IS("n", "<", "3"), .kept = "a,d"},
    {"but it is unequal", IS("n", "<>", "2"), .kept = "b,c,d"},
    {"an empty value is null", IS("word", "=", ""), .kept = "c"},
    {"dates are written as ISO", IS("day", "<=", "2024-03-04"), .kept = "b"},
    {"null tests", "{'field':'ok','operator':'is null'},{'field':'n','operator':'is not null'}",
     .kept = "d"},
    {"a list", "{'field':'n','operator':'in','values':[10,'7',-3]}", .kept = "b,d"},
    {"contains", IS("word", "contains", "e p"), .kept = "a"},
    {"starts with", IS("word", "starts with", "a"), .kept = "d"},
    {"ends with, by the column's mask", IS("day", "ends with", "04/2024"), .kept = "a"},
    {"like has two wildcards", IS("word", "like", "%a?"), .kept = "d"},
    {"and a dot is none", IS("word", "like", "?.%"), .kept = "b"},
    {"a pattern matches the whole text", IS("word", "matches", "b|(?i)APPLE.*"), .kept = "a"},
    {"columns of two numeric types", BESIDE("n", "=", "x"), .kept = "a,c"},
    {"a pattern in a column", BESIDE("word", "like", "other"), .kept = "a"},
    {"a list in a column", IS("id", ">", "a") "," BESIDE("n", "in", "other"), .kept = "b,d"},
    {"AND binds tighter than OR", THREE, "1 or 2 AND 3", .kept = "a,b"},
    {"brackets", THREE, "(1 OR 2) AND 3", .kept = "b"},
    {"NOT and XOR", THREE, "NOT 1 XOR 2 XOR NOT(NOT 3)", .kept = "a,b,c,d"},
    {"constants", "", "TRUE AND NOT FALSE", .kept = "a,b,c,d"},

    {"no conditions", "", .refusal = "conditions is required"},
    {"an unknown column", IS("wrod", "=", "x"), .refusal = "did you mean \"word\""},
    {"a value of another type", IS("n", "=", "ten"),
     .refusal = "entry 1: \"ten\" cannot be compared"},
    {"a date that could be two", IS("day", "=", "03/04/2024"), .refusal = "2024-03-05"},
    {"no value", "{'field':'n'}", .refusal = "give one of value"},
    {"a condition left out", THREE, "1 AND 2", .refusal = "does not use condition 3"},
    {"a number too high", THREE, "1 AND 4", .refusal = "one of the 3 conditions at \"4\""},
    {"an open bracket", THREE, "(1 AND 2 OR 3", .refusal = "expected \")\" at the end"},
    {"a broken pattern", IS("word", "matches", "a)|(b"), .refusal = "not a regular expression"},
    {"a pattern that runs away", IS("word", "matches", "(a+)+[bc]"),
     .refusal = "more steps than the limit"},
};

static Outcome run_filter(const char *conditions, const char *logic)
{
    const char *folder = scratch_folder();
    g_autofree char *document = g_strdup_printf(
        "{'steps':[%s,{'name':'it','type':'filter_rows','conditions':[%s],'logic':%s},"
        "{'name':'yes','type':'csv_output','file':'yes.csv'},"
        "{'name':'no','type':'csv_output','file':'no.csv'}],"
        "'hops':[{'from':'in','to':'it'},{'from':'it','to':'yes'},"
        "{'from':'it','output':'false','to':'no'}]}",
        grid, conditions, logic ? format("'%s'", logic) : "null");

    return RUN(.args = LIST("run", write_json(folder, "t.json", document)), .folder = folder);
}

static void check_case(void **state)
{
    const Case *c = *state;
    Outcome run = run_filter(c->conditions, c->logic);

    assert_status(run, c->refusal ? 2 : 0);
    if (c->refusal) {
        assert_contains(run.err, c->refusal);
        return;
    }
    const Table *kept = read_table(run.folder, "yes.csv");
    assert_string_equal(table_column(kept, "id"), c->kept);
    assert_int_equal(kept->count + read_table(run.folder, "no.csv")->count, 4);
}

static void deep_logic_is_refused(void **state G_GNUC_UNUSED)
{
    g_autofree char *brackets = g_strnfill(100000, '(');

    assert_contains(run_filter("", brackets).err, "nested deeper than the limit of 200");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(deep_logic_is_refused)};

    return RUN_CASES(cases, check_case) + cmocka_run_group_tests(tests, NULL, NULL);
}

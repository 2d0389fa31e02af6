#include "graph/variables.h"
#include "tests/support/graph.h"

#define SAYING(value)                                                                    \
    "'steps':[{'name':'in','type':'generate_rows','fields':[{'name':'a','value':'" value \
    "'}]}," OUT "],'hops':[{'from':'in','to':'out'}]"
#define TEN(text) text text text text text text text text text text

typedef struct {
    const char *name, *document, *csv, *parameter, *refusal;
} Case;

static const Case cases[] = {
    {.name = "a default applies",
     "{'parameters':{'P':'x','N':5}," SAYING("${P}-${N}") "}",
     "a\nx-5\n"},
    {.name = "a parameter beats its default and the environment",
     "{'parameters':{'FROM_ENV':'x'}," SAYING("${FROM_ENV}") "}",
     "a\ny\n",
     "FROM_ENV=y"},
    {.name = "a default beats the environment",
     "{'parameters':{'FROM_ENV':'x'}," SAYING("${FROM_ENV}") "}",
     "a\nx\n"},
    {.name = "the environment comes last",
     "{'parameters':{'FROM_ENV':null}," SAYING("${FROM_ENV}") "}",
     "a\nenv\n"},
    {.name = "a default may use variables",
     "{'parameters':{'A':'${FROM_ENV}','B':'${A}!'}," SAYING("${B}") "}",
     "a\nenv!\n"},
    {.name = "a value is not expanded again",
     "{" SAYING("${P}") "}",
     "a\n${FROM_ENV}\n",
     "P=${FROM_ENV}"},
    {.name = "other dollars are plain",
     "{" SAYING("$${P} $5 $$ ${} ${x") "}",
     "a\n${P} $5 $$ ${} ${x\n"},
    {.name = "a byte-order mark is skipped", "\xEF\xBB\xBF{" SAYING("x") "}", "a\nx\n"},
    {.name = "an unknown variable is placed",
     "{'parameters':{'FILE':'x'}," SAYING("${FIEL}") "}",
     .refusal = "t.json: step 'in': fields, entry 1: value: the variable ${FIEL} has no value (did "
                "you mean 'FILE'?)"},
    {.name = "part of a secret is not shown as a variable",
     "{'steps':[{'name':'q','type':'salesforce_query','password':'a${bc}d'}]}",
     .refusal = "password: a variable in it has no value"},
    {.name = "defaults that multiply are refused",
     "{'parameters':{'A':'" TEN(TEN("0123456789")) "','B':'" TEN(TEN("${A}")) "','C':'" TEN(
         TEN("${B}")) "','D':'" TEN(TEN("${C}")) "'}," SAYING("x") "}",
     .refusal = "more than the limit of 16 MB"},
    {.name = "text must be UTF-8",
     "{" SAYING("caf\xE9") "}",
     .refusal = "value: the text is not UTF-8"},
    {.name = "bad JSON has a line and column",
     "{\n 'steps': [,]}",
     .refusal = "t.json: line 2, column 12"},
    {.name = "a text is never cut short",
     "{" SAYING("a\\u0000b") "}",
     .refusal = "cannot hold the character"},
    {.name = "a plain backslash is no escape", "{" SAYING("\\\\u0000") "}", "a\n\\u0000\n"},
    {.name = "a list is no transformation", "[]", .refusal = "a transformation is an object"},
    {.name = "a newer format is refused", "{'version':2,'other':1}", .refusal = "upgrade sfbulk"},
    {.name = "an unknown key",
     "{'stesp':[]}",
     .refusal = "unknown key 'stesp' (did you mean 'steps'?)"},
    {.name = "a repeated key", "{'hops':[]," SAYING("x") "}", .refusal = "hops is given twice"},
    {.name = "no steps", "{}", .refusal = "it has no 'steps'"},
    {.name = "steps of the wrong shape", "{'steps':{'a':1}}", .refusal = "steps must be a list"},
    {.name = "a step with no name", "{'steps':[7]}", .refusal = "step 1 needs a 'name'"},
    {.name = "two steps of one name",
     "{'steps':[" OUT "," OUT "]}",
     .refusal = "two steps are named 'out'"},
    {.name = "an unknown type",
     "{'steps':[{'name':'a','type':'sort_row'}]}",
     .refusal = "step 'a': unknown step type 'sort_row' (did you mean 'sort_rows'?)"},
    {.name = "an unknown option",
     "{'steps':[{'name':'a','type':'generate_rows','limt':1}]}",
     .refusal = "t.json: step 'a': unknown option 'limt' (did you mean 'limit'?)"},
    {.name = "a missing option",
     "{'steps':[{'name':'a','type':'sort_rows'}]}",
     .refusal = "step 'a': fields is required"},
    {.name = "a hop to nowhere",
     "{'steps':[" OUT "],'hops':[{'from':'out','to':'otu'}]}",
     .refusal = "hop 1: unknown step 'otu' (did you mean 'out'?)"},
    {.name = "a hop of the wrong shape",
     "{'steps':[" OUT "],'hops':[['out','out']]}",
     .refusal = "hop 1: expected an object"},
};

static void check_case(void **state)
{
    const Case *c = *state;

    assert_graph(RUN_GRAPH(.document = c->document, .parameters = LIST(c->parameter)), c->csv,
                 c->refusal);
}

static GraphOutcome run_line_of(int count)
{
    g_autoptr(GString) steps =
        g_string_new("{'name':'in','type':'generate_rows','fields':[{'name':'a','value':'x'}]},");

    for (int i = 2; i < count; i++)
        g_string_append_printf(steps, "{'name':'%d','type':'dummy'},", i);
    return RUN_GRAPH(.steps = g_string_append(steps, OUT)->str);
}

static void the_limit_on_steps_is_exact(G_GNUC_UNUSED void **state)
{
    assert_graph(run_line_of(SF_MOST_STEPS), "a\nx\n", NULL);
    assert_graph(run_line_of(SF_MOST_STEPS + 1), NULL, "more than the limit of 1000 steps");
}

static void lists_past_their_limits_are_refused(G_GNUC_UNUSED void **state)
{
    g_autoptr(GString) fields = g_string_new("{'name':'0'}");
    g_autoptr(GString) mappings = g_string_new("{'target_step':'a','key':'b'}");
    const char *folder = scratch_folder();

    for (int i = 1; i <= SF_WIDEST_STREAM; i++) {
        g_string_append_printf(fields, ",{'name':'%d'}", i);
        g_string_append(mappings, ",{'target_step':'a','key':'b'}");
    }
    write_json(folder, "inner.json", "{'steps':[{'name':'a','type':'dummy'}]}");
    assert_graph(
        RUN_GRAPH(.steps = format("{'name':'a','type':'data_grid','fields':[%s]}", fields->str)),
        NULL, "entry 10001: the rows pass the limit of 10000 columns");
    assert_graph(
        RUN_GRAPH(
                .steps = format(
                    "{'name':'a','type':'dummy'},{'name':'b','type':'select_values','fields':[%s]}",
                    fields->str)),
        NULL, "limit of 10000 columns");
    assert_graph(RUN_GRAPH(.steps = format("{'name':'a','type':'metadata_injection','template':'"
                                           "inner.json','mappings':[%s]}",
                                           mappings->str),
                           .folder = folder),
                 NULL, "limit of 1000 mappings");
}

static void any_escaped_text_expands_to_itself(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GHashTable) none = g_hash_table_new(g_str_hash, g_str_equal);

    for (int round = 0; round < 2000; round++) {
        char text[10] = {0};
        for (int i = g_rand_int_range(random, 0, 10); i-- > 0;)
            text[i] = "$${}a"[g_rand_int_range(random, 0, 5)];
        g_autofree char *escaped = sf_escape(text);
        g_autofree char *expanded = sf_expand(&(SfExpansion){.parameters = none}, escaped, NULL);
        assert_non_null(expanded);
        assert_string_equal(expanded, text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_limit_on_steps_is_exact),
        cmocka_unit_test(lists_past_their_limits_are_refused),
        cmocka_unit_test(any_escaped_text_expands_to_itself),
    };

    g_setenv("FROM_ENV", "env", true);
    return RUN_CASES(cases, check_case) + cmocka_run_group_tests(tests, NULL, NULL);
}

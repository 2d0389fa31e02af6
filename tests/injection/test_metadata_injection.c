#include "tests/support/graph.h"

#define ROW_TEMPLATE                                                                         \
    "{'steps':[{'name':'make','type':'generate_rows','fields':[{'name':'a','value':'kept'}," \
    "{'name':'b','value':'kept'}]}]}"
#define WRITING_TEMPLATE                                                                     \
    "{'steps':[{'name':'make','type':'generate_rows','fields':[{'name':'a','value':'kept'}," \
    "{'name':'b','value':'kept'}]}," OUT "],'hops':[{'from':'make','to':'out'}]}"
#define META(rows) \
    "{'name':'meta','type':'data_grid','fields':[{'name':'x'},{'name':'y'}],'rows':[" rows "]},"
#define INJECT(options) \
    "{'name':'inject','type':'metadata_injection','template':'template.json'," options "}"
#define MAP(key, source) "{'target_step':'make','key':'" key "'," source "}"
#define X "'source_field':'x'"
#define Y "'source_field':'y'"

typedef struct {
    const char *name, *template, *steps, *csv, *hops, *refusal;
} Case;

static const Case cases[] = {
    {.name = "row i sets entry i, empty cells change nothing, and the list grows",
     WRITING_TEMPLATE,
     META("['p'],[null,'2'],['r','3'],[]")
         INJECT("'mappings':[" MAP("FIELDS.NAME", X) "," MAP("value", Y) "]"),
     "p,b,r\nkept,2,3\n"},
    {.name = "a single key takes the first row",
     WRITING_TEMPLATE,
     META("['2'],['5']") INJECT("'mappings':[" MAP("LIMIT", X) "]"),
     "a,b\nkept,kept\nkept,kept\n"},
    {.name = "no rows leave the template as it is",
     WRITING_TEMPLATE,
     META("") INJECT("'mappings':[" MAP("LIMIT", X) "," MAP("NAME", X) "]"),
     "a,b\nkept,kept\n"},
    {.name = "a constant comes last, and fills every entry",
     WRITING_TEMPLATE,
     META("['p'],['q'],['r']")
         INJECT("'mappings':[" MAP("VALUE", "'value':'c'") "," MAP("NAME", X) "]"),
     "p,q,r\nc,c,c\n"},
    {.name = "a value from a row is not expanded",
     WRITING_TEMPLATE,
     META("['$${PATH}']") INJECT("'mappings':[" MAP("VALUE", X) "]"),
     "a,b\n${PATH},kept\n"},
    {.name = "columns fill a grid",
     "{'steps':[{'name':'make','type':'data_grid','fields':[{'name':'a'},{'name':'b'}]}," OUT
     "],'hops':[{'from':'make','to':'out'}]}",
     META("['1','2'],[null,'4']")
         INJECT("'mappings':[" MAP("ROWS.VALUES", X) "," MAP("ROWS.VALUES", Y) "]"),
     "a,b\n1,2\n,4\n"},
    {.name = "the template inherits parameters",
     "{'parameters':{'P':'own'},'steps':[{'name':'make','type':'generate_rows',"
     "'fields':[{'name':'a','value':'${P}'}]}]}",
     INJECT("'source_step':'make'") "," OUT,
     "a\ngiven\n"},
    {.name = "listed output columns are found by name and converted",
     ROW_TEMPLATE,
     META("['n','7']") INJECT("'mappings':[" MAP("NAME", X) "," MAP(
         "VALUE", Y) "],"
                     "'source_step':'make','source_output_fields':[{'name':'b'},"
                     "{'name':'n','type':'integer','mask':'00'}]") "," OUT,
     "b,n\nkept,07\n"},
    {.name = "each group is a run",
     ROW_TEMPLATE,
     META("['g','1'],['h','2'],['g','3']")
         INJECT("'group_by':'x','source_step':'make','mappings':[" MAP("VALUE", Y) "]") "," OUT,
     "a,b\n1,3\n2,kept\n"},
    {.name = "rows stream in and out",
     "{'steps':[{'name':'make','type':'sort_rows','fields':[{'name':'?'}]}]}",
     META("['y']") "{'name':'data','type':'data_grid','fields':[{'name':'y'}],'rows':[['2'],['1']]}"
                   "," INJECT("'stream_source_step':'data','stream_target_step':'make','source_"
                              "step':'make',"
                              "'source_output_fields':[{'name':'y'}],'mappings':[" MAP(
                                  "NAME", X) "]") "," OUT,
     "y\n1\n2\n",
     "{'from':'data','to':'inject'},{'from':'meta','to':'inject'},{'from':'inject','to':'out'}"},
    {.name = "streamed rows replace a source",
     WRITING_TEMPLATE,
     META("['1','2']") INJECT("'stream_source_step':'meta','stream_target_step':'make'"),
     "x,y\n1,2\n"},

    {.name = "an unknown step lists the valid ones",
     WRITING_TEMPLATE,
     INJECT("'mappings':[{'target_step':'mak','key':'LIMIT','value':'1'}]"),
     .refusal = "unknown step 'mak' (did you mean 'make'?); valid steps: make, out"},
    {.name = "so does an unknown key",
     WRITING_TEMPLATE,
     INJECT("'mappings':[" MAP("LIMT", "'value':'1'") "]"),
     .refusal = "(did you mean 'LIMIT'?); valid keys: LIMIT, FIELDS.NAME, FIELDS.TYPE"},
    {.name = "an unknown column",
     WRITING_TEMPLATE,
     META("") INJECT("'mappings':[" MAP("LIMIT", "'source_field':'z'") "]"),
     .refusal = "mappings, entry 1: the input has no column 'z'"},
    {.name = "every group is checked before the first runs",
     ROW_TEMPLATE,
     META("['g','1'],['h','many']")
         INJECT("'group_by':'x','source_step':'make','mappings':[" MAP("LIMIT", Y) "]") "," OUT,
     .refusal = "limit: 'many' is not a whole number"},
    {.name = "an error further down is not blamed on the template",
     ROW_TEMPLATE,
     INJECT("'source_step':'make'") ",{'name':'cast','type':'select_values',"
                                    "'convert':[{'name':'a','type':'integer'}]}",
     .refusal = "t.json: step 'cast': row 1: a: 'kept'"},
    {.name = "a template that includes itself",
     "{'steps':[" INJECT("'mappings':[]") "]}",
     INJECT("'no_execution':true"),
     .refusal = "template.json includes itself"},
    {.name = "or its caller",
     "{'steps':[{'name':'back','type':'metadata_injection','template':'./t.json'}]}",
     META("") INJECT("'mappings':[]"),
     .refusal = "t.json includes itself"},
    {.name = "a template cannot read standard input",
     "{'steps':[{'name':'in','type':'csv_input','file':'-'}]}",
     INJECT("'mappings':[]"),
     .refusal = "cannot read standard input"},
};

static void check_case(void **state)
{
    const Case *c = *state;
    const char *folder = scratch_folder();

    write_json(folder, "template.json", c->template);
    assert_graph(RUN_GRAPH(.steps = c->steps, .hops = c->hops, .folder = folder,
                           .parameters = LIST("P=given")),
                 c->csv, c->refusal);
}

static void a_filled_template_can_be_saved_instead_of_run(G_GNUC_UNUSED void **state)
{
    const char *folder = scratch_folder();

    write_json(folder, "template.json", WRITING_TEMPLATE);
    GraphOutcome outcome = RUN_GRAPH(.steps = META("['$${X}']")
                                         INJECT("'no_execution':true,'target_file':'filled.json',"
                                                "'mappings':[" MAP("VALUE", X) "]"),
                                     .folder = folder);
    assert_string_equal(outcome.error, "");
    assert_false(g_file_test(format("%s/out.csv", folder), G_FILE_TEST_EXISTS));
    assert_string_equal(RUN_GRAPH(.document = read_file(folder, "filled.json")).error, "");
    assert_string_equal(read_file(folder, "out.csv"), "a,b\n${X},kept\n");
}

/* Template N includes template N - 1, `width` times. */
static GraphOutcome run_nested(int depth, int width)
{
    const char *folder = scratch_folder(), *document = WRITING_TEMPLATE;

    for (int level = 0; level < depth; level++) {
        const char *steps = "";
        write_json(folder, format("%d.json", level), document);
        for (int i = 0; i < width; i++)
            steps = format("%s%s{'name':'%d','type':'metadata_injection','template':'%d.json'}",
                           steps, i ? "," : "", i, level);
        document = format("{'steps':[%s]}", steps);
    }
    return RUN_GRAPH(.document = document, .folder = folder);
}

static void nesting_has_limits(G_GNUC_UNUSED void **state)
{
    assert_graph(run_nested(8, 1), "a,b\nkept,kept\n", NULL);
    assert_graph(run_nested(9, 1), NULL, "nested more than the limit of 8 deep");
    assert_graph(run_nested(8, 10), NULL, "more than the limit of 1000 times");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_filled_template_can_be_saved_instead_of_run),
        cmocka_unit_test(nesting_has_limits),
    };

    return RUN_CASES(cases, check_case) + cmocka_run_group_tests(tests, NULL, NULL);
}

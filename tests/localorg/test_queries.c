/* SOQL, query jobs, the recycle bin and changes of schema. */
#include "tests/support/org_bulk.h"

static Org *org;
static const char *acme, *gone;

static int seed(void **state)
{
    (void)state;
    org_reset(org);
    org_set(org, "--clock=2030-01-01T09:00:00Z", NULL);
    acme = org_insert(org, "Account",
                      quoted("{'Name':'Acme','Site':'HQ','AnnualRevenue':80000000,'SystemModstamp':"
                             "'2030-01-01T08:00:00Z'}"));
    org_insert(org, "Account",
               format("{\"Name\":\"bo's 5%%\",\"AnnualRevenue\":9,\"ParentId\":\"%s\"}", acme));
    org_insert(org, "Account",
               quoted("{'Name':'Crux','Site':'Lab','CreatedDate':'2029-12-25T10:00:00Z'}"));
    gone = org_insert(org, "Account", quoted("{'Name':'Gone'}"));
    org_delete(org, gone);
    return 0;
}

static OrgReply create_job(const char *operation, const char *soql)
{
    g_autofree char *escaped = g_strescape(soql, NULL);

    return org_request(org, "POST", "jobs/query",
                       format("{\"operation\":\"%s\",\"query\":\"%s\"}", operation, escaped));
}

static const char *run_job(const char *operation, const char *soql)
{
    OrgReply created = create_job(operation, soql);

    assert_reply(created, 200, "UploadComplete");

    const char *path = format("jobs/query/%s", org_text(created.json, "id"));
    bulk_await(org, path);
    return path;
}

/* Without quotes, and with / between rows. */
static const char *rows_of(const char *operation, const char *soql)
{
    g_autoptr(GString) rows =
        g_string_new(strchr(bulk_part(org, run_job(operation, soql), "results"), '\n') + 1);

    g_string_replace(rows, "\"", "", 0);
    return format("%s", g_strdelimit(g_strchomp(rows->str), "\n", '/'));
}

typedef struct {
    const char *name, *soql, *rows, *refusal;
} Case;

#define NAMES "SELECT Name FROM Account "

static const Case cases[] = {
    {"doubles have exponents, and null is empty", "select annualrevenue, isdeleted from account",
     .rows = "8.0E7,false/9.0,false/,false"},
    {"a parent's fields", "SELECT Parent.Name, Account.Parent.Owner.Alias FROM Account",
     .rows = ",/Acme,admin/,"},
    {"text compares without case", NAMES "WHERE Name = 'ACME'", .rows = "Acme"},
    {"an escaped quote", NAMES "WHERE Name = 'bo\\'s 5%'", .rows = "bo's 5%"},
    {"numbers compare as numbers", NAMES "WHERE AnnualRevenue > 10 AND AnnualRevenue > -1.5",
     .rows = "Acme"},
    {"null differs from every value", NAMES "WHERE Site != 'HQ'", .rows = "bo's 5%/Crux"},
    {"null itself", NAMES "WHERE Site = null", .rows = "bo's 5%"},
    {"lists", NAMES "WHERE Site IN ('lab', null) AND Name NOT IN ('Crux')", .rows = "bo's 5%"},
    {"a short id", NAMES "WHERE ParentId = '001Lo0000000007'", .rows = "bo's 5%"},
    {"patterns", NAMES "WHERE Name LIKE '%\\%' OR (NOT Name LIKE 'a%' AND Site LIKE '_ab')",
     .rows = "bo's 5%/Crux"},
    {"a moment with an offset", NAMES "WHERE SystemModstamp <= 2030-01-01T10:00:00+02:00",
     .rows = "Acme"},
    {"today", NAMES "WHERE CreatedDate < TODAY", .rows = "Crux"},
    {"the last days", NAMES "WHERE CreatedDate = LAST_N_DAYS:7 AND CreatedDate != LAST_N_DAYS:6",
     .rows = "Crux"},
    {"order and limit", NAMES "ORDER BY Name DESC LIMIT 2", .rows = "Crux/bo's 5%"},
    {"where nulls go", NAMES "ORDER BY AnnualRevenue NULLS LAST, Id", .rows = "bo's 5%/Acme/Crux"},
    {"no rows", NAMES "WHERE IsDeleted = true", .rows = ""},
    {"an unknown object", "SELECT Id FROM Accout",
     .refusal = "sObject type 'Accout' is not supported"},
    {"an unknown field", "SELECT Nme FROM Account",
     .refusal = "No such column 'Nme' on entity 'Account'"},
    {"an unknown relationship", "SELECT Boss.Name FROM Account",
     .refusal = "Didn't understand relationship 'Boss'"},
    {"a field twice", "SELECT Id, id FROM Account", .refusal = "duplicate field selected: Id"},
    {"a compound field", "SELECT BillingAddress FROM Account",
     .refusal = "Selecting compound data not supported in Bulk Query"},
    {"a binary field", "SELECT Body FROM Attachment", .refusal = "Blob field not supported"},
    {"a child query", "SELECT (SELECT Id FROM Contacts) FROM Account",
     .refusal = "Aggregate Relationships not supported"},
    {"a count", "SELECT COUNT() FROM Account", .refusal = "not supported"},
    {"groups", NAMES "GROUP BY Name", .refusal = "GROUP BY not supported"},
    {"an offset", NAMES "LIMIT 1 OFFSET 1", .refusal = "OFFSET not supported"},
    {"an object that needs a filter", "SELECT Id FROM ContentDocumentLink",
     .refusal = "Implementation restriction"},
    {"an object that Bulk lacks", "SELECT Id FROM CaseStatus",
     .refusal = "is not supported by the Bulk API"},
    {"an event", "SELECT Status__c FROM Order_Event__e", .refusal = "does not support query"},
    {"a quoted moment", NAMES "WHERE CreatedDate > '2030-01-01T00:00:00Z'",
     .refusal = "should not be enclosed in quotes"},
    {"a date for a moment", NAMES "WHERE CreatedDate > 2030-01-01",
     .refusal = "must be of type dateTime"},
    {"a filter on long text", NAMES "WHERE Description = 'x'", .refusal = "can not be filtered"},
    {"AND beside OR", NAMES "WHERE Name = 'a' AND Name = 'b' OR Name = 'c'",
     .refusal = "unexpected token: 'OR'"},
    {"a lone backslash", NAMES "WHERE Name = \\", .refusal = "should be enclosed in quotes"},
    {"an unclosed string", NAMES "WHERE Name = 'a", .refusal = "enclosed in quotes"},
    {"endless brackets", NAMES "WHERE ((((((((((((((((((((((((((((((",
     .refusal = "QUERY_TOO_COMPLICATED"},
    {"no fields", "SELECT FROM Account", .refusal = "unexpected token: 'FROM'"},
};

static void check_case(void **state)
{
    const Case *c = *state;

    seed(NULL);
    if (c->refusal)
        assert_reply(create_job("query", c->soql), 400, c->refusal);
    else
        assert_string_equal(rows_of("query", c->soql), c->rows);
}

static void results_come_in_pages(void **state)
{
    const char *path = run_job("query", "SELECT name, site FROM Account");
    OrgReply first = org_request(org, "GET", format("%s/results?maxRecords=2", path), NULL);
    OrgReply last = org_request(org, "GET", format("%s/results?locator=Mg", path), NULL);

    (void)state;
    assert_contains(first.headers, "Sforce-NumberOfRecords: 2\r\nSforce-Locator: Mg\r\n");
    assert_contains(last.headers, "Sforce-NumberOfRecords: 1\r\nSforce-Locator: null\r\n");
    assert_string_equal(last.body, quoted("'Name','Site'\n'Crux','Lab'\n"));
    assert_reply(org_request(org, "GET", format("%s/results?locator=null", path), NULL), 400,
                 "INVALID_QUERY_LOCATOR");
    assert_reply(org_request(org, "GET", format("/services/data/v61.0/%s/results", path), NULL),
                 409, "62.0");
    org_set(org, "--page-rows=2", NULL);
    assert_contains(bulk_part(org, path, "resultPages"),
                    format("\"resultUrl\":\"/services/data/v62.0/%s/results?locator=Mg\"", path));
    org_set(org, "--contrary", NULL);
    assert_contains(bulk_part(org, path, "resultPages"), "\"resultLink\":\"/jobs/query/");
}

static void a_running_job_can_only_be_aborted(void **state)
{
    (void)state;
    org_set(org, "--hold-jobs", "--query-limit=1", NULL);

    const char *path = format("jobs/query/%s", org_text(create_job("query", NAMES).json, "id"));
    assert_reply(org_request(org, "DELETE", path, NULL), 400, "API_ERROR");
    assert_reply(org_request(org, "GET", format("%s/results", path), NULL), 400, "INVALIDJOBSTATE");
    assert_reply(org_request(org, "PATCH", path, ABORT_JOB), 200, "Aborted");
    assert_reply(org_request(org, "DELETE", path, NULL), 204, "");
    assert_reply(create_job("query", NAMES), 400, "LIMIT_EXCEEDED");
}

static void rest_queries_count_and_page(void **state)
{
    (void)state;
    assert_reply(org_request(org, "GET", "query?q=SELECT+COUNT()+FROM+Account", NULL), 200,
                 quoted("{'totalSize':3,'done':true,'records':[]}"));
    assert_reply(org_request(org, "GET", "queryAll?q=SELECT+count()+FROM+Account", NULL), 200,
                 ":4,");
    org_set(org, "--page-rows=2", NULL);

    OrgReply first = org_request(
        org, "GET", "queryAll?q=SELECT+AnnualRevenue,SystemModstamp+FROM+Account", NULL);
    assert_contains(first.body, quoted("'AnnualRevenue':8.0E7,'SystemModstamp':'2030-01-01T08:00:"
                                       "00.000+0000'"));
    assert_contains(first.headers, "Date: Tue, 01 Jan 2030 09:0");
    assert_contains(org_text(first.json, "nextRecordsUrl"), "/query/01g");
    assert_reply(org_request(org, "GET", org_text(first.json, "nextRecordsUrl"), NULL), 200,
                 quoted("'totalSize':4,'done':true"));
    assert_reply(org_request(org, "GET", format("sobjects/Account/%s", acme), NULL), 200,
                 quoted("'Site':'HQ'"));
    assert_reply(org_request(org, "POST", "sobjects/Account", "{}"), 400, "REQUIRED_FIELD_MISSING");
}

static void a_rest_query_shows_a_parent_as_a_record_or_as_null(void **state)
{
    const char *body =
        org_request(org, "GET",
                    "query?q=SELECT+Name,Parent.Parent.Name,Parent.Site+FROM+Account+LIMIT+2", NULL)
            .body;

    (void)state;
    assert_contains(body, quoted("'Name':'Acme','Parent':null}"));
    assert_contains(body, quoted("'Parent':{'attributes':{'type':'Account','url':'"));
    assert_contains(body, quoted(format("/Account/%s'},'Parent':null,'Site':'HQ'}}", acme)));
}

static void the_recycle_bin_keeps_records_for_fifteen_days(void **state)
{
    static const char deleted[] =
        "sobjects/Account/deleted/?start=2030-01-01T08:00:00Z&end=2030-01-02T00:00:00Z";

    (void)state;
    assert_string_equal(rows_of("queryAll", NAMES "WHERE IsDeleted = true"), "Gone");
    assert_reply(org_request(org, "GET", deleted, NULL), 200, gone);
    org_set(org, "--advance-clock=3600", NULL);
    org_undelete(org, gone);
    assert_string_equal(rows_of("query", NAMES "WHERE SystemModstamp >= 2030-01-01T10:00:00Z"),
                        "Gone");
    assert_lacks(org_request(org, "GET", deleted, NULL).body, gone);

    bulk_load(org, "Account hardDelete", format("Id\n%s\n", gone));
    org_delete(org, acme);
    assert_string_equal(rows_of("queryAll", NAMES "WHERE IsDeleted = true"), "Acme");
    assert_reply(org_request(org, "GET", deleted, NULL), 200, gone);
    org_set(org, "--advance-clock=1300000", NULL);
    assert_int_equal(cJSON_GetArraySize(org_all_records(org, "Account")), 2);
    assert_reply(org_request(org, "GET", deleted, NULL), 400, "INVALID_REPLICATION_DATE");
}

static void a_formula_changes_without_a_stamp(void **state)
{
    static const char soql[] = "SELECT Account_Name__c, SystemModstamp FROM Widget__c";

    (void)state;
    org_insert(org, "Widget__c",
               format("{\"Account__c\":\"%s\",\"SystemModstamp\":\"2020-01-01T00:00:00Z\"}", acme));
    org_update(org, acme, quoted("{'Name':'Apex'}"));
    assert_string_equal(rows_of("query", soql), "Apex,2020-01-01T00:00:00.000Z");
    assert_string_equal(rows_of("query", "SELECT OldValue, NewValue FROM AccountHistory"),
                        "Acme,Apex");
    org_set(org, "--query-offsets", NULL);
    assert_string_equal(rows_of("query", soql), "Apex,2020-01-01T00:00:00.000+0000");
}

static void the_schema_changes_under_records(void **state)
{
    (void)state;
    org_define(org,
               quoted("{'name':'Account','fields':[{'name':'Vip__c','type':'boolean'},{'name':'"
                      "Half__c','type':'double','scale':1,'calculatedFormula':'(AnnualRevenue - 2) "
                      "/ 2'},{'name':'Loop__c','calculatedFormula':'Loop__c'}]}"));
    org_update(org, acme, quoted("{'Vip__c':true}"));
    assert_string_equal(rows_of("query", "SELECT Vip__c, Half__c, Loop__c FROM Account"),
                        "true,3.9999999E7,/false,3.5,/false,,");
    org_remove(org, "Account", "Site");
    assert_reply(create_job("query", "SELECT Site FROM Account"), 400, "No such column");
    org_define(org, quoted("{'name':'Account','fields':[{'name':'Site'}]}"));
    assert_string_equal(rows_of("query", NAMES "WHERE Site != null"), "");

    org_define(org, quoted("{'name':'Part__c','fields':[]}"));
    bulk_load(org, "Part__c insert", "Name\nBolt\n");
    assert_string_equal(rows_of("query", "SELECT Name, Owner.Name FROM Part__c"),
                        "Bolt,Local Admin");
    org_remove(org, "Part__c", NULL);
    assert_lacks(org_request(org, "GET", "sobjects", NULL).body, "Part__c");
    assert_reply(org_request(org, "POST", "/localorg/schema", quoted("{'name':'a b'}")), 400,
                 "letters, digits");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(results_come_in_pages, seed),
        cmocka_unit_test_setup(a_running_job_can_only_be_aborted, seed),
        cmocka_unit_test_setup(rest_queries_count_and_page, seed),
        cmocka_unit_test_setup(a_rest_query_shows_a_parent_as_a_record_or_as_null, seed),
        cmocka_unit_test_setup(the_recycle_bin_keeps_records_for_fifteen_days, seed),
        cmocka_unit_test_setup(a_formula_changes_without_a_stamp, seed),
        cmocka_unit_test_setup(the_schema_changes_under_records, seed),
    };

    org = org_start(NULL);

    int failures = RUN_CASES(cases, check_case) + cmocka_run_group_tests(tests, NULL, NULL);
    org_stop(org);
    return failures;
}

/* The stand-in beside replies recorded from real orgs, and under real files. */
#include "tests/support/org_bulk.h"
#include "tests/support/program.h"

/* The same members, in the same order and of the same types. */
static void assert_shaped_like(const cJSON *reply, const char *name)
{
    const cJSON *ours = reply->child, *real;

    cJSON_ArrayForEach (real, parse_json(recorded(name))) {
        assert_non_null(ours);
        assert_string_equal(ours->string, real->string);
        assert_int_equal(ours->type, real->type);
        ours = ours->next;
    }
    assert_null(ours);
}

static void a_recorded_load_is_answered_alike(void **state)
{
    const char *upload = recorded("ingest-partial-upload.csv");
    g_autoptr(Org) org = org_start(NULL);
    OrgReply created = org_request(org, "POST", "jobs/ingest",
                                   quoted("{'object':'Opportunity','operation':'upsert','"
                                          "externalIdFieldName':'external_id__c'}"));
    const char *path = format("jobs/ingest/%s", org_text(created.json, "id"));

    (void)state;
    assert_shaped_like(created.json, "ingest-create.json");
    assert_reply(
        org_request(org, "PUT", format("/%s", org_text(created.json, "contentUrl")), upload), 201,
        "");
    assert_shaped_like(org_request(org, "PATCH", path, CLOSE_JOB).json, "ingest-close.json");
    assert_shaped_like(bulk_await(org, path), "ingest-info-partial.json");
    assert_reply(org_request(org, "GET", path, NULL), 200,
                 quoted("'numberRecordsProcessed':8,'numberRecordsFailed':1"));
    assert_string_equal(bulk_part(org, path, "failedResults"),
                        format("%s\n", recorded("ingest-failed-results.csv")));
}

static void recorded_failures_and_queries_are_answered_alike(void **state)
{
    const cJSON *failure = parse_json(recorded("ingest-info-failed.json"));
    g_autoptr(Org) org = org_start(NULL);
    const cJSON *job = bulk_await(
        org, bulk_load(org, "Opportunity upsert Id", "StageName_invalid_field_on_purpose\nx\n"));

    (void)state;
    assert_shaped_like(job, "ingest-info-failed.json");
    assert_string_equal(org_text(job, "errorMessage"), org_text(failure, "errorMessage"));
    assert_shaped_like(org_request(org, "POST", "jobs/query",
                                   quoted("{'operation':'query','query':'SELECT Id FROM Account'}"))
                           .json,
                       "query-create.json");

    const cJSON *real = parse_json(recorded("error-unknown-object.json"))->child;
    const cJSON *ours =
        org_request(org, "GET", "query?q=SELECT+Id,Name,BillingCity,IsDeleted+FROM+Accout", NULL)
            .json->child;
    assert_string_equal(org_text(ours, "errorCode"), org_text(real, "errorCode"));
    assert_contains(org_text(ours, "message"), strstr(org_text(real, "message"), "ERROR at"));
}

static const cJSON *field_named(const cJSON *describe, const char *name)
{
    const cJSON *field;

    cJSON_ArrayForEach (field, cJSON_GetObjectItem(describe, "fields"))
        if (g_str_equal(org_text(field, "name"), name))
            return field;
    return NULL;
}

/* Gives the number of fields that both have. */
static int compare_describes(Org *org, const char *object, const char *const *members)
{
    const cJSON *real = parse_json(recorded(format("describe-%s.json", object))), *field;
    const cJSON *ours = org_request(org, "GET", format("sobjects/%s/describe", object), NULL).json;
    int shared = 0;

    assert_string_equal(org_text(ours, "keyPrefix"), org_text(real, "keyPrefix"));
    cJSON_ArrayForEach (field, cJSON_GetObjectItem(real, "fields")) {
        const cJSON *twin = field_named(ours, org_text(field, "name"));

        for (const char *const *member = members; twin && *member; member++)
            if (!cJSON_Compare(cJSON_GetObjectItem(field, *member),
                               cJSON_GetObjectItem(twin, *member), true))
                fail_msg("%s.%s differs in %s", object, org_text(field, "name"), *member);
        shared += twin != NULL;
    }
    return shared;
}

static void built_in_fields_agree_with_real_ones(void **state)
{
    const char *const *members = LIST("label", "type", "soapType", "nillable", "createable",
                                      "updateable", "idLookup", "referenceTo", "relationshipName");

    (void)state;
    shared_path("recorded");

    g_autoptr(Org) org = org_start(NULL);
    for (const char *const *object = LIST("account", "contact", "lead", "opportunity"); *object;
         object++)
        assert_true(compare_describes(org, *object, members) >= 18);
}

static void real_describes_become_the_schema(void **state)
{
    g_autoptr(Org) org = org_start(format("--schema=%s", shared_path("recorded")), NULL);
    const cJSON *fields =
        cJSON_GetObjectItem(parse_json(recorded("describe-event.json")), "fields");

    (void)state;
    assert_int_equal(compare_describes(org, "event",
                                       LIST("type", "length", "digits", "nillable", "updateable",
                                            "referenceTo", "groupable")),
                     cJSON_GetArraySize(fields));
    bulk_load(org, "Account insert", "Name,ns__Description__c\nA,managed\n");
    bulk_load(org, "Contact insert", "FirstName,LastName\nAda,King\nNo surname,\n");
    assert_string_equal(org_text(org_find(org, "Account", "Name", "A"), "ns__Description__c"),
                        "managed");
    assert_int_equal(org_record_count(org, "Contact"), 1);
    org_find(org, "Contact", "Name", "Ada King");
}

static void a_real_file_is_stored_unchanged(void **state)
{
    const char *folder = shared_path("csv/apex-recipes");
    g_autoptr(GString) csv = g_string_new(read_file(folder, "Accounts.csv"));
    const Table *table = read_table(folder, "Accounts.csv");
    g_autoptr(Org) org = org_start(NULL);

    (void)state;
    g_string_replace(csv, "\r\n", "\n", 0);
    bulk_load(org, "Account insert", csv->str);

    const cJSON *records = org_records(org, "Account");
    assert_int_equal(cJSON_GetArraySize(records), 50);
    for (size_t row = 0; row < table->count; row++)
        for (const char *const *column = LIST("name", "website", "industry", "shippingpostalcode");
             *column; column++)
            assert_string_equal(org_text(cJSON_GetArrayItem(records, row), *column),
                                table_cell(table, row, *column));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recorded_load_is_answered_alike),
        cmocka_unit_test(recorded_failures_and_queries_are_answered_alike),
        cmocka_unit_test(built_in_fields_agree_with_real_ones),
        cmocka_unit_test(real_describes_become_the_schema),
        cmocka_unit_test(a_real_file_is_stored_unchanged),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

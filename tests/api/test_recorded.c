/* Replies that real orgs gave. */
#include "api/describe.h"
#include "api/job.h"
#include "api/refusal.h"
#include "tests/support/program.h"

typedef struct {
    const char *name;
    size_t field_count;
    const char *required;
} DescribeCase;

static DescribeCase describes[] = {
    {"describe-account.json", 68, " Name"},
    {"describe-contact.json", 59, " LastName"},
    {"describe-opportunity.json", 40, " Name StageName CloseDate"},
    {"describe-lead.json", 54, " LastName Company"},
    {"describe-event.json", 48, ""},
};

static void check_describe(void **state)
{
    const DescribeCase *c = *state;
    g_autoptr(SfObjectInfo) object = sf_object_info_parse(parse_json(recorded(c->name)), NULL);
    const char *required = "";

    assert_int_equal(object->field_count, c->field_count);
    for (size_t i = 0; i < object->field_count; i++) {
        assert_int_not_equal(object->fields[i].type, SF_FIELD_OTHER);
        if (sf_field_is_required(&object->fields[i]))
            required = format("%s %s", required, object->fields[i].name);
    }
    assert_string_equal(required, c->required);
}

static void fields_are_found_in_any_case(G_GNUC_UNUSED void **state)
{
    g_autoptr(SfObjectInfo) lead =
        sf_object_info_parse(parse_json(recorded("describe-lead.json")), NULL);
    const SfFieldInfo *owner = sf_object_relationship(lead, "OWNER");
    g_autofree char *near = sf_object_suggest_field(lead, "Compny");

    assert_ptr_equal(owner, sf_object_field(lead, "ownerid"));
    assert_true(owner->polymorphic);
    assert_true(g_strv_contains((const char *const *)owner->reference_to, "Group"));
    assert_int_equal(sf_object_field(lead, "Address")->type, SF_FIELD_COMPOUND);
    assert_int_equal(sf_object_field(lead, "LastName")->length, 80);
    assert_string_equal(sf_object_field(lead, "Rating")->picklist_values[0], "Hot");
    assert_null(sf_object_field(lead, "Compny"));
    assert_contains(near, "\"Company\"");
}

static void jobs_are_read(G_GNUC_UNUSED void **state)
{
    g_auto(SfJobInfo) info = {0};

    assert_true(sf_job_info_parse(parse_json(recorded("ingest-info-failed.json")), &info, NULL));
    assert_int_equal(info.state, SF_JOB_FAILED);
    assert_contains(info.error_message, "Field name not found");
    assert_true(sf_job_info_parse(parse_json(recorded("ingest-info-partial.json")), &info, NULL));
    assert_int_equal(info.state, SF_JOB_COMPLETE);
    assert_int_equal(info.processed, 8);
    assert_int_equal(info.failed, 1);
    assert_null(info.error_message);
    assert_true(sf_job_info_parse(parse_json(recorded("ingest-create.json")), &info, NULL));
    assert_int_equal(info.state, SF_JOB_OPEN);
}

static void an_unknown_object_in_a_query_is_a_setting(G_GNUC_UNUSED void **state)
{
    const char *body = recorded("error-unknown-object.json");
    g_auto(SfReply) reply = {.status = 400, .body = g_string_new(body)};
    g_autoptr(GError) error = NULL;

    assert_false(sf_refusal_explain(&reply, &error));
    assert_int_equal(error->code, SF_ERROR_SETTINGS);
    assert_contains(error->message, "sObject type 'Accout' is not supported");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_are_found_in_any_case),
        cmocka_unit_test(jobs_are_read),
        cmocka_unit_test(an_unknown_object_in_a_query_is_a_setting),
    };

    return RUN_CASES(describes, check_describe) + cmocka_run_group_tests(tests, NULL, NULL);
}

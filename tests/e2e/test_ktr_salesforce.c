/* PDI's Salesforce steps, against the stand-in. */
#include "tests/support/ktr.h"
#include "tests/support/org.h"
#include "tests/support/program.h"

// clang-format off
#define SEND(kind, object, more) STEP("send", kind, more TAG(targeturl, "https://login.invalid/") \
    TAG(username, "${WHO}") TAG(password, "${PASSWORD}") TAG(module, object) TAG(batchSize, "10"))
#define MAP(field_name, column) TAG(field, TAG(name, field_name) TAG(field, column) TAG(useExternalId, "N"))
#define MAP_BY_KEY(spec, column) TAG(field, TAG(name, spec) TAG(field, column) TAG(useExternalId, "Y"))
#define LOAD(rows, send) KTR(HOPS(HOP("in", "send")) rows send)
#define ONE_ACCOUNT LOAD(GRID("in", TEXT_FIELD("n"), LINE(ITEM("Acme"))), \
    SEND("SalesforceInsert", "Account", FIELDS(MAP("Name", "n"))))
#define READ(more) KTR(HOPS(HOP("in", "out")) HEADED_OUTPUT("out") STEP("in", "SalesforceInput", more \
    FIELDS(FIELD("Who", "String", TAG(field, "LastName")) FIELD("Score", "Number", TAG(field, "Score__c")) \
           FIELD("Born", "Date", TAG(field, "Birthdate") TAG(format, "yyyy-MM-dd")) \
           FIELD("Bounced", "Date", TAG(field, "EmailBouncedDate") TAG(format, "yyyy-MM-dd'T'HH:mm:ss'.000'XXX")) \
           FIELD("Quiet", "Boolean", TAG(field, "DoNotCall")) FIELD("Firm", "String", TAG(field, "Account.Name")))))

static const char insert_job[] = KTR(
    HOPS(HOP("in", "zone") HOP("zone", "send") HOP("send", "out") HOP("send", "bad"))
    GRID("in", TEXT_FIELD("who") FIELD("score", "Number", TAG(format, "#.#")) TEXT_FIELD("at"),
         LINE(ITEM("Ash") ITEM("1.25") ITEM("2024-07-01 09:30:15.250")) LINE(ITEM("") ITEM("2")))
    STEP("zone", "SelectValues", FIELDS(TAG(meta, TAG(name, "at") TAG(type, "Date")
         TAG(conversion_mask, "yyyy-MM-dd HH:mm:ss.SSS") TAG(date_format_timezone, "Asia/Tokyo"))))
    SEND("SalesforceInsert", "Contact", TAG(salesforceIDFieldName, "who")
         FIELDS(MAP("LastName", "who") MAP("Score__c", "score") MAP("EmailBouncedDate", "at")))
    HEADED_OUTPUT("out") HEADED_OUTPUT("bad")
    ERROR_HANDLING("send", "bad", TAG(nr_valuename, "n") TAG(descriptions_valuename, "why") TAG(codes_valuename, "code")));

static const char update_job[] = LOAD(
    GRID("in", TEXT_FIELD("id") TEXT_FIELD("title") TEXT_FIELD("phone"), LINE(ITEM("%s") ITEM("Boss"))),
    SEND("SalesforceUpdate", "Contact", FIELDS(MAP("Title", "title") MAP("Id", "id") MAP("Phone", "phone"))));

static const char upsert_job[] = LOAD(
    GRID("in", TEXT_FIELD("key") TEXT_FIELD("who") TEXT_FIELD("title") TEXT_FIELD("firm"),
         LINE(ITEM("C1") ITEM("Ash")) LINE(ITEM("C2") ITEM("Bay") ITEM("New") ITEM("A1"))),
    SEND("SalesforceUpsert", "Contact", TAG(upsertfield, "External_Id__c")
         FIELDS(MAP("External_Id__c", "key") MAP("LastName", "who") MAP("Title", "title")
                MAP_BY_KEY("Account:External_Id__c/Account", "firm"))));

static const char delete_job[] = KTR(HOPS(HOP("in", "send") HOP("send", "out")) HEADED_OUTPUT("out")
    STEP("in", "SalesforceInput", TAG(module, "Contact") TAG(condition, "LastName = 'Ash'")
         FIELDS(FIELD("Record", "String", TAG(field, "Id")) FIELD("Who", "String", TAG(field, "LastName"))))
    SEND("SalesforceDelete", "Contact", TAG(DeleteField, "Record")));

static const char inject_job[] = KTR(STEP("it", "MetaInject", TAG(filename, "read.ktr") TAG(mappings, TAG(mapping,
    TAG(target_step_name, "in") TAG(target_attribute_key, "SALESFORCE_PASSWORD") TAG(source_field, "${PASSWORD}")))));
// clang-format on

static Org *org;

static Outcome run_as(const char *command, const char *ktr, const char *user, const char *password,
                      const char *const *more_env)
{
    const char *folder = scratch_folder();

    return RUN(.args = LIST(command, write_file(folder, "job.ktr", ktr),
                            format("-param:WHO=%s", user), format("-param:PASSWORD=%s", password)),
               .folder = folder, .env = org_environment(org, ORG_CLIENT_CREDENTIALS),
               .more_env = more_env);
}

static const char *run_job(const char *ktr)
{
    Outcome run = run_as("run", ktr, org_variable(org, "SF_USERNAME"), "unused", NULL);

    assert_status(run, 0);
    return run.folder;
}

static const char *add_contact(void)
{
    const char *account =
        org_insert(org, "Account", "{\"Name\":\"Acme\",\"External_Id__c\":\"A1\"}");

    return org_insert(org, "Contact",
                      format("{\"LastName\":\"Ash\",\"External_Id__c\":\"C1\",\"Title\":\"Old\","
                             "\"Phone\":\"1\",\"Score__c\":\"2.5\",\"Birthdate\":\"1990-01-31\","
                             "\"EmailBouncedDate\":\"2024-07-01T09:30:15Z\",\"AccountId\":\"%s\"}",
                             account));
}

static const char *contact(const char *surname, const char *field)
{
    return org_text(org_find(org, "Contact", "LastName", surname), field);
}

static void an_insert_keeps_pdis_values_columns_and_error_hop(void **state G_GNUC_UNUSED)
{
    const char *folder = run_job(insert_job);
    const Table *bad = parse_table(read_file(folder, "bad.txt"), '|');

    assert_string_equal(contact("Ash", "Score__c"), "1.25");
    assert_string_equal(contact("Ash", "EmailBouncedDate"), "2024-07-01T09:30:15.000Z");
    assert_string_equal(
        read_file(folder, "out.txt"),
        format("who|score|at|who_1\nAsh|1.2|2024-07-01 09:30:15.250|%s\n", contact("Ash", "Id")));
    assert_contains(read_file(folder, "bad.txt"),
                    "who|score|at|n|why|code\n|2||1|REQUIRED_FIELD_MISSING");
    assert_string_equal(table_column(bad, "code"), "SalesforceInsert001");
}

static void an_update_clears_nulls(void **state G_GNUC_UNUSED)
{
    g_autoptr(GString) ktr = g_string_new(update_job);

    g_string_replace(ktr, "%s", add_contact(), 1);
    run_job(ktr->str);
    assert_string_equal(contact("Ash", "Title"), "Boss");
    assert_null(contact("Ash", "Phone"));
}

static void an_upsert_clears_nulls_and_follows_external_ids(void **state G_GNUC_UNUSED)
{
    add_contact();
    run_job(upsert_job);
    assert_int_equal(org_record_count(org, "Contact"), 2);
    assert_null(contact("Ash", "Title"));
    assert_null(contact("Ash", "AccountId"));
    assert_string_equal(contact("Bay", "AccountId"),
                        org_text(org_find(org, "Account", "Name", "Acme"), "Id"));
}

static void a_query_feeds_a_delete(void **state G_GNUC_UNUSED)
{
    const char *id = add_contact();

    org_insert(org, "Contact", "{\"LastName\":\"Bay\"}");
    assert_string_equal(read_file(run_job(delete_job), "out.txt"),
                        format("Record|Who\n%s|Ash\n", id));
    assert_int_equal(org_record_count(org, "Contact"), 1);
}

static void input_has_pdis_names_types_and_limit(void **state G_GNUC_UNUSED)
{
    const char *const jobs[] = {
        READ(TAG(module, "Contact") TAG(limit, "1")),
        READ(TAG(specifyQuery, "Y") TAG(limit, "1")
                 TAG(query, "SELECT Account.Name, LastName, Score__c, "
                            "Birthdate,\nEmailBouncedDate, DoNotCall FROM Contact")),
    };

    add_contact();
    org_insert(org, "Contact", "{\"LastName\":\"Bay\"}");
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++)
        assert_string_equal(read_file(run_job(jobs[i]), "out.txt"),
                            "Who|Score|Born|Bounced|Quiet|Firm\n"
                            "Ash|2.5|1990-01-31|2024-07-01T09:30:15.000Z|N|Acme\n");
}

static void another_user_is_refused(void **state G_GNUC_UNUSED)
{
    Outcome run = run_as("run", ONE_ACCOUNT, "me@example.com.sandbox", "unused", NULL);

    assert_status(run, 2);
    assert_contains(run.err, "me@example.com.sandbox");
    assert_int_equal(cJSON_GetArraySize(org_jobs(org)), 0);
}

/* With a seed of 0, the stored form is the password's bytes in hexadecimal. */
static const char *encrypted(const char *password)
{
    const char *stored = "Encrypted ";

    for (; *password; password++)
        stored = format("%s%02x", stored, *password);
    return stored;
}

static void
the_files_password_serves_an_app_that_needs_one_and_stays_secret(void **state G_GNUC_UNUSED)
{
    const char *user = org_variable(org, "SF_USERNAME");
    const char *password =
        format("%s%s", org_variable(org, "SF_PASSWORD"), org_variable(org, "SF_SECURITY_TOKEN"));
    const char *home = scratch_folder();
    const char *const *env = LIST(format("KETTLE_HOME=%s", home), format("SF_USERNAME=%s", user));

    write_file(home, ".kettle/kettle.properties", "KETTLE_TWO_WAY_PASSWORD_ENCODER_SEED=0");
    Outcome run = run_as("run", ONE_ACCOUNT, user, encrypted(password), env);
    assert_status(run, 0);
    assert_int_equal(org_record_count(org, "Account"), 1);
    assert_status(
        RUN(.program = "grep", .args = LIST("-rF", "-e", password, "-e", "Encrypted", run.folder)),
        1);

    Outcome converted = run_as("convert", ONE_ACCOUNT, user, encrypted(password), env);
    assert_contains(converted.out, "salesforce_bulk");
    assert_lacks(converted.out, password);
    assert_lacks(converted.out, "Encrypted");
}

static void an_emitted_job_runs_without_the_files_password(void **state G_GNUC_UNUSED)
{
    const char *folder = scratch_folder();
    const char *template = write_file(folder, "job.ktr", ONE_ACCOUNT);

    assert_status(
        RUN(.args = LIST("inject", template, "--metadata", write_file(folder, "m.json", "[{}]"),
                         "--emit", "made", "-p", format("WHO=%s", org_variable(org, "SF_USERNAME")),
                         "-p", "PASSWORD=hush"),
            .folder = folder),
        0);
    assert_lacks(read_file(folder, "made/entry-001.json"), "hush");
    assert_status(RUN(.args = LIST("run", "made/entry-001.json"), .folder = folder,
                      .env = org_environment(org, ORG_CLIENT_CREDENTIALS)),
                  0);
    assert_int_equal(org_record_count(org, "Account"), 1);
}

static void a_password_to_be_injected_is_not_printed(void **state G_GNUC_UNUSED)
{
    Outcome converted = run_as("convert", inject_job, "", "hush", NULL);

    assert_contains(converted.out, "metadata_injection");
    assert_lacks(converted.out, "hush");
}

static int reset(void **state G_GNUC_UNUSED)
{
    org_reset(org);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(an_insert_keeps_pdis_values_columns_and_error_hop, reset),
        cmocka_unit_test_setup(an_update_clears_nulls, reset),
        cmocka_unit_test_setup(an_upsert_clears_nulls_and_follows_external_ids, reset),
        cmocka_unit_test_setup(a_query_feeds_a_delete, reset),
        cmocka_unit_test_setup(input_has_pdis_names_types_and_limit, reset),
        cmocka_unit_test_setup(an_emitted_job_runs_without_the_files_password, reset),
        cmocka_unit_test(a_password_to_be_injected_is_not_printed),
        cmocka_unit_test_setup(another_user_is_refused, reset),
        cmocka_unit_test_setup(the_files_password_serves_an_app_that_needs_one_and_stays_secret,
                               reset),
    };

    org = org_start(NULL);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    org_stop(org);
    return failures;
}

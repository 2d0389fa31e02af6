/* Faults of single requests, and the program's command line. */
#include "tests/support/org_bulk.h"
#include "tests/support/program.h"

static Org *org;

typedef struct {
    const char *name, *fault;
    int status;
    bool applied;
    const char *head; /* a part of the reply's headers */
} Case;

static const Case cases[] = {
    {"an error before the effect", "503", 503, false, "application/json"},
    {"an error after the effect", "500,after", 500, true, ""},
    {"too many requests", "429,retry-after=7", 429, false, "Retry-After: 7"},
    {"a proxy's page", "html,after", 502, true, "text/html"},
    {"a drop before the effect", "drop", 0, false, ""},
    {"a drop after the effect", "drop,after", 0, true, ""},
    {"half a reply", "truncate", 0, true, "200 OK"},
    {"a stall that ends", "stall,ms=10", 200, true, ""},
    {"a redirect", "redirect,to=/elsewhere", 307, false, "Location: /elsewhere"},
    {"a fault of another method", "503,on=PUT", 200, true, ""},
    {"a fault of another path", "503,on=PATCH /query", 200, true, ""},
    {"a fault of a later request", "503,nth=2", 200, true, ""},
};

static const char *open_job_under(const char *fault)
{
    org_reset(org);

    const char *path = bulk_open(org, "Account insert", "Name\nA\n");
    org_set(org, format("--fault=%s", fault), NULL);
    return path;
}

static void check_case(void **state)
{
    const Case *c = *state;
    OrgReply reply = org_request(org, "PATCH", open_job_under(c->fault), CLOSE_JOB);

    assert_int_equal(reply.status, c->status);
    assert_contains(reply.headers, c->head);
    assert_int_equal(org_record_count(org, "Account"), c->applied);
    assert_int_equal(org_request_count(org, NULL), 3);
}

static void a_fault_lasts_as_long_as_asked(void **state)
{
    static const int statuses[] = {200, 503, 503, 200, 500, 500};
    const char *path = open_job_under("503,on=GET /jobs,nth=2,times=2");

    (void)state;
    org_set(org, "--fault=500,nth=5,times=all", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++) {
        assert_int_equal(org_request(org, "GET", path, NULL).status, statuses[i]);
        assert_int_equal(
            cJSON_GetObjectItem(cJSON_GetArrayItem(org_requests(org), i + 2), "status")->valueint,
            statuses[i]);
    }
    org_set(org, "--fault=none", NULL);
    assert_string_equal(bulk_state(org, path), "Open");
}

static void a_late_close_lands_after_the_next_request(void **state)
{
    const char *path = open_job_under("late");

    (void)state;
    assert_int_equal(org_request(org, "PATCH", path, CLOSE_JOB).status, 0);
    assert_string_equal(bulk_state(org, path), "Open");
    assert_string_equal(bulk_state(org, path), "JobComplete");

    path = open_job_under("late,ms=10");
    assert_int_equal(org_request(org, "PATCH", path, CLOSE_JOB).status, 0);
    assert_string_equal(org_text(bulk_await(org, path), "state"), "JobComplete");
}

static void a_held_request_outlives_its_client(void **state)
{
    const char *path = open_job_under("none");

    (void)state;
    for (int discard = 1; discard >= 0; discard--) {
        org_set(org, "--fault=hold", NULL);
        assert_false(org_wait_held(org, 0));

        const char *request = format("PATCH /services/data/v62.0/%s HTTP/1.0\r\nAuthorization: "
                                     "Bearer %s\r\nContent-Length: %zu\r\n\r\n" CLOSE_JOB,
                                     path, org_variable(org, "SF_ACCESS_TOKEN"), strlen(CLOSE_JOB));
        Program *client = program_start((Launch){
            .program = "bash",
            .args = LIST("-c", "exec 3<>/dev/tcp/127.0.0.1/$0; printf %s \"$1\" >&3; exec cat <&3",
                         strrchr(org_url(org), ':') + 1, request)});
        assert_true(org_wait_held(org, 60000));
        program_signal(client, SIGKILL);
        program_wait(client);
        assert_int_equal(org_record_count(org, "Account"), 0);
        org_release(org, discard);
        assert_int_equal(org_record_count(org, "Account"), !discard);
    }
}

static void the_allowance_returns_the_next_day(void **state)
{
    (void)state;
    org_reset(org);
    org_set(org, "--api-limit=1", NULL);
    assert_contains(org_request(org, "GET", "limits", NULL).headers,
                    "Sforce-Limit-Info: api-usage=1/1");
    assert_reply(org_request(org, "GET", "limits", NULL), 403, "TotalRequests Limit exceeded.");
    org_set(org, "--advance-clock=86401", NULL);
    assert_reply(org_request(org, "GET", "limits", NULL), 200, "DailyBulkApiBatches");
}

static void unknown_paths_and_versions(void **state)
{
    (void)state;
    org_reset(org);
    assert_reply(org_request(org, "GET", "nothing/%FF", NULL), 404, "NOT_FOUND");
    assert_reply(org_request(org, "DELETE", "limits", NULL), 405, "METHOD_NOT_ALLOWED");
    assert_reply(org_request(org, "GET", "/services/data/v30.0/limits", NULL), 410, "GONE");
    assert_reply(org_request(org, "GET", "/services/data/v99.0/limits", NULL), 404, "NOT_FOUND");
    assert_reply(org_request(org, "POST", "/localorg/flags", "--port=1"), 400,
                 "only be given at the start");
}

static void a_shell_can_start_and_stop_it(void **state)
{
    Outcome outcome =
        RUN(.program = "sh",
            .args = LIST(
                "-c",
                "eval \"$(\"$0\" --flow token &)\"; echo $SF_ORG_INSTANCE_URL; kill $LOCALORG_PID",
                built_path("sfbulk-localorg")));

    (void)state;
    assert_status(outcome, 0);
    assert_contains(outcome.out, "http://127.0.0.1:");
}

static void the_manual_names_every_flag(void **state)
{
    Outcome help = RUN(.program = built_path("sfbulk-localorg"), .args = LIST("--help"));
    g_auto(GStrv) entries = g_strsplit(help.out, "\n  --", 0);
    const char *manual = read_file("docs", "stand-in.md");

    (void)state;
    assert_true(g_strv_length(entries) > 1);
    for (char **entry = entries + 1; *entry; entry++)
        assert_contains(manual, format("`--%.*s", (int)strcspn(*entry, "=["), *entry));
}

typedef struct {
    const char *name, *flag, *message;
} BadFlag;

static const BadFlag bad_flags[] = {
    {"an unknown flag", "--colour", "--colour is no flag"},
    {"a port out of range", "--port=70000", "0 to 65535"},
    {"a missing value", "--port", "--port needs N"},
    {"an unknown fault", "--fault=explode", "a fault starts with"},
    {"an unknown detail of a fault", "--fault=503,nth=0", "\"nth=0\" is none of"},
    {"an unknown flow", "--flow=magic", "the flows are"},
    {"a folder without describes", "--schema=.", "holds no describe reply"},
    {"half of TLS", "--tls-cert=a.pem", "--tls-key"},
    {"a missing key", "--jwt-key=a.pem", "no PEM certificate"},
};

static void check_bad_flag(void **state)
{
    const BadFlag *c = *state;
    Outcome outcome = RUN(.program = built_path("sfbulk-localorg"), .args = LIST(c->flag));

    assert_status(outcome, 2);
    assert_contains(outcome.err, c->message);
    assert_string_equal(outcome.out, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fault_lasts_as_long_as_asked),
        cmocka_unit_test(a_late_close_lands_after_the_next_request),
        cmocka_unit_test(a_held_request_outlives_its_client),
        cmocka_unit_test(the_allowance_returns_the_next_day),
        cmocka_unit_test(unknown_paths_and_versions),
        cmocka_unit_test(a_shell_can_start_and_stop_it),
        cmocka_unit_test(the_manual_names_every_flag),
    };

    org = org_start(NULL);

    int failures = RUN_CASES(cases, check_case) + RUN_CASES(bad_flags, check_bad_flag) +
                   cmocka_run_group_tests(tests, NULL, NULL);
    org_stop(org);
    return failures;
}

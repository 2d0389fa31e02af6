/* Every way to sign in, with the real programs. */
#include <signal.h>
#include <sys/stat.h>

#include "tests/support/certificates.h"
#include "tests/support/secrets.h"

#define ROWS "Name\nAcme\nGlobex\n"
#define LOAD "insert", "-s", "Account", "-f", "-", "--out", "run", "--keep-buffers"
#define TOKEN_REQUESTS "POST /oauth2/token"

static Org *org;
static const char *home;

static const char *const *start_afresh(void)
{
    static const char *variables[4];

    org_reset(org);
    home = scratch_folder();
    variables[0] = format("SFBULK_HOME=%s", home);
    variables[1] = "SFBULK_RETRY_DELAY_MS=1";
    variables[2] = "SF_LOG_LEVEL=trace";
    return variables;
}

typedef struct {
    const char *name;
    OrgFlow flow;
} FlowCase;

static FlowCase flows[] = {
    {"access token", ORG_ACCESS_TOKEN}, {"client credentials", ORG_CLIENT_CREDENTIALS},
    {"password", ORG_PASSWORD},         {"refresh token", ORG_REFRESH_TOKEN},
    {"auth URL", ORG_AUTH_URL},         {"JWT", ORG_JWT},
};

static void check_flow(void **state)
{
    OrgFlow flow = ((const FlowCase *)*state)->flow;
    const char *const *common = start_afresh();
    const char *key = flow == ORG_JWT ? certificate_file("jwt.key") : "";
    const char *const *more =
        LIST(common[0], common[1], common[2], format("SF_JWT_KEY_FILE=%s", key));
    const char *const *env = org_environment(org, flow);

    Outcome test = RUN(.args = LIST("test-connection"), .env = env, .more_env = more);
    assert_status(test, 0);
    assert_contains(test.out, org_variable(org, "SF_ORG_ID"));
    assert_contains(test.out, org_variable(org, "SF_USERNAME"));

    org_set(org, "--rotate-refresh-tokens", "--fault=503,on=POST /jobs", NULL);
    if (flow != ORG_ACCESS_TOKEN)
        org_set(org, "--token-requests=2", NULL);
    Outcome load = RUN(.args = LIST(LOAD), .env = env, .more_env = more, .input = ROWS);
    assert_status(load, 0);
    assert_int_equal(org_record_count(org, "Account"), 2);
    assert_contains(load.err, "debug: PUT");
    assert_true(flow == ORG_ACCESS_TOKEN || org_request_count(org, TOKEN_REQUESTS) > 2);

    org_expire_tokens(org);
    org_set(org, "--refuse-sign-in=inactive user", NULL);
    Outcome refused = RUN(.args = LIST(LOAD), .env = env, .more_env = more, .input = ROWS);
    assert_status(refused, 2);
    assert_contains(refused.err, flow == ORG_ACCESS_TOKEN ? "SF_ACCESS_TOKEN" : "administrator");

    assert_no_secrets(org, test, NULL);
    assert_no_secrets(org, load, NULL);
    assert_no_secrets(org, refused, NULL);
}

static const char *first_match(const char *pattern, const char *text)
{
    g_auto(GStrv) parts = g_regex_split_simple(pattern, text, 0, 0);

    assert_true(g_strv_length(parts) > 1);
    return format("%s", parts[1]);
}

static void the_fallback_password_may_come_from_the_environment(G_GNUC_UNUSED void **state)
{
    const char *const *common = start_afresh();
    const char *user = org_variable(org, "SF_USERNAME");

    Outcome test =
        RUN(.args = LIST("test-connection", "--expect-user", user),
            .env = org_environment(org, ORG_PASSWORD),
            .more_env = LIST(common[2], "SF_PASSWORD=",
                             format("SF_FALLBACK_PASSWORD=%s", org_variable(org, "SF_PASSWORD"))));
    assert_status(test, 0);
    assert_contains(test.out, user);
    assert_no_secrets(org, test, NULL);
}

/* Plays a browser's last hop. */
static const char *visit(const char *url)
{
    const char *port = first_match("localhost:(\\d+)", url), *path = first_match(":\\d+(/.*)", url);
    const char *script = "exec 3<>/dev/tcp/127.0.0.1/$0 && "
                         "printf 'GET %s HTTP/1.1\\r\\n\\r\\n' \"$1\" >&3 && cat <&3";
    Outcome visited = RUN(.program = "bash", .args = LIST("-c", script, port, path));

    assert_status(visited, 0);
    return visited.out;
}

static Program *start_login(const char *const *more, const char *flag, const char **link)
{
    Program *login = program_start((Launch){
        .args = LIST("login", "--alias", "my.org", "--callback-port", "0", "--no-browser", flag),
        .env = org_environment(org, ORG_CLIENT_CREDENTIALS),
        .more_env = more});

    *link = first_match("(http\\S+authorize\\S+)", program_await(login, "Waiting for"));
    return login;
}

static Outcome log_in(const char *const *more, const char *flag)
{
    const char *link;
    Program *login = start_login(more, flag, &link);
    OrgReply approved = org_request(org, "GET", strstr(link, "/services"), NULL);
    const char *callback = first_match("(?i)location: (\\S+)", approved.headers);

    assert_contains(visit(format("%s?code=forged&state=x", first_match("^([^?]+)", callback))),
                    "400 Bad Request");
    assert_contains(visit(callback), "200 OK");
    return program_wait(login);
}

static void a_login_is_stored_privately_and_wins_over_the_environment(G_GNUC_UNUSED void **state)
{
    const char *const *more = start_afresh();
    Outcome login = log_in(more, NULL);
    struct stat status;

    assert_status(login, 0);
    assert_int_equal(stat(format("%s/logins/my.org.json", home), &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);

    org_expire_tokens(org);
    Outcome load =
        RUN(.args = LIST(LOAD, "-o", "my.org"), .input = ROWS, .more_env = more,
            .env = LIST(format("SF_ORG_INSTANCE_URL=%s", org_url(org)), "SF_ACCESS_TOKEN=wrong"));
    assert_status(load, 0);
    assert_int_equal(org_record_count(org, "Account"), 2);
    assert_no_secrets(org, login, NULL);
    assert_no_secrets(org, load, NULL);

    Outcome unknown = RUN(.args = LIST("test-connection", "-o", "other"), .env = more);
    assert_status(unknown, 2);
    assert_contains(unknown.err, "has my.org");
}

static void the_clis_target_org_variable_is_the_last_resort(G_GNUC_UNUSED void **state)
{
    const char *const *more = start_afresh();
    const char *const *args = LIST("test-connection");

    assert_status(log_in(more, NULL), 0);
    assert_status(RUN(.args = args, .more_env = more, .env = LIST("SF_TARGET_ORG=my.org")), 0);
    assert_contains(RUN(.args = args, .more_env = more, .env = LIST("SF_TARGET_ORG=other")).err,
                    "no credentials");
    assert_contains(RUN(.args = args, .more_env = more,
                        .env = LIST("SF_TARGET_ORG=my.org", "SF_ACCESS_TOKEN=wrong",
                                    format("SF_ORG_INSTANCE_URL=%s", org_url(org))))
                        .err,
                    "INVALID_SESSION_ID");
}

static void a_login_that_is_declined_or_to_another_org_is_not_stored(G_GNUC_UNUSED void **state)
{
    const char *const *more = start_afresh();
    const char *link;
    Program *login = start_login(more, NULL, &link);
    g_autofree char *callback =
        g_uri_unescape_string(first_match("redirect_uri=([^&]+)", link), NULL);

    visit(format("%s?error=access_denied&%s", callback, first_match("(state=[^&]+)", link)));
    Outcome declined = program_wait(login);
    assert_status(declined, 2);
    assert_contains(declined.err, "declined");
    assert_status(log_in(more, "--expect-org=00D000000000009"), 2);
    assert_false(g_file_test(format("%s/logins/my.org.json", home), G_FILE_TEST_EXISTS));
}

static void a_newer_or_damaged_login_is_refused(G_GNUC_UNUSED void **state)
{
    const char *const *more = start_afresh();

    write_file(home, "logins/newer.json", "{\"format\": 2}");
    write_file(home, "logins/cut.json", "{\"format\": 1, \"refresh_token\": \"hush");
    Outcome newer = RUN(.args = LIST("test-connection", "-o", "newer"), .env = more);
    Outcome cut = RUN(.args = LIST("test-connection", "-o", "cut"), .env = more);
    assert_status(newer, 2);
    assert_contains(newer.err, "newer sfbulk");
    assert_status(cut, 2);
    assert_contains(cut.err, "sign in again");
    assert_lacks(cut.err, "hush");
}

static FlowCase rotations[] = {
    {"rotation of SF_REFRESH_TOKEN", ORG_REFRESH_TOKEN},
    {"rotation of SF_AUTH_URL", ORG_AUTH_URL},
    {"rotation of a stored login", ORG_CLIENT_CREDENTIALS},
};

/* The stand-in revokes the whole family if any token is presented twice. */
static void check_rotation(void **state)
{
    OrgFlow flow = ((const FlowCase *)*state)->flow;
    bool stored = flow == ORG_CLIENT_CREDENTIALS;
    Launch launch = {.args = LIST("describe", "Account", stored ? "--target-org=my.org" : NULL),
                     .more_env = start_afresh()};
    Program *rivals[4];

    launch.env = org_environment(org, flow);
    if (stored)
        assert_status(log_in(launch.more_env, NULL), 0);
    org_set(org, "--rotate-refresh-tokens", "--token-requests=1", "--fault=hold,on=/describe",
            NULL);
    Program *victim = program_start(launch);
    assert_true(org_wait_held(org, 60000));
    program_signal(victim, SIGKILL);
    program_wait(victim);
    org_release(org, true);

    org_set(org, "--token-requests=0", NULL);
    org_expire_tokens(org);
    int before = org_request_count(org, TOKEN_REQUESTS);
    for (size_t i = 0; i < G_N_ELEMENTS(rivals); i++)
        rivals[i] = program_start(launch);
    for (size_t i = 0; i < G_N_ELEMENTS(rivals); i++)
        assert_status(program_wait(rivals[i]), 0);
    org_expire_tokens(org);
    assert_status(program_wait(program_start(launch)), 0);
    assert_true(org_request_count(org, TOKEN_REQUESTS) >= before + 2);
}

static void a_signal_waits_for_a_rotated_token(G_GNUC_UNUSED void **state)
{
    Launch launch = {.args = LIST("test-connection"), .more_env = start_afresh()};

    launch.env = org_environment(org, ORG_REFRESH_TOKEN);
    org_set(org, "--rotate-refresh-tokens", "--fault=hold,on=/oauth2/token,after", NULL);
    Program *stopped = program_start(launch);
    assert_true(org_wait_held(org, 60000));
    program_signal(stopped, SIGTERM);
    g_usleep(100000);
    org_release(org, false);
    assert_status(program_wait(stopped), 3);
    org_expire_tokens(org);
    assert_status(program_wait(program_start(launch)), 0);
}

static void an_unwritable_home_only_warns(G_GNUC_UNUSED void **state)
{
    start_afresh();
    org_set(org, "--rotate-refresh-tokens", "--token-requests=1", NULL);
    Outcome outcome =
        RUN(.args = LIST("describe", "Account"), .env = org_environment(org, ORG_REFRESH_TOKEN),
            .more_env = LIST(format("SFBULK_HOME=%s", write_file(home, "a file", ""))));
    assert_status(outcome, 0);
    assert_contains(outcome.err, "cannot be kept");
    assert_int_equal(org_request_count(org, TOKEN_REQUESTS), 2);
}

static void describe_prints_a_table_or_json(G_GNUC_UNUSED void **state)
{
    start_afresh();
    const char *const *env = org_environment(org, ORG_ACCESS_TOKEN);
    org_define(org,
               "{\"name\":\"Part__c\",\"fields\":[{\"name\":\"Key__c\",\"type\":\"string\","
               "\"length\":9,\"label\":\"Bell\\u0007\",\"externalId\":true,\"nillable\":false}]}");
    Outcome table = RUN(.args = LIST("describe", "part__c"), .env = env);
    assert_status(table, 0);
    first_match("(Key__c +Bell\\\\\\w+ +string\\(9\\) +yes +required, external id)", table.out);

    const cJSON *json =
        parse_json(RUN(.args = LIST("describe", "part__c", "--json"), .env = env).out);
    assert_string_equal(sf_json_string(json, "object"), "Part__c");
    assert_true(cJSON_GetArraySize(cJSON_GetObjectItem(json, "fields")) > 1);

    Outcome unknown = RUN(.args = LIST("describe", "Acount"), .env = env);
    assert_status(unknown, 2);
    assert_contains(unknown.err, "did you mean \"Account\"");
    assert_status(RUN(.args = LIST("describe", "../limits"), .env = env), 2);
    assert_int_equal(org_request_count(org, "limits"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_login_is_stored_privately_and_wins_over_the_environment),
        cmocka_unit_test(the_clis_target_org_variable_is_the_last_resort),
        cmocka_unit_test(a_login_that_is_declined_or_to_another_org_is_not_stored),
        cmocka_unit_test(the_fallback_password_may_come_from_the_environment),
        cmocka_unit_test(a_newer_or_damaged_login_is_refused),
        cmocka_unit_test(a_signal_waits_for_a_rotated_token),
        cmocka_unit_test(an_unwritable_home_only_warns),
        cmocka_unit_test(describe_prints_a_table_or_json),
    };

    org = org_start(format("--jwt-key=%s", certificate_file("jwt.pem")), NULL);
    int failures = RUN_CASES(flows, check_flow) + RUN_CASES(rotations, check_rotation) +
                   cmocka_run_group_tests(tests, NULL, NULL);
    org_stop(org);
    return failures;
}

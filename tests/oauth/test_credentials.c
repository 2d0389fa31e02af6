#include <stdlib.h>

#include "oauth/token.h"
#include "tests/support/testing.h"

#define APP_A "SF_LOGIN_URL=a.example SF_CLIENT_ID=id SF_CLIENT_SECRET=hush "
#define TOKEN_B "SF_ORG_INSTANCE_URL=b.example SF_ACCESS_TOKEN=hush "

typedef struct {
    const char *name;
    const char *options, *environment; /* NAME=VALUE pairs, between spaces */
    SfFlow flow;
    const char *host; /* where the secret would go */
    const char *client_id, *refresh_token;
    const char *refusal;
} Case;

static Case cases[] = {
    {"nothing", "", "", .refusal = "no credentials"},
    {"empty variables are unset", "",
     "SF_ACCESS_TOKEN= SF_CLIENT_ID=", .refusal = "no credentials"},
    {"a host alone", "", "SF_ORG_INSTANCE_URL=b.example", .refusal = "needs SF_ACCESS_TOKEN"},
    {"a ready token", "", TOKEN_B, .flow = SF_FLOW_ACCESS_TOKEN, "b.example"},
    {"a token without its host", "", "SF_ACCESS_TOKEN=hush " APP_A,
     .refusal = "SF_ORG_INSTANCE_URL"},
    {"client credentials", "", APP_A, .flow = SF_FLOW_CLIENT_CREDENTIALS, "a.example"},
    {"a password", "", APP_A "SF_USERNAME=u SF_PASSWORD=hush", .flow = SF_FLOW_PASSWORD},
    {"a user is never swapped for the app's", "", APP_A "SF_USERNAME=u", .refusal = "SF_PASSWORD"},
    {"a key", "", APP_A "SF_USERNAME=u SF_JWT_KEY_FILE=k", .flow = SF_FLOW_JWT},
    {"all that is missing is named", "", "SF_REFRESH_TOKEN=hush",
     .refusal = "SF_LOGIN_URL (login_url) and SF_CLIENT_ID"},
    {"the instance URL as the login host", "",
     "SF_ORG_INSTANCE_URL=b.example SF_CLIENT_ID=id SF_CLIENT_SECRET=hush",
     .flow = SF_FLOW_CLIENT_CREDENTIALS, "b.example"},
    {"an auth URL brings its own app and host", "", APP_A "SF_AUTH_URL=force://own::r.t=@c.example",
     .flow = SF_FLOW_REFRESH_TOKEN, "c.example", "own", "r.t="},
    {"the short auth URL", "", "SF_AUTH_URL=force://r@https://c.example",
     .flow = SF_FLOW_REFRESH_TOKEN, "https://c.example", "PlatformCLI", "r"},
    {"an auth URL on loopback", "", "SF_AUTH_URL=force://id:s:r@127.0.0.1:81",
     .flow = SF_FLOW_REFRESH_TOKEN, "http://127.0.0.1:81"},
    {"a broken auth URL", "", "SF_AUTH_URL=force://id:hush", .refusal = "must look like"},
    {"an alias wins over the environment", "target_org=x", APP_A, .flow = SF_FLOW_STORED_LOGIN},
    {"options win over an alias", "target_org=x instance_url=c.example access_token=hush", APP_A,
     .flow = SF_FLOW_ACCESS_TOKEN, "c.example"},
    {"but a stray option does not lead past it", "target_org=x client_id=id", APP_A,
     .refusal = "cannot be combined"},
    {"flags take their secret from the environment", "login_url=c.example client_id=id",
     "SF_CLIENT_SECRET=hush", .flow = SF_FLOW_CLIENT_CREDENTIALS, "c.example"},
    {"also where both name one host", "login_url=https://A.example/services/oauth2/token", APP_A,
     .flow = SF_FLOW_CLIENT_CREDENTIALS},
    {"but never for another host", "login_url=c.example client_id=id", APP_A,
     .refusal = "another host"},
    {"nor a token for another host", "instance_url=c.example", TOKEN_B, .refusal = "another host"},
    {"nor a token for the login host", "instance_url=a.example", TOKEN_B APP_A,
     .flow = SF_FLOW_CLIENT_CREDENTIALS, "a.example"},
    {"nor another user's password", "username=v", APP_A "SF_USERNAME=u SF_PASSWORD=hush",
     .refusal = "another host or user"},
    {"options choose the flow", "username=u password=p", TOKEN_B APP_A "SF_REFRESH_TOKEN=hush",
     .flow = SF_FLOW_PASSWORD, "a.example"},
};

static void set_up(const Case *c, SfConnectionSettings *settings)
{
    g_auto(GStrv) options = g_strsplit_set(c->options, " ", -1);
    g_auto(GStrv) variables = g_strsplit_set(c->environment, " ", -1);

    clearenv();
    sf_options_init(sf_connection_options, settings);
    for (char **pair = options; *pair; pair++) {
        g_auto(GStrv) parts = g_strsplit(*pair, "=", 2);
        assert_true(sf_option_set(sf_connection_options, settings, parts[0], parts[1], NULL));
    }
    for (char **pair = variables; *pair && **pair; pair++) {
        g_auto(GStrv) parts = g_strsplit(*pair, "=", 2);
        g_setenv(parts[0], parts[1], true);
    }
}

static void check_choice(void **state)
{
    const Case *c = *state;
    SfConnectionSettings settings = {0};
    g_auto(SfCredentials) chosen = {0};
    g_autoptr(GError) error = NULL;

    set_up(c, &settings);
    assert_int_equal(sf_credentials_choose(&settings, &chosen, &error), c->flow);
    assert_int_equal(sf_connection_is_configured(&settings), *c->options ||
                                                                 strstr(c->environment, "hush") ||
                                                                 strstr(c->environment, "force:"));
    sf_options_clear(sf_connection_options, &settings);
    if (c->host)
        assert_string_equal(
            c->flow == SF_FLOW_ACCESS_TOKEN ? chosen.instance_url : chosen.login_url, c->host);
    if (c->client_id) {
        assert_string_equal(chosen.client_id, c->client_id);
        assert_string_equal(chosen.refresh_token, c->refresh_token);
        assert_null(chosen.client_secret);
    }
    if (c->refusal) {
        assert_true(g_error_matches(error, SF_ERROR, SF_ERROR_SETTINGS));
        assert_contains(error->message, c->refusal);
        assert_lacks(error->message, "hush");
    }
}

typedef struct {
    const char *name, *expected;
} Pair;

static Pair endpoints[] = {
    {"a.example", "https://a.example/services/oauth2/token"},
    {"https://a.example/", "https://a.example/services/oauth2/token"},
    {"https://a.example/services/oauth2/token", "https://a.example/services/oauth2/token"},
    {"https://a.example/services/Soap/u/37.0", "https://a.example/services/oauth2/token"},
    {"https://a.example/partners/", "https://a.example/partners/services/oauth2/token"},
};

static void check_endpoint(void **state)
{
    const Pair *c = *state;
    g_autofree char *endpoint = sf_oauth_endpoint(c->name, "token", NULL);

    assert_string_equal(endpoint, c->expected);
}

static Pair refusals[] = {
    {"authentication failure", "SF_SECURITY_TOKEN"},
    {"request not supported on this domain", "My Domain"},
    {"no client credentials user enabled", "Run As"},
    {"user hasn't approved this consumer", "pre-authorized"},
    {"user is not admin approved to access this app", "permission sets"},
    {"expired access/refresh token", "sfbulk login"},
    {"audience is invalid", "SF_AUDIENCE_URL"},
    {"invalid assertion", "SF_JWT_KEY_FILE"},
    {"words never seen before", "Login History"},
};

static void check_cure(void **state)
{
    const Pair *c = *state;
    g_autoptr(GError) error = NULL;

    assert_false(sf_oauth_refuse("invalid_grant", c->name, &error));
    assert_int_equal(error->code, SF_ERROR_AUTH);
    assert_contains(error->message, c->name);
    assert_contains(error->message, c->expected);
}

int main(void)
{
    return RUN_CASES(cases, check_choice) + RUN_CASES(endpoints, check_endpoint) +
           RUN_CASES(refusals, check_cure);
}

/* The org's side of every way to sign in. */
#include "tests/support/org_bulk.h"
#include "tests/support/program.h"

#define APP "client_id=localorg-client-id&client_secret=localorg-client-secret"
#define CALLBACK "redirect_uri=http://localhost:1717/OauthRedirect"

/* The example of RFC 7636, appendix B. */
#define VERIFIER "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"
#define CHALLENGE "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"

static Org *org;
static const char *keys;

static OrgReply sign_in(const char *form)
{
    return org_request(org, "POST", "/services/oauth2/token", form);
}

static OrgReply get_as(OrgReply signed_in, const char *path)
{
    return org_request_with(
        org, "GET", path, NULL, 0,
        LIST(format("Authorization: Bearer %s", org_text(signed_in.json, "access_token"))));
}

static void check_outcome(OrgReply reply, const char *refusal)
{
    assert_reply(reply, refusal ? 400 : 200, refusal ? refusal : "instance_url");
    if (!refusal)
        assert_reply(get_as(reply, "limits"), 200, "DailyApiRequests");
}

typedef struct {
    const char *name, *form, *refusal, *flag;
} Form;

static const Form forms[] = {
    {"client credentials", .form = "grant_type=client_credentials&" APP},
    {"a password with its token", .form = "grant_type=password&username=admin%40localorg.example&"
                                          "password=localorg-passwordlocalorg-security-token&" APP},
    {"a refresh token needs no secret",
     .form = "grant_type=refresh_token&client_id=PlatformCLI&refresh_token=localorg-refresh-token"},
    {"a password alone",
     "grant_type=password&username=admin%40localorg.example&password=localorg-password&" APP,
     .refusal = "authentication failure"},
    {"another app", "grant_type=client_credentials&client_id=x", .refusal = "invalid_client_id"},
    {"no secret", "grant_type=client_credentials&client_id=localorg-client-id",
     .refusal = "invalid client credentials"},
    {"an access token is no refresh token",
     "grant_type=refresh_token&refresh_token=localorg-access-token&" APP,
     .refusal = "expired access/refresh token"},
    {"an unknown flow", "grant_type=magic", .refusal = "unsupported_grant_type"},
    {"a refusal on demand", "grant_type=client_credentials&" APP, "invalid_app_access",
     "--refuse-sign-in=user is not admin approved to access this app"},
};

static void check_form(void **state)
{
    const Form *c = *state;

    org_reset(org);
    org_set(org, c->flag, NULL);
    check_outcome(sign_in(c->form), c->refusal);
}

typedef struct {
    const char *name, *algorithm, *key, *claims, *refusal;
} Assertion;

#define CLAIMS(user, audience, expiry) \
    "{'iss':'localorg-client-id','sub':'" user "','aud':'" audience "','exp':" expiry "}"
#define GOOD_CLAIMS CLAIMS("admin@localorg.example", "https://login.salesforce.com", "99999999999")

static const Assertion assertions[] = {
    {"a signed assertion", "RS256", "app", .claims = GOOD_CLAIMS},
    {"another key", "RS256", "other", GOOD_CLAIMS, "invalid assertion"},
    {"another algorithm", "none", "app", GOOD_CLAIMS, "invalid assertion"},
    {"another user", "RS256", "app", CLAIMS("x", "https://test.salesforce.com", "99999999999"),
     "user hasn't approved this consumer"},
    {"another audience", "RS256", "app", CLAIMS("admin@localorg.example", "x", "99999999999"),
     "audience is invalid"},
    {"an old assertion", "RS256", "app",
     CLAIMS("admin@localorg.example", "https://test.salesforce.com", "1"), "expired"},
};

static void check_assertion(void **state)
{
    static const char script[] =
        "encode() { basenc --base64url -w0 | tr -d =; }\n"
        "text=$(printf %s \"$1\" | encode).$(printf %s \"$2\" | encode)\n"
        "printf %s.%s $text $(printf %s $text | openssl dgst -sha256 -sign $0.key | encode)";
    const Assertion *c = *state;
    Outcome signing =
        RUN(.program = "sh", .folder = keys,
            .args = LIST("-c", script, c->key, format("{\"alg\":\"%s\"}", c->algorithm),
                         quoted(c->claims)));

    assert_status(signing, 0);
    org_reset(org);
    check_outcome(
        sign_in(format("grant_type=urn:ietf:params:oauth:grant-type:jwt-bearer&assertion=%s",
                       signing.out)),
        c->refusal);
}

static OrgReply refresh(const char *token)
{
    return sign_in(format("grant_type=refresh_token&refresh_token=%s&" APP, token));
}

static void reusing_a_rotated_token_revokes_its_family(void **state)
{
    const char *first = org_variable(org, "SF_REFRESH_TOKEN");

    (void)state;
    org_reset(org);
    assert_lacks(refresh(first).body, "refresh_token");
    org_set(org, "--rotate-refresh-tokens", NULL);

    OrgReply third = refresh(org_text(refresh(first).json, "refresh_token"));
    OrgReply stranger = sign_in("grant_type=client_credentials&" APP);
    check_outcome(third, NULL);
    check_outcome(refresh(first), "expired access/refresh token");
    check_outcome(refresh(org_text(third.json, "refresh_token")), "expired access/refresh token");
    assert_reply(get_as(third, "limits"), 401, "INVALID_SESSION_ID");
    check_outcome(stranger, NULL);
}

static const char *authorize(void)
{
    OrgReply reply = org_request(org, "GET",
                                 "/services/oauth2/"
                                 "authorize?response_type=code&client_id=localorg-client-id&state="
                                 "a%26b&code_challenge=" CHALLENGE "&" CALLBACK,
                                 NULL);

    assert_int_equal(reply.status, 302);
    assert_contains(reply.headers, "Location: http://localhost:1717/OauthRedirect?code=");
    assert_contains(reply.headers, "&state=a%26b\r\n");

    const char *code = strstr(reply.headers, "code=");
    return format("grant_type=authorization_code&%.*s&" CALLBACK "&" APP, (int)strcspn(code, "&"),
                  code);
}

static void a_code_works_once_and_only_with_its_verifier(void **state)
{
    (void)state;
    org_reset(org);
    check_outcome(sign_in(format("%s&code_verifier=" VERIFIER "x", authorize())),
                  "invalid code verifier");

    const char *form = format("%s&code_verifier=" VERIFIER, authorize());
    check_outcome(refresh(org_text(sign_in(form).json, "refresh_token")), NULL);
    check_outcome(sign_in(form), "invalid authorization code");
    assert_reply(org_request(org, "GET",
                             "/services/oauth2/"
                             "authorize?response_type=code&client_id=PlatformCLI&redirect_uri=http:"
                             "//localhost.example/",
                             NULL),
                 400, "redirect_uri_mismatch");
}

static void tokens_tell_who_they_are_until_they_expire(void **state)
{
    (void)state;
    org_reset(org);
    org_set(org, "--token-requests=2", NULL);

    OrgReply session = sign_in("grant_type=client_credentials&" APP);
    assert_reply(get_as(session, "/services/oauth2/userinfo"), 200, org_variable(org, "SF_ORG_ID"));
    assert_reply(get_as(session, strstr(org_text(session.json, "id"), "/id/")), 200,
                 org_variable(org, "SF_USERNAME"));
    assert_reply(get_as(session, "/services/oauth2/userinfo"), 403, "Bad_OAuth_Token");
    assert_reply(org_request(org, "GET", "limits", NULL), 200, "Max");
    org_set(org, "--token-requests=0", NULL);
    org_expire_tokens(org);
    assert_reply(org_request(org, "GET", "limits", NULL), 401, "Session expired or invalid");
}

static void a_client_certificate_is_demanded(void **state)
{
    g_autoptr(Org) secure =
        org_start(format("--tls-cert=%s/app.pem", keys), format("--tls-key=%s/app.key", keys),
                  format("--client-ca=%s/other.pem", keys), NULL);

    (void)state;
    assert_contains(org_url(secure), "https://");
    assert_reply(org_request(secure, "GET", "limits", NULL), 401, "MUTUAL_AUTHENTICATION_FAILED");
    for (int trusted = 0; trusted < 2; trusted++) {
        const char *name = trusted ? "other" : "app";
        Outcome client =
            RUN(.program = "openssl", .folder = keys,
                .input = "GET /services/data HTTP/1.0\r\n\r\n",
                .args = LIST("s_client", "-quiet", "-connect", org_url(secure) + strlen("https://"),
                             "-cert", format("%s.pem", name), "-key", format("%s.key", name)));

        assert_contains(client.out, trusted ? "200 OK" : "MUTUAL_AUTHENTICATION_FAILED");
    }
}

static void make_key(const char *name)
{
    assert_status(RUN(.program = "openssl", .folder = keys,
                      .args = LIST("req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj",
                                   format("/CN=%s", name), "-keyout", format("%s.key", name),
                                   "-out", format("%s.pem", name))),
                  0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reusing_a_rotated_token_revokes_its_family),
        cmocka_unit_test(a_code_works_once_and_only_with_its_verifier),
        cmocka_unit_test(tokens_tell_who_they_are_until_they_expire),
        cmocka_unit_test(a_client_certificate_is_demanded),
    };

    keys = scratch_folder();
    make_key("app");
    make_key("other");
    org = org_start(format("--jwt-key=%s/app.pem", keys), NULL);

    int failures = RUN_CASES(forms, check_form) + RUN_CASES(assertions, check_assertion) +
                   cmocka_run_group_tests(tests, NULL, NULL);
    org_stop(org);
    return failures;
}

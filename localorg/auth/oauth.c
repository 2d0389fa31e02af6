#include "localorg/auth/oauth.h"

#include "localorg/auth/jwt.h"
#include "localorg/auth/sessions.h"

enum {
    MAX_FORM_BYTES = 64 * 1024
};

typedef struct {
    int family;
    bool with_refresh_token;
} SignIn;

typedef bool Flow(Call *call, SignIn *sign_in, GError **error);

static bool parameter_is(const Call *call, const char *name, const char *value)
{
    return g_str_equal(call_parameter(call, name), value);
}

static bool refuse_grant(GError **error, const char *description)
{
    return refuse(error, 400, "invalid_grant", "%s", description);
}

static bool check_client(const Call *call, bool needs_secret, GError **error)
{
    bool is_public = parameter_is(call, "client_id", "PlatformCLI");

    if (!is_public && !parameter_is(call, "client_id", CLIENT_ID))
        return refuse(error, 400, "invalid_client_id", "client identifier invalid");
    if (parameter_is(call, "client_secret", "")
            ? needs_secret
            : is_public || !parameter_is(call, "client_secret", CLIENT_SECRET))
        return refuse(error, 400, "invalid_client", "invalid client credentials");
    return true;
}

static bool client_credentials_flow(Call *call, SignIn *sign_in, GError **error)
{
    (void)sign_in;
    return check_client(call, true, error);
}

static bool password_flow(Call *call, SignIn *sign_in, GError **error)
{
    (void)sign_in;
    if (!check_client(call, true, error))
        return false;
    return (parameter_is(call, "username", USERNAME) &&
            parameter_is(call, "password", PASSWORD SECURITY_TOKEN)) ||
           refuse_grant(error, "authentication failure");
}

/* A second use of a rotated token or of a code looks like theft, and ends the whole family. */
static Grant *redeem(Call *call, const char *parameter, GrantKind kind)
{
    Grant *grant = sessions_find(call->org->sessions, call_parameter(call, parameter));

    if (!grant || grant->kind != kind)
        return NULL;
    if (grant->spent)
        sessions_revoke_family(call->org->sessions, grant->family);
    return grant->spent ? NULL : grant;
}

static bool refresh_flow(Call *call, SignIn *sign_in, GError **error)
{
    if (!check_client(call, false, error))
        return false;

    Grant *token = redeem(call, "refresh_token", GRANT_REFRESH);
    if (!token)
        return refuse_grant(error, "expired access/refresh token");
    token->spent = call->org->settings->rotate_refresh_tokens;
    *sign_in = (SignIn){token->family, .with_refresh_token = token->spent};
    return true;
}

static bool code_flow(Call *call, SignIn *sign_in, GError **error)
{
    if (!check_client(call, false, error))
        return false;

    Grant *code = redeem(call, "code", GRANT_CODE);
    if (!code)
        return refuse_grant(error, "invalid authorization code");
    code->spent = true;
    if (!parameter_is(call, "redirect_uri", code->redirect_uri))
        return refuse(error, 400, "redirect_uri_mismatch", "redirect_uri must match configuration");
    if (!pkce_matches(call_parameter(call, "code_verifier"), code->challenge))
        return refuse_grant(error, "invalid code verifier");
    *sign_in = (SignIn){code->family, .with_refresh_token = true};
    return true;
}

static bool jwt_flow(Call *call, SignIn *sign_in, GError **error)
{
    const char *audiences[] = {"https://login.salesforce.com", "https://test.salesforce.com",
                               call->base_url, NULL};
    const char *key = call->org->settings->jwt_key;
    g_autoptr(cJSON) claims = key ? jwt_verify(call_parameter(call, "assertion"), key) : NULL;
    const char *audience = json_text(claims, "aud");
    const cJSON *expiry = cJSON_GetObjectItem(claims, "exp");

    (void)sign_in;
    if (!claims)
        return refuse_grant(error, "invalid assertion");
    if (g_strcmp0(json_text(claims, "iss"), CLIENT_ID) != 0)
        return refuse(error, 400, "invalid_client_id", "client identifier invalid");
    if (!audience || !g_strv_contains(audiences, audience))
        return refuse_grant(error, "audience is invalid");
    if (!cJSON_IsNumber(expiry) || expiry->valuedouble * G_USEC_PER_SEC < (double)g_get_real_time())
        return refuse_grant(error, "expired authorization code");
    return g_strcmp0(json_text(claims, "sub"), USERNAME) == 0 ||
           refuse_grant(error, "user hasn't approved this consumer");
}

static bool run_flow(Call *call, SignIn *sign_in, GError **error)
{
    static const struct {
        const char *grant_type;
        Flow *run;
    } flows[] = {
        {"client_credentials", client_credentials_flow},
        {"password", password_flow},
        {"refresh_token", refresh_flow},
        {"authorization_code", code_flow},
        {"urn:ietf:params:oauth:grant-type:jwt-bearer", jwt_flow},
    };
    const char *refusal = call->org->settings->refuse_sign_in;

    if (refusal && strstr(refusal, "not admin approved"))
        return refuse(error, 400, "invalid_app_access", "%s", refusal);
    if (refusal)
        return refuse_grant(error, refusal);
    for (size_t i = 0; i < G_N_ELEMENTS(flows); i++)
        if (parameter_is(call, "grant_type", flows[i].grant_type))
            return flows[i].run(call, sign_in, error);
    return refuse(error, 400, "unsupported_grant_type", "grant type not supported");
}

static bool reply_oauth_refusal(Call *call, const GError *error)
{
    cJSON *json = cJSON_CreateObject();

    json_put(json, "error", refusal_code(error));
    json_put(json, "error_description", error->message);
    return reply_json(call->reply, error->code, json);
}

static void read_form(Call *call)
{
    g_autofree char *form = blob_text(call->body, 0, MIN(blob_size(call->body), MAX_FORM_BYTES));

    if (g_str_has_prefix(call_header(call, "content-type"), "application/x-www-form-urlencoded"))
        call_add_parameters(call, form);
}

static void put_identity_url(cJSON *json, const char *name, const Call *call)
{
    json_put_format(json, name, "%s/id/%s/%s", call->base_url, call->org->settings->org_id,
                    call->org->user_id.text);
}

static void put_signature(cJSON *json)
{
    g_autofree char *text = g_strconcat(json_text(json, "id"), json_text(json, "issued_at"), NULL);
    g_autoptr(GHmac) hmac =
        g_hmac_new(G_CHECKSUM_SHA256, (const guchar *)CLIENT_SECRET, strlen(CLIENT_SECRET));
    guint8 digest[32];
    size_t length = sizeof digest;

    g_hmac_update(hmac, (const guchar *)text, -1);
    g_hmac_get_digest(hmac, digest, &length);

    g_autofree char *signature = g_base64_encode(digest, length);
    json_put(json, "signature", signature);
}

bool oauth_token(Call *call, GError **error)
{
    Org *org = call->org;
    g_autoptr(GError) refusal = NULL;
    SignIn sign_in = {0};

    (void)error;
    read_form(call);
    if (!run_flow(call, &sign_in, &refusal))
        return reply_oauth_refusal(call, refusal);

    const Grant *access = sessions_issue(org, GRANT_ACCESS, sign_in.family);
    cJSON *json = cJSON_CreateObject();
    json_put(json, "access_token", access->secret);
    if (sign_in.with_refresh_token)
        json_put(json, "refresh_token", sessions_issue(org, GRANT_REFRESH, access->family)->secret);
    json_put(json, "instance_url",
             org->settings->instance_url ? org->settings->instance_url : call->base_url);
    put_identity_url(json, "id", call);
    json_put(json, "token_type", "Bearer");
    json_put_format(json, "issued_at", "%" G_GINT64_FORMAT, org_now(org));
    put_signature(json);
    if (org->settings->expires_in)
        cJSON_AddNumberToObject(json, "expires_in", 7200);
    return reply_json(call->reply, 200, json);
}

bool oauth_revoke(Call *call, GError **error)
{
    g_autoptr(GError) refusal = NULL;

    (void)error;
    read_form(call);

    Grant *grant = sessions_find(call->org->sessions, call_parameter(call, "token"));
    if (!grant) {
        refuse(&refusal, 400, "unsupported_token_type", "this token type is not supported");
        return reply_oauth_refusal(call, refusal);
    }
    grant->spent = true;
    if (grant->kind == GRANT_REFRESH)
        sessions_revoke_family(call->org->sessions, grant->family);
    return reply_empty(call->reply, 200);
}

static bool check_authorize(const Call *call, GError **error)
{
    if (!check_client(call, false, error))
        return false;
    if (!parameter_is(call, "response_type", "code"))
        return refuse(error, 400, "unsupported_response_type", "response type not supported");
    if (!g_regex_match_simple("^http://(localhost|127\\.0\\.0\\.1)(:\\d+)?/[\\w/.-]*\\z",
                              call_parameter(call, "redirect_uri"), 0, 0))
        return refuse(error, 400, "redirect_uri_mismatch", "redirect_uri must match configuration");
    return !parameter_is(call, "code_challenge", "") ||
           refuse(error, 400, "invalid_request", "missing required code challenge");
}

static void add_to_query(GString *url, const char *name, const char *value)
{
    g_string_append_printf(url, "%c%s=", strchr(url->str, '?') ? '&' : '?', name);
    g_string_append_uri_escaped(url, value, NULL, false);
}

bool oauth_authorize(Call *call, GError **error)
{
    g_autoptr(GString) location = g_string_new(call_parameter(call, "redirect_uri"));
    g_autoptr(GError) refusal = NULL;

    (void)error;
    if (!check_authorize(call, &refusal))
        return reply_oauth_refusal(call, refusal);
    if (call->org->settings->refuse_sign_in) {
        add_to_query(location, "error", "access_denied");
        add_to_query(location, "error_description", call->org->settings->refuse_sign_in);
    } else {
        Grant *code = sessions_issue(call->org, GRANT_CODE, 0);

        code->redirect_uri = g_strdup(location->str);
        code->challenge = g_strdup(call_parameter(call, "code_challenge"));
        add_to_query(location, "code", code->secret);
    }
    if (!parameter_is(call, "state", ""))
        add_to_query(location, "state", call_parameter(call, "state"));
    reply_header(call->reply, "Location", "%s", location->str);
    return reply_empty(call->reply, 302);
}

/* The identity URL and userinfo tell the same under different names, and refuse in plain text. */
bool oauth_identity(Call *call, GError **error)
{
    bool is_userinfo = strstr(call->path, "userinfo") != NULL;

    (void)error;
    if (!sessions_authenticate(call)) {
        call->reply->content_type = "text/plain";
        g_string_assign(call->reply->text, "Bad_OAuth_Token");
        return reply_empty(call->reply, 403);
    }

    cJSON *json = cJSON_CreateObject();
    put_identity_url(json, is_userinfo ? "sub" : "id", call);
    json_put(json, "user_id", call->org->user_id.text);
    json_put(json, "organization_id", call->org->settings->org_id);
    json_put(json, is_userinfo ? "preferred_username" : "username", USERNAME);
    json_put(json, is_userinfo ? "name" : "display_name", "Local Admin");
    json_put(json, "email", USERNAME);
    json_put(json, is_userinfo ? "zoneinfo" : "timezone", "GMT");
    cJSON_AddBoolToObject(json, "active", true);
    json_put_format(cJSON_AddObjectToObject(json, "urls"), "rest", "%s/services/data/v{version}/",
                    call->base_url);
    return reply_json(call->reply, 200, json);
}

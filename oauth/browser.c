#include "oauth/browser.h"

#include <openssl/rand.h>
#include <openssl/sha.h>

#include "http/url.h"
#include "oauth/callback.h"
#include "oauth/jwt.h"

typedef struct {
    char *endpoint, *verifier, *state;
    SfCallback *callback;
} Attempt;

static void attempt_clear(Attempt *attempt)
{
    g_free(attempt->endpoint);
    g_free(attempt->verifier);
    g_free(attempt->state);
    sf_callback_free(attempt->callback);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, attempt_clear)

static char *random_text(void)
{
    unsigned char bytes[48];

    return RAND_bytes(bytes, sizeof bytes) == 1 ? sf_base64url(bytes, sizeof bytes) : NULL;
}

static char *authorize_url(const Attempt *attempt, const SfCredentials *app)
{
    g_autoptr(GString) query = g_string_new(NULL);
    unsigned char digest[SHA256_DIGEST_LENGTH];

    SHA256((const unsigned char *)attempt->verifier, strlen(attempt->verifier), digest);
    g_autofree char *challenge = sf_base64url(digest, sizeof digest);
    sf_form_add(query, "response_type", "code");
    sf_form_add(query, "client_id", app->client_id);
    sf_form_add(query, "redirect_uri", sf_callback_url(attempt->callback));
    sf_form_add(query, "state", attempt->state);
    sf_form_add(query, "code_challenge", challenge);
    sf_form_add(query, "code_challenge_method", "S256");
    /* Or the browser would silently reuse whichever org it is signed in to. */
    sf_form_add(query, "prompt", "login");
    return g_strconcat(attempt->endpoint, "?", query->str, NULL);
}

static bool redeem(const Attempt *attempt, GHashTable *answer, SfHttp *http,
                   const SfContext *context, const SfCredentials *app, SfToken *token,
                   GError **error)
{
    const char *code = g_hash_table_lookup(answer, "code");
    const char *refusal = g_hash_table_lookup(answer, "error");
    g_autoptr(GString) form = g_string_new(NULL);

    if (!code)
        return sf_oauth_refuse(refusal ? refusal : "no code",
                               g_hash_table_lookup(answer, "error_description"), error);
    sf_form_add(form, "grant_type", "authorization_code");
    sf_form_add(form, "code", code);
    sf_form_add(form, "code_verifier", attempt->verifier);
    sf_form_add(form, "redirect_uri", sf_callback_url(attempt->callback));
    bool ok = sf_token_exchange(http, context, app, form, token, error);
    sf_error_hide(error, code);
    return ok;
}

bool sf_browser_sign_in(const SfBrowser *browser, SfHttp *http, const SfContext *context,
                        const SfCredentials *app, SfToken *token, GError **error)
{
    g_auto(Attempt) attempt = {.verifier = random_text(), .state = random_text()};

    if (!attempt.verifier || !attempt.state)
        return sf_fail(error, SF_ERROR_SETTINGS, "the system gives no random numbers");
    attempt.endpoint = sf_oauth_endpoint(app->login_url, "authorize", error);
    if (!attempt.endpoint)
        return false;
    attempt.callback = sf_callback_listen(browser->callback_port, error);
    if (!attempt.callback)
        return false;
    g_autofree char *url = authorize_url(&attempt, app);
    browser->show(url, sf_callback_url(attempt.callback), browser->data);
    g_autoptr(GHashTable) answer =
        sf_callback_wait(attempt.callback, attempt.state, browser->wait_minutes, context, error);
    return answer && redeem(&attempt, answer, http, context, app, token, error);
}

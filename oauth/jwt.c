#include "oauth/jwt.h"

#include <openssl/err.h>
#include <openssl/pem.h>

#include "http/url.h"

#define LIFETIME_SECONDS 180

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_PKEY, EVP_PKEY_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD_CTX, EVP_MD_CTX_free)

char *sf_base64url(const void *bytes, size_t length)
{
    char *text = g_base64_encode(bytes, length);

    text[strcspn(text, "=")] = '\0';
    return g_strdelimit(g_strdelimit(text, "+", '-'), "/", '_');
}

/* Salesforce wants its generic login host here, even when the request goes to a My Domain. */
char *sf_jwt_audience(const SfCredentials *credentials)
{
    g_autofree char *host = sf_url_host(credentials->login_url);

    if (credentials->jwt_audience)
        return g_strdup(credentials->jwt_audience);
    if (!host || !g_str_has_suffix(host, ".salesforce.com"))
        return sf_url_origin(credentials->login_url, NULL);
    bool sandbox = strcmp(host, "test.salesforce.com") == 0 || strstr(host, ".sandbox.") ||
                   strstr(host, ".scratch.") || strstr(host, "--");
    return g_strdup(sandbox ? "https://test.salesforce.com" : SF_PRODUCTION_LOGIN_URL);
}

static char *header_and_claims(const SfCredentials *credentials)
{
    static const char header[] = "{\"alg\":\"RS256\",\"typ\":\"JWT\"}";
    g_autoptr(cJSON) claims = cJSON_CreateObject();
    g_autofree char *audience = sf_jwt_audience(credentials);
    int64_t expiry = g_get_real_time() / G_USEC_PER_SEC + LIFETIME_SECONDS;

    cJSON_AddStringToObject(claims, "iss", credentials->client_id);
    cJSON_AddStringToObject(claims, "sub", credentials->username);
    cJSON_AddStringToObject(claims, "aud", audience);
    cJSON_AddNumberToObject(claims, "exp", (double)expiry);
    g_autofree char *printed = sf_json_print(claims);
    g_autofree char *first = sf_base64url(header, strlen(header));
    g_autofree char *second = sf_base64url(printed, strlen(printed));
    return g_strconcat(first, ".", second, NULL);
}

static EVP_PKEY *load_key(const char *path, GError **error)
{
    if (strstr(path, "-----BEGIN")) {
        sf_fail(error, SF_ERROR_SETTINGS,
                "SF_JWT_KEY_FILE (jwt_key_file) must be the path of the key, not the key itself");
        return NULL;
    }
    g_autoptr(BIO) file = BIO_new_file(path, "r");
    if (!file) {
        sf_fail_errno(error, SF_ERROR_SETTINGS, "cannot read the JWT key %s", path);
        return NULL;
    }
    /* The empty password keeps OpenSSL from asking for one on the terminal. */
    g_autoptr(EVP_PKEY) key = PEM_read_bio_PrivateKey(file, NULL, NULL, "");
    if (key && EVP_PKEY_is_a(key, "RSA"))
        return g_steal_pointer(&key);
    sf_fail(error, SF_ERROR_SETTINGS,
            "%s is not an RSA private key in PEM without a password: SF_JWT_KEY_FILE "
            "(jwt_key_file) takes the key whose certificate the app holds",
            path);
    return NULL;
}

static char *signature_of(const char *text, EVP_PKEY *key, GError **error)
{
    g_autoptr(EVP_MD_CTX) signer = EVP_MD_CTX_new();
    size_t length = (size_t)EVP_PKEY_get_size(key);
    g_autofree unsigned char *signature = g_malloc(length);

    if (EVP_DigestSignInit(signer, NULL, EVP_sha256(), NULL, key) == 1 &&
        EVP_DigestSign(signer, signature, &length, (const unsigned char *)text, strlen(text)) == 1)
        return sf_base64url(signature, length);
    sf_fail(error, SF_ERROR_SETTINGS, "cannot sign with the JWT key: use RSA of 2048 bits or more");
    return NULL;
}

char *sf_jwt_assertion(const SfCredentials *credentials, GError **error)
{
    g_autoptr(EVP_PKEY) key = load_key(credentials->jwt_key_file, error);
    g_autofree char *content = header_and_claims(credentials);
    g_autofree char *signature = key ? signature_of(content, key, error) : NULL;

    /* libcurl would take what is left on this thread's error queue for its own. */
    ERR_clear_error();
    return signature ? g_strconcat(content, ".", signature, NULL) : NULL;
}

#include "localorg/auth/jwt.h"

#include <openssl/pem.h>
#include <openssl/sha.h>

#include "localorg/refusal.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509, X509_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_PKEY, EVP_PKEY_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD_CTX, EVP_MD_CTX_free)

/* Unpadded base64url; anything else gives no bytes. */
static guchar *decode(const char *text, size_t *length)
{
    bool valid = !text[strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_")];
    g_autofree char *padded =
        g_strdup_printf("%s%.*s", valid ? text : "", (int)(-strlen(text) % 4), "===");

    return g_base64_decode(g_strdelimit(g_strdelimit(padded, "-", '+'), "_", '/'), length);
}

static cJSON *decode_json(const char *text)
{
    size_t length;
    g_autofree guchar *bytes = decode(text, &length);

    return cJSON_ParseWithLength((const char *)bytes, length);
}

static EVP_PKEY *read_key(const char *path)
{
    g_autoptr(BIO) file = BIO_new_file(path, "r");
    g_autoptr(X509) certificate = file ? PEM_read_bio_X509(file, NULL, NULL, NULL) : NULL;

    if (certificate)
        return X509_get_pubkey(certificate);
    return file && BIO_reset(file) == 0 ? PEM_read_bio_PUBKEY(file, NULL, NULL, NULL) : NULL;
}

bool jwt_check_key(const char *path, GError **error)
{
    g_autoptr(EVP_PKEY) key = read_key(path);

    return key || refuse(error, 400, "INVALID_FLAG",
                         "--jwt-key: %s is no PEM certificate or public key", path);
}

cJSON *jwt_verify(const char *assertion, const char *key_path)
{
    g_auto(GStrv) parts = g_strsplit(assertion, ".", 0);
    g_autoptr(EVP_PKEY) key = read_key(key_path);
    g_autoptr(EVP_MD_CTX) context = EVP_MD_CTX_new();
    size_t length;

    if (!key || !EVP_PKEY_is_a(key, "RSA") || g_strv_length(parts) != 3)
        return NULL;

    g_autoptr(cJSON) header = decode_json(parts[0]);
    g_autofree guchar *signature = decode(parts[2], &length);
    size_t signed_length = strrchr(assertion, '.') - assertion;
    bool genuine =
        g_strcmp0(json_text(header, "alg"), "RS256") == 0 &&
        EVP_DigestVerifyInit(context, NULL, EVP_sha256(), NULL, key) == 1 &&
        EVP_DigestVerify(context, signature, length, (const guchar *)assertion, signed_length) == 1;
    return genuine ? decode_json(parts[1]) : NULL;
}

bool pkce_matches(const char *verifier, const char *challenge)
{
    enum {
        SHORTEST_VERIFIER = 43
    };
    guchar digest[SHA256_DIGEST_LENGTH];
    size_t length;
    g_autofree guchar *expected = decode(challenge, &length);

    SHA256((const guchar *)verifier, strlen(verifier), digest);
    return strlen(verifier) >= SHORTEST_VERIFIER && length == sizeof digest &&
           memcmp(digest, expected, length) == 0;
}

#include "http/url.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <string.h>

/* libcurl's own parser, so that the host we check is the host it would connect to. */
static char *part_of(const char *url, CURLUPart which)
{
    CURLU *parsed = curl_url();
    char *part = NULL;

    if (curl_url_set(parsed, CURLUPART_URL, url, CURLU_DEFAULT_SCHEME | CURLU_NON_SUPPORT_SCHEME) ==
        CURLUE_OK)
        curl_url_get(parsed, which, &part, CURLU_NO_DEFAULT_PORT);
    char *copy = g_strdup(part);
    curl_free(part);
    curl_url_cleanup(parsed);
    return copy;
}

char *sf_url_host(const char *url)
{
    g_autofree char *host = part_of(url, CURLUPART_HOST);

    return host ? g_ascii_strdown(host, -1) : NULL;
}

char *sf_url_path(const char *url)
{
    return part_of(url, CURLUPART_PATH);
}

bool sf_url_is_loopback(const char *url)
{
    g_autofree char *host = sf_url_host(url);
    struct in_addr address;

    if (!host)
        return false;
    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return strcmp(host, "localhost") == 0 || strcmp(host, "[::1]") == 0;
}

char *sf_url_origin(const char *url, GError **error)
{
    g_autofree char *scheme = part_of(url, CURLUPART_SCHEME);
    g_autofree char *user = part_of(url, CURLUPART_USER);
    g_autofree char *host = sf_url_host(url);
    g_autofree char *port = part_of(url, CURLUPART_PORT);
    bool plain = g_strcmp0(scheme, "http") == 0;

    if (!host || user || (!plain && g_strcmp0(scheme, "https") != 0)) {
        sf_fail(error, SF_ERROR_SETTINGS,
                "expected an address like https://example.my.salesforce.com");
        return NULL;
    }
    if (plain && !sf_url_is_loopback(url)) {
        sf_fail(error, SF_ERROR_SETTINGS,
                "plain http:// is accepted for loopback only, as it would expose the credentials: "
                "use https://%s",
                host);
        return NULL;
    }
    return g_strconcat(scheme, "://", host, port ? ":" : "", port, NULL);
}

bool sf_url_same_origin(const char *a, const char *b)
{
    g_autofree char *first = sf_url_origin(a, NULL);
    g_autofree char *second = sf_url_origin(b, NULL);

    return first && g_strcmp0(first, second) == 0;
}

void sf_form_add(GString *form, const char *name, const char *value)
{
    if (!value)
        return;
    g_string_append_printf(form, "%s%s=", form->len ? "&" : "", name);
    g_string_append_uri_escaped(form, value, NULL, false);
}

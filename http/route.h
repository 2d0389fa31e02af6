/* The way to a server: its proxy, the certificates on both sides, and what their failures mean. */
#pragma once

#include <curl/curl.h>

#include "base/error.h"

/* Strings are NULL when unset. */
typedef struct {
    const char *ca_file; /* trusted besides the system's authorities */
    const char *proxy;   /* NULL: the usual environment variables */
    const char *proxy_user, *proxy_password;
    const char *client_cert; /* PEM or PKCS#12 */
    const char *client_key, *client_cert_password;
} SfRouteSettings;

typedef struct SfRoute SfRoute;

/* Copies `settings`. The caller owns the result; an unreadable file is SF_ERROR_SETTINGS. */
SfRoute *sf_route_new(const SfRouteSettings *settings, GError **error);

/* Accepts NULL. */
void sf_route_free(SfRoute *route);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SfRoute, sf_route_free)

/* Sets up `easy` for a request to `origin`. */
bool sf_route_apply(const SfRoute *route, CURL *easy, const char *origin, GError **error);

/* Fails with SF_ERROR_SETTINGS and the cure if a transfer that ended with `code`, and libcurl's
 * words `detail`, met a fault of the route that no retry can mend. */
bool sf_route_check(CURL *easy, CURLcode code, const char *detail, GError **error);

/* The signed assertion of the JWT bearer flow. */
#pragma once

#include "oauth/connection.h"

/* An RS256 JWT for the credentials' app and user, good for a few minutes. The caller frees it;
 * an unusable key is SF_ERROR_SETTINGS. */
char *sf_jwt_assertion(const SfCredentials *credentials, GError **error);

/* Base64 in its URL alphabet, unpadded. The caller frees. */
char *sf_base64url(const void *bytes, size_t length);

/* The assertion's `aud`, which the caller frees. */
char *sf_jwt_audience(const SfCredentials *credentials);

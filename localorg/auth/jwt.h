/* The signed parts of signing in: JWT assertions and PKCE challenges. */
#pragma once

#include "localorg/json.h"

/* Whether `path` holds a PEM certificate or public key. */
bool jwt_check_key(const char *path, GError **error);

/* The claims of `assertion`, for the caller to free; NULL unless the key signed it with RS256. */
cJSON *jwt_verify(const char *assertion, const char *key_path);

bool pkce_matches(const char *verifier, const char *challenge);

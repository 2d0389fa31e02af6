/* Holds an access token, and gets the next when the org refuses it. Serves several threads. */
#pragma once

#include "oauth/token.h"

typedef struct SfSession SfSession;

/* Signs in. `http` must outlive the session, which the caller owns. */
SfSession *sf_session_open(const SfConnectionSettings *settings, SfHttp *http,
                           const SfContext *context, GError **error);

/* Accepts NULL. */
void sf_session_free(SfSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SfSession, sf_session_free)

/* The token that opened the session, borrowed. Its host and identity hold for every later one. */
const SfToken *sf_session_first_token(const SfSession *session);

/* The user whom the credentials name, borrowed; NULL for a flow that names none. */
const char *sf_session_username(const SfSession *session);

/* The current access token, which the caller frees. */
char *sf_session_access_token(SfSession *session);

/* Replaces the access token `refused`, unless another thread already has. A ready access token
 * cannot be replaced: SF_ERROR_AUTH. */
bool sf_session_renew(SfSession *session, const SfContext *context, const char *refused,
                      GError **error);

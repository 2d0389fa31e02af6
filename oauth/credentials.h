/* Settles which credentials to use: the options', else a stored login's, else the environment's. */
#pragma once

#include "oauth/connection.h"

typedef enum {
    SF_FLOW_NONE,
    SF_FLOW_ACCESS_TOKEN,
    SF_FLOW_REFRESH_TOKEN, /* also from a force:// URL */
    SF_FLOW_JWT,
    SF_FLOW_PASSWORD,
    SF_FLOW_CLIENT_CREDENTIALS,
    SF_FLOW_STORED_LOGIN,
} SfFlow;

/* Fills the zeroed `chosen` with all that the flow needs, except for a stored login, which leaves
 * it empty. Options are completed from the environment, but never with a secret that the
 * environment meant for another host or user. SF_FLOW_NONE sets SF_ERROR_SETTINGS. */
SfFlow sf_credentials_choose(const SfConnectionSettings *settings, SfCredentials *chosen,
                             GError **error);

/* The stored login that is asked for, or NULL. It is borrowed. */
const char *sf_credentials_alias(const SfConnectionSettings *settings);

/* Only the app (login_url, client_id and client_secret) by the same rules, for the browser flow. */
bool sf_credentials_choose_app(const SfConnectionSettings *settings, SfCredentials *chosen,
                               GError **error);

void sf_credentials_clear(SfCredentials *credentials);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SfCredentials, sf_credentials_clear)

/* The OAuth endpoints. */
#pragma once

#include "localorg/web/call.h"

Handler oauth_token, oauth_revoke, oauth_identity;

/* Stands for a user who signs in and approves at once. */
Handler oauth_authorize;

/* The loopback page to which the browser returns after a sign-in. */
#pragma once

#include "base/context.h"

typedef struct SfCallback SfCallback;

/* Listens on 127.0.0.1; port 0 takes any. The caller owns the result. */
SfCallback *sf_callback_listen(int port, GError **error);

/* The address to register with the app; borrowed. */
const char *sf_callback_url(const SfCallback *callback);

/* Serves visitors until one brings `state`, and returns its query's parameters, which the caller
 * owns. Running out of time is SF_ERROR_AUTH. */
GHashTable *sf_callback_wait(SfCallback *callback, const char *state, double minutes,
                             const SfContext *context, GError **error);

/* Accepts NULL. */
void sf_callback_free(SfCallback *callback);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SfCallback, sf_callback_free)

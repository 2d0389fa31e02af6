/* Which addresses may be sent a secret, and how text enters a URL. Results are the caller's. */
#pragma once

#include "base/error.h"

/* "https://host[:port]" of `url`, in lower case and without a default port. A bare host means
 * https. Plain http beyond loopback, other schemes and user names are SF_ERROR_SETTINGS; the
 * message never repeats the text, which may be a misplaced secret. */
char *sf_url_origin(const char *url, GError **error);

/* Whether both are usable and have one origin. */
bool sf_url_same_origin(const char *a, const char *b);

/* Parts of any URL or bare host; NULL if it cannot be read. */
char *sf_url_host(const char *url);
char *sf_url_path(const char *url);

/* Whether the host is this machine: localhost, 127.0.0.0/8 or ::1. */
bool sf_url_is_loopback(const char *url);

/* Appends name=value, escaped, to a form or a query. A NULL value adds nothing. */
void sf_form_add(GString *form, const char *name, const char *value);

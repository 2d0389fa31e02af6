/* The web server flow with PKCE: the user signs in in a browser, and we never see the password. */
#pragma once

#include "oauth/token.h"

typedef struct {
    int callback_port; /* 0 takes any */
    double wait_minutes;
    /* Brings the user to `url`; the browser will return to `callback_url`. */
    void (*show)(const char *url, const char *callback_url, void *data);
    void *data;
} SfBrowser;

/* Waits for the user, and fills the zeroed `token`. */
bool sf_browser_sign_in(const SfBrowser *browser, SfHttp *http, const SfContext *context,
                        const SfCredentials *app, SfToken *token, GError **error);

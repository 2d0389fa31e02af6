/* Logins on disk: one private JSON file each, under $SFBULK_HOME or else ~/.config/sfbulk. */
#pragma once

#include "oauth/token.h"

typedef struct {
    SfCredentials credentials; /* login_url, client_id, client_secret and refresh_token */
    SfToken token;             /* the last one issued, without its refresh_token */
} SfLogin;

void sf_login_clear(SfLogin *login);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SfLogin, sf_login_clear)

/* The file of the login called `alias`. The caller frees. */
char *sf_login_path(const char *alias);

/* The same, for a login that must exist: otherwise SF_ERROR_SETTINGS names those that do. */
char *sf_login_find(const char *alias, GError **error);

/* Where the successor of a refresh token from the options or the environment is kept, should the
 * org rotate it. The name is a digest, and tells nothing. The caller frees. */
char *sf_login_successor_path(const SfCredentials *credentials);

/* Fills the zeroed `login`. A damaged file, or one from a later release, is SF_ERROR_SETTINGS. */
bool sf_login_load(const char *path, SfLogin *login, GError **error);

/* Replaces the file whole and durably. Hold its lock. */
bool sf_login_save(const char *path, const SfCredentials *credentials, const SfToken *token,
                   GError **error);

/* Stores a fresh sign-in under `alias`, in place of any other. */
bool sf_login_store(const char *alias, const SfCredentials *app, const SfToken *token,
                    const SfContext *context, GError **error);

/* Keeps other processes and threads from using a login's refresh token. It ends with the process.
 */
typedef struct SfLoginLock SfLoginLock;

/* Makes the folder, and waits for the lock. The caller owns the result; NULL sets SF_ERROR_DISK or
 * SF_ERROR_STOPPED. */
SfLoginLock *sf_login_lock(const char *path, const SfContext *context, GError **error);

/* Accepts NULL. */
void sf_login_unlock(SfLoginLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SfLoginLock, sf_login_unlock)

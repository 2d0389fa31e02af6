/* SQLite with GError, for the run journal and the mirror. Failures are SF_ERROR_DISK and name the
 * database's file. */
#pragma once

#include <sqlite3.h>

#include "base/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close_v2)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

/* Opens the file, creating it with mode 0600. The caller owns the result. */
sqlite3 *sf_sqlite_open(const char *path, GError **error);

/* Sets `error` from the connection's last failure, and returns false. */
bool sf_sqlite_fail(sqlite3 *database, GError **error);

/* Runs statements that take no parameters. */
bool sf_sqlite_exec(sqlite3 *database, const char *sql, GError **error);

/* Prepares a statement and binds one argument for each letter of `types`: `i` an int64_t, `s` a
 * string or NULL, `b` an SfText as a blob. The arguments must outlive the statement, which the
 * caller owns. */
sqlite3_stmt *sf_sqlite_prepare(sqlite3 *database, GError **error, const char *sql,
                                const char *types, ...);

/* The same, run to its end. */
bool sf_sqlite_run(sqlite3 *database, GError **error, const char *sql, const char *types, ...);

/* Steps once: 1 for a row, 0 at the end, -1 with `error` set. */
int sf_sqlite_next(sqlite3_stmt *statement, GError **error);

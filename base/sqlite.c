#include "base/sqlite.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/text.h"

sqlite3 *sf_sqlite_open(const char *path, GError **error)
{
    g_autoptr(sqlite3) database = NULL;
    /* An absolute name is never read as a URI or as ":memory:". */
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    /* SQLite would make the file readable by all; its side files copy this one's mode. */
    int descriptor = open(absolute, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (descriptor >= 0)
        close(descriptor);
    if (sqlite3_open_v2(absolute, &database, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK) {
        sf_fail(error, SF_ERROR_DISK, "cannot open %s: %s", path, sqlite3_errmsg(database));
        return NULL;
    }
    return g_steal_pointer(&database);
}

bool sf_sqlite_fail(sqlite3 *database, GError **error)
{
    return sf_fail(error, SF_ERROR_DISK, "%s: %s", sqlite3_db_filename(database, "main"),
                   sqlite3_errmsg(database));
}

bool sf_sqlite_exec(sqlite3 *database, const char *sql, GError **error)
{
    return sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK ||
           sf_sqlite_fail(database, error);
}

static sqlite3_stmt *prepare(sqlite3 *database, GError **error, const char *sql, const char *types,
                             va_list arguments)
{
    g_autoptr(sqlite3_stmt) statement = NULL;
    int status = sqlite3_prepare_v2(database, sql, -1, &statement, NULL);

    for (int i = 0; status == SQLITE_OK && types[i]; i++) {
        if (types[i] == 'i') {
            status = sqlite3_bind_int64(statement, i + 1, va_arg(arguments, int64_t));
        } else if (types[i] == 's') {
            status = sqlite3_bind_text(statement, i + 1, va_arg(arguments, const char *), -1,
                                       SQLITE_STATIC);
        } else {
            SfText blob = va_arg(arguments, SfText);
            status = sqlite3_bind_blob64(statement, i + 1, blob.length ? blob.data : "",
                                         blob.length, SQLITE_STATIC);
        }
    }
    if (status != SQLITE_OK) {
        sf_sqlite_fail(database, error);
        return NULL;
    }
    return g_steal_pointer(&statement);
}

sqlite3_stmt *sf_sqlite_prepare(sqlite3 *database, GError **error, const char *sql,
                                const char *types, ...)
{
    va_list arguments;

    va_start(arguments, types);
    sqlite3_stmt *statement = prepare(database, error, sql, types, arguments);
    va_end(arguments);
    return statement;
}

bool sf_sqlite_run(sqlite3 *database, GError **error, const char *sql, const char *types, ...)
{
    va_list arguments;

    va_start(arguments, types);
    g_autoptr(sqlite3_stmt) statement = prepare(database, error, sql, types, arguments);
    va_end(arguments);
    return statement && sf_sqlite_next(statement, error) >= 0;
}

int sf_sqlite_next(sqlite3_stmt *statement, GError **error)
{
    int status = sqlite3_step(statement);

    if (status == SQLITE_ROW || status == SQLITE_DONE)
        return status == SQLITE_ROW;
    sf_sqlite_fail(sqlite3_db_handle(statement), error);
    return -1;
}

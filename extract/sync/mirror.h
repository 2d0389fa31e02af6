/* The SQLite file that sync keeps. Its own records are in tables whose names start with
 * `_sfbulk_`, as no object's can. */
#pragma once

#include "base/context.h"
#include "base/sqlite.h"

#define SF_MIRROR_FORMAT 1

/* One thread at a time. Other processes may read it meanwhile, or sync it in turn. */
typedef struct {
    sqlite3 *database;
    const SfContext *context;
} SfMirror;

/* Opens the file or makes it. One that is no database, has a newer format or mirrors another org
 * than `org` is SF_ERROR_SETTINGS, and is left as it was. The caller owns the result; `context`
 * must outlive it. */
SfMirror *sf_mirror_open(const char *path, const char *org, const SfContext *context,
                         GError **error);

/* The names of the objects that it holds. The caller owns the list. */
GPtrArray *sf_mirror_objects(SfMirror *mirror, GError **error);

/* Starts a transaction as the only writer, after a short wait for any other. */
bool sf_mirror_begin(SfMirror *mirror, GError **error);

/* Accepts NULL. */
void sf_mirror_free(SfMirror *mirror);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SfMirror, sf_mirror_free)

/* The state of the stand-in. One lock guards all of it; except where a header says otherwise,
 * functions that take an Org expect that lock to be held. */
#pragma once

#include "localorg/data/id.h"
#include "localorg/data/moment.h"
#include "localorg/data/store.h"
#include "localorg/refusal.h"
#include "localorg/settings.h"

typedef struct Sessions Sessions;

/* What has been spent of the daily allowances. */
typedef struct {
    gint64 since;
    gint64 requests, batches, query_jobs;
} Usage;

typedef struct {
    GMutex lock, turnstile;
    GCond changed;
    const char *const *start_flags;
    bool stopping;
    int resets;
    int held, leaving; /* requests that a fault holds, and those let go that have yet to end */
    int releases;
    bool discard_held;

    /* A reset makes the rest anew. */
    Settings *settings;
    Schema *schema;
    Store *store;
    Sessions *sessions;
    GPtrArray *jobs;    /* of Job, deleted ones too, in order of creation */
    GPtrArray *cursors; /* of the REST API's open queries */
    GArray *log;        /* of LogEntry */
    GPtrArray *late_calls;
    GHashTable *lock_failures; /* a row's text to how often it has been locked out */
    GRand *random;
    Usage usage;
    gint64 last_record_number;
    Id user_id, queue_id;
    gint64 stamp_second;
    MomentText stamp;
} Org;

/* `flags` must outlive the org. Neither function needs the lock. */
Org *org_new(const char *const *flags, GError **error);
void org_free(Org *org);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Org, org_free)

/* Threads get the lock in turn, so that a long job cannot starve requests. */
void org_lock(Org *org);
void org_unlock(Org *org);

/* Gives up the lock until org_notify is called or `deadline` (monotonic) passes; false then. */
bool org_wait(Org *org, gint64 deadline);
void org_notify(Org *org);

bool org_reset(Org *org, GError **error);

/* The org's clock, in milliseconds since 1970. */
gint64 org_now(const Org *org);

/* The clock in whole seconds, as records are stamped; borrowed until the next call. */
const char *org_stamp(Org *org);

/* Starts a new day's count if the last has run out. */
Usage *org_usage(Org *org);

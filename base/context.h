/* Where a piece of work logs to, and how it is told to stop. There is no global state, so two
 * runs can share a process. Every function may be called from any thread. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "base/error.h"

typedef enum {
    SF_LOG_ERROR,
    SF_LOG_WARNING,
    SF_LOG_INFO,
    SF_LOG_DEBUG,
    SF_LOG_TRACE,
} SfLogLevel;

/* `message` may hold control characters from data: whoever prints it escapes them. */
typedef void (*SfLogFunc)(SfLogLevel level, const char *message, void *data);

/* All zeros is valid, and silent. A child, `{.parent = p}`, logs through its parent and stops when
 * either is told to. */
typedef struct SfContext {
    const struct SfContext *parent;
    SfLogLevel level;
    SfLogFunc log;
    void *log_data;
    bool muted;       /* for a child: nothing is logged through it */
    atomic_bool stop; /* a signal handler may set it */
} SfContext;

void sf_log(const SfContext *context, SfLogLevel level, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* False, with SF_ERROR_STOPPED, once a stop has been asked for. */
bool sf_context_check(const SfContext *context, GError **error);

/* Sleeps, but fails like sf_context_check within 50 ms of a stop. */
bool sf_context_sleep(const SfContext *context, int64_t milliseconds, GError **error);

/* run.json: which command a run folder belongs to, and how far it came. It holds no secret. */
#pragma once

#include "cli/arguments.h"

typedef enum {
    SF_STATE_RUNNING, /* or killed */
    SF_STATE_STOPPED,
    SF_STATE_FINISHED,
    SF_STATE_ABORTED,
    SF_STATE_UNMATCHED, /* aborted, but without its input, so another abort may add to that */
} SfRunState;

typedef struct {
    SfArguments *arguments;
    GPtrArray *concealed; /* names of the parameters that were left out of `arguments` */
    char *working_folder;
    int64_t started; /* seconds since 1970 */
    SfRunState state;
    bool rehearsal;     /* it changes no org */
    bool sent;          /* the org has, or had, jobs of this run */
    bool spooled;       /* it finished, and its only copy of the input is gone */
    char *input_digest; /* of that copy, if it was standard input; may be NULL */
} SfRecord;

/* A record of a run that starts now, here, once it is prepared. The caller owns the result. */
SfRecord *sf_record_new(const SfArguments *arguments, const SfInvocation *invocation);

/* Sets `record` to the folder's record, which the caller owns, or to NULL if it has none. */
bool sf_record_load(const char *folder, SfRecord **record, GError **error);

bool sf_record_save(const SfRecord *record, const char *folder, GError **error);

bool sf_record_is_over(const SfRecord *record);

/* Whether both would put the same rows into the same object, however they are tuned. */
bool sf_record_same_work(const SfRecord *a, const SfRecord *b);

/* Accepts NULL. */
void sf_record_free(SfRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SfRecord, sf_record_free)

/* A run's hold on its folder: whether it may have it, and what it leaves there at the end. */
#pragma once

#include "cli/run_folder.h"

/* Starts as zeros, but for `run`, whose `folder` it sets. */
typedef struct {
    SfRun *run;
    SfRunFolder *folder;
    SfRecord *record;   /* this process's, once it is saved */
    cJSON *stored;      /* the summary of a run that is over, and so is not run again */
    bool without_input; /* set it if the jobs were only collected: the earlier command stands */
    bool reads_stdin;
} SfClaim;

/* Takes the folder `out`, or a new dated one if that is NULL, for a command that was typed. */
bool sf_claim_take(SfClaim *claim, const char *out, const SfArguments *arguments,
                   const SfInvocation *invocation, GError **error);

/* Takes a folder that must hold a run, and changes nothing in it. */
bool sf_claim_reopen(SfClaim *claim, const char *path, GError **error);

/* Records in a reopened folder that `arguments` is now running. */
bool sf_claim_renew(SfClaim *claim, const SfArguments *arguments, const SfInvocation *invocation,
                    GError **error);

/* Whether an earlier process may have left jobs whose results are not stored. */
bool sf_claim_has_open_jobs(const SfClaim *claim);

/* Settles the folder, if there is one, after a run that failed with `cause` or, given NULL, ended.
 * Returns the summary, which the caller owns. */
cJSON *sf_claim_conclude(SfClaim *claim, const SfCommand *command, const GError *cause);

void sf_claim_clear(SfClaim *claim);

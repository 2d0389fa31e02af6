/* The folder of a run, held against other processes for as long as the handle lives. Failures
 * mean that the command cannot start. */
#pragma once

#include "cli/record.h"

typedef struct {
    char *path;
    SfRecord *earlier; /* what it held when it was opened; NULL if no run */
    bool dated;        /* made under sfbulk-runs/, and not named by the user */
    int lock;
} SfRunFolder;

/* Opens a folder that exists. The caller owns the result. */
SfRunFolder *sf_run_folder_open(const char *path, GError **error);

/* Makes a new folder under sfbulk-runs/ and saves `record` in it. Fails if that could repeat the
 * work of an unfinished run there. */
SfRunFolder *sf_run_folder_new_dated(const SfRecord *record, GError **error);

/* Removes a dated folder, and sfbulk-runs/ if that leaves it empty. */
void sf_run_folder_discard(const SfRunFolder *folder);

/* Accepts NULL. */
void sf_run_folder_free(SfRunFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SfRunFolder, sf_run_folder_free)

/* Whether a step that sends has started in or under the folder. */
bool sf_run_folder_has_journal(const char *path);

/* Whether the org may have rows from the run that `record` describes. */
bool sf_run_may_have_sent(const char *path, const SfRecord *record);

/* The paths of the copies of input that the run made, a step's newest last. The caller owns the
 * list. */
GPtrArray *sf_run_folder_spools(const char *path, const SfRecord *record);

/* Fails if the run would overwrite one of `inputs` with its results. */
bool sf_run_folder_check_inputs(const char *path, const GPtrArray *inputs, GError **error);

/* "sfbulk VERB DIR", ready for a shell in any folder. The caller frees it. */
char *sf_run_folder_command(const char *path, const char *verb);

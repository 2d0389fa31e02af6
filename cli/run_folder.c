#include "cli/run_folder.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/lock.h"
#include "buffer/journal.h"

#define RUNS_FOLDER "sfbulk-runs"
#define SPOOL_PATTERN "*.spool"
/* A file's time comes from a coarser clock than ours. */
#define CLOCK_SLACK_SECONDS 2

SfRunFolder *sf_run_folder_open(const char *path, GError **error)
{
    g_autoptr(SfRunFolder) folder = g_new0(SfRunFolder, 1);

    folder->path = g_strdup(path);
    folder->lock = sf_run_folder_lock(path, error);
    if (folder->lock < 0 || !sf_record_load(path, &folder->earlier, error))
        return NULL;
    return g_steal_pointer(&folder);
}

void sf_run_folder_free(SfRunFolder *folder)
{
    if (!folder)
        return;
    if (folder->lock >= 0)
        close(folder->lock);
    sf_record_free(folder->earlier);
    g_free(folder->path);
    g_free(folder);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static GPtrArray *find_files(const char *folder, const char *pattern, int64_t changed_since)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    FTS *walk = fts_open((char *[]){(char *)folder, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);

    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_D && entry->fts_level > 0 &&
            sf_folder_holds_run(entry->fts_path))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F && entry->fts_statp->st_mtime >= changed_since &&
                 g_pattern_match_simple(pattern, entry->fts_name))
            g_ptr_array_add(paths, g_strdup(entry->fts_path));
    }
    if (walk)
        fts_close(walk);
    return paths;
}

bool sf_run_folder_has_journal(const char *path)
{
    g_autoptr(GPtrArray) journals = find_files(path, SF_JOURNAL_NAME, 0);
    struct stat status;

    for (size_t i = 0; i < journals->len; i++)
        if (stat(journals->pdata[i], &status) == 0 && status.st_size > 0)
            return true;
    return false;
}

bool sf_run_may_have_sent(const char *path, const SfRecord *record)
{
    return record->sent || (record->state == SF_STATE_RUNNING && !record->rehearsal &&
                            sf_run_folder_has_journal(path));
}

GPtrArray *sf_run_folder_spools(const char *path, const SfRecord *record)
{
    /* --out may name a folder that had the user's own files in it. */
    return find_files(path, SPOOL_PATTERN, record->started - CLOCK_SLACK_SECONDS);
}

char *sf_run_folder_command(const char *path, const char *verb)
{
    static const char plain[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "/._-+,:@";
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *quoted = g_shell_quote(absolute);

    return g_strdup_printf("sfbulk %s %s", verb,
                           absolute[strspn(absolute, plain)] ? quoted : absolute);
}

static bool is_in_use(const char *path)
{
    int descriptor = sf_folder_lock(path, LOCK_SH | LOCK_NB);

    if (descriptor < 0)
        return errno == EWOULDBLOCK;
    close(descriptor);
    return false;
}

static bool check_no_twin_in(const char *path, const SfRecord *record, GError **error)
{
    g_autoptr(SfRecord) other = NULL;

    if (!sf_record_load(path, &other, NULL) || !other || sf_record_is_over(other) ||
        other->rehearsal || !sf_record_same_work(record, other))
        return true;
    bool running = is_in_use(path);
    if (!running && !sf_run_may_have_sent(path, other))
        return true;
    g_autofree char *resume = sf_run_folder_command(path, "resume");
    g_autofree char *abort = sf_run_folder_command(path, "abort");
    return sf_fail(error, SF_ERROR_SETTINGS,
                   "%s holds an unfinished run of this command, and starting afresh could apply "
                   "its rows twice.%s\n"
                   "  To carry it on:        %s\n"
                   "  To stop it for good:   %s\n"
                   "  To run again anyway, name a new folder with --out.",
                   path, running ? " It is still running; should it stop early:" : "", resume,
                   abort);
}

static bool check_no_twin(const SfRecord *record, GError **error)
{
    g_autoptr(GDir) runs = g_dir_open(RUNS_FOLDER, 0, NULL);

    for (const char *name; runs && (name = g_dir_read_name(runs));) {
        g_autofree char *path = g_build_filename(RUNS_FOLDER, name, NULL);
        if (!check_no_twin_in(path, record, error))
            return false;
    }
    return true;
}

static SfRunFolder *add_dated(const SfRecord *record, GError **error)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *date = g_date_time_format(now, "%Y-%m-%d_%H%M%S");
    const char *command = record->arguments->command->name;
    g_autofree char *path = g_strdup_printf(RUNS_FOLDER "/%s_%s", date, command);

    for (int number = 2; mkdir(path, 0700) != 0; number++) {
        if (errno != EEXIST) {
            sf_fail_errno(error, SF_ERROR_SETTINGS, "cannot create the run folder %s", path);
            return NULL;
        }
        g_free(path);
        path = g_strdup_printf(RUNS_FOLDER "/%s_%s_%d", date, command, number);
    }
    g_autoptr(SfRunFolder) folder = sf_run_folder_open(path, error);
    if (!folder || !sf_record_save(record, path, error)) {
        sf_remove_tree(path);
        return NULL;
    }
    folder->dated = true;
    return g_steal_pointer(&folder);
}

/* Two commands that start together take turns, so that the second sees the first. */
static int lock_runs_folder(GError **error)
{
    while (g_mkdir_with_parents(RUNS_FOLDER, 0700) == 0) {
        int descriptor = sf_folder_lock(RUNS_FOLDER, LOCK_EX);
        struct stat status;
        if (descriptor < 0 && errno != ENOENT)
            break;
        if (descriptor < 0)
            continue;
        if (fstat(descriptor, &status) != 0 || status.st_nlink > 0)
            return descriptor;
        close(descriptor); /* the process before us removed it */
    }
    sf_fail_errno(error, SF_ERROR_SETTINGS, "name a run folder with --out: cannot use %s",
                  RUNS_FOLDER);
    return -1;
}

SfRunFolder *sf_run_folder_new_dated(const SfRecord *record, GError **error)
{
    int turn = lock_runs_folder(error);

    if (turn < 0)
        return NULL;
    SfRunFolder *folder =
        record->rehearsal || check_no_twin(record, error) ? add_dated(record, error) : NULL;
    rmdir(RUNS_FOLDER);
    close(turn);
    return folder;
}

void sf_run_folder_discard(const SfRunFolder *folder)
{
    int turn = sf_folder_lock(RUNS_FOLDER, LOCK_EX);

    sf_remove_tree(folder->path);
    if (turn >= 0) {
        rmdir(RUNS_FOLDER);
        close(turn);
    }
}

static bool is_result_in(const char *folder, const char *file)
{
    static const char *const results[] = {"successful.csv", "failed.csv", "unprocessed.csv", NULL};
    g_autofree char *parent = g_path_get_dirname(file);
    g_autofree char *inside = g_strconcat(folder, "/", NULL);

    return g_strv_contains(results, strrchr(file, '/') + 1) &&
           (strcmp(parent, folder) == 0 ||
            (g_str_has_prefix(file, inside) && !sf_folder_holds_run(parent) &&
             sf_run_folder_has_journal(parent)));
}

bool sf_run_folder_check_inputs(const char *path, const GPtrArray *inputs, GError **error)
{
    g_autofree char *folder = realpath(path, NULL);

    for (size_t i = 0; folder && i < inputs->len; i++) {
        const char *input = inputs->pdata[i];
        g_autofree char *file = realpath(strcmp(input, "-") == 0 ? "/dev/stdin" : input, NULL);
        if (file && is_result_in(folder, file))
            return sf_fail(error, SF_ERROR_SETTINGS,
                           "the input %s is one of this run folder's own result files, and would "
                           "be overwritten; give --out a new folder",
                           file);
    }
    return true;
}

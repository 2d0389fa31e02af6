/* Refuses a graph whose steps would spoil each other's files, or those of the run. */
#include <stdlib.h>

#include "base/file.h"
#include "buffer/journal.h"
#include "graph/node.h"

/* Links are followed as far as the path exists. The caller frees the result. */
static char *real_path(const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    char *real = realpath(absolute, NULL);

    if (real || strcmp(absolute, "/") == 0)
        return real ? real : g_steal_pointer(&absolute);
    g_autofree char *parent = g_path_get_dirname(absolute);
    g_autofree char *real_parent = real_path(parent);
    return g_build_filename(real_parent, strrchr(absolute, '/'), NULL);
}

/* Adds the file's real path to `owners`, with words for whose it is. */
static void reserve(GHashTable *owners, const char *folder, const char *name, const char *owner)
{
    g_autofree char *path = g_build_filename(folder ? folder : "", name, NULL);

    g_hash_table_insert(owners, real_path(path), g_strdup(owner));
}

static void reserve_results(GHashTable *owners, const SfNode *node)
{
    g_autofree char *owner = g_strdup_printf("step \"%s\" keeps its results", node->spec->name);

    reserve(owners, node->folder, SF_JOURNAL_NAME, owner);
    for (const char *const *output = node->spec->type->outputs; output && *output; output++) {
        g_autofree char *name = g_strconcat(*output, ".csv", NULL);
        if (!sf_node_is_connected((void *)node, *output))
            reserve(owners, node->folder, name, owner);
    }
}

static bool is_standard_stream(const char *file)
{
    return strcmp(file, "-") == 0;
}

static bool reads(const SfNode *node)
{
    return node->spec->type->input == SF_INPUT_NONE;
}

static void reserve_files(GHashTable *owners, const SfGraph *graph)
{
    static const char *const run_files[] = {SF_RUN_RECORD_NAME, SF_RUN_SUMMARY_NAME,
                                            SF_SENDERS_LEDGER_NAME};

    for (size_t i = 0; graph->scope->folder && i < G_N_ELEMENTS(run_files); i++)
        reserve(owners, graph->scope->folder, run_files[i], "the run keeps its records");
    for (size_t i = 0; i < graph->nodes->len; i++) {
        const SfNode *node = graph->nodes->pdata[i];
        const char *file = sf_step_file(node->step);
        if (node->folder && node->spec->type->sends && !node->spec->type->nests)
            reserve_results(owners, node);
        if (!file || !reads(node) || is_standard_stream(file) ||
            !(node->replayed || graph->scope->replayed))
            continue;
        g_autofree char *owner = g_strdup_printf(
            "step \"%s\" reads the rows to load, as a rerun must do again", node->spec->name);
        reserve(owners, NULL, file, owner);
    }
}

/* `users` maps a use, in words, to the name of the only step that may have it. */
static bool claim(GHashTable *users, const SfNode *node, const char *use, GError **error)
{
    const char *other = g_hash_table_lookup(users, use);

    g_hash_table_insert(users, g_strdup(use), node->spec->name);
    return !other || sf_fail(error, SF_ERROR_SETTINGS,
                             "the steps \"%s\" and \"%s\" both %s; use one step, with two hops",
                             other, node->spec->name, use);
}

static bool check_file(const SfNode *node, GHashTable *owners, GHashTable *users, GError **error)
{
    const char *file = sf_step_file(node->step);

    if (file && reads(node) && is_standard_stream(file))
        return claim(users, node, "read standard input", error);
    if (!file || reads(node) || is_standard_stream(file) || sf_path_is_stream(file))
        return true;
    g_autofree char *path = real_path(file);
    g_autofree char *use = g_strconcat("write ", path, NULL);
    const char *owner = g_hash_table_lookup(owners, path);
    if (!owner)
        return claim(users, node, use, error);
    sf_fail(error, SF_ERROR_SETTINGS, "file: %s is where %s; choose another", path, owner);
    return sf_node_blame(node);
}

bool sf_graph_check_files(const SfGraph *graph, GError **error)
{
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) users = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    reserve_files(owners, graph);
    for (size_t i = 0; i < graph->nodes->len; i++)
        if (!check_file(graph->nodes->pdata[i], owners, users, error))
            return false;
    return true;
}

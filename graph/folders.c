/* Where in the run folder each step keeps its files. */
#include "base/file.h"
#include "graph/node.h"

#define RECORD_NAME "steps.json"
#define RECORD_VERSION 1

static bool is_source(const SfNode *node)
{
    return node->inputs->len == 0 && !node->spec->type->sends;
}

void sf_graph_assign_folders(SfGraph *graph)
{
    const char *folder = graph->scope->folder;
    size_t senders = 0, sources = 0;

    for (size_t i = 0; i < graph->nodes->len; i++) {
        const SfNode *node = graph->nodes->pdata[i];
        senders += node->spec->type->sends;
        sources += is_source(node);
    }
    bool simple = senders == 1 && !sf_transformation_nests(graph->resolved);
    for (size_t i = 0; folder && i < graph->nodes->len; i++) {
        SfNode *node = graph->nodes->pdata[i];
        bool on_top = simple && (node->spec->type->sends || (is_source(node) && sources == 1));
        g_autofree char *name = on_top ? NULL : sf_file_name_for(node->spec->name);
        node->folder = g_build_filename(folder, name, NULL);
    }
}

/* The keys are the folders of the steps that send, from the scope's; the values are their names. */
static cJSON *list_senders(const SfGraph *graph)
{
    cJSON *senders = cJSON_CreateObject();

    for (size_t i = 0; i < graph->nodes->len; i++) {
        const SfNode *node = graph->nodes->pdata[i];
        if (!node->spec->type->sends)
            continue;
        g_autofree char *name = g_path_get_basename(node->folder);
        bool on_top = strcmp(node->folder, graph->scope->folder) == 0;
        cJSON_AddStringToObject(senders, on_top ? "." : name, node->spec->name);
    }
    return senders;
}

static const cJSON *first_missing(const cJSON *senders, const cJSON *from)
{
    const cJSON *sender;

    cJSON_ArrayForEach (sender, senders)
        if (!sf_json_string(from, sender->string))
            return sender;
    return NULL;
}

static cJSON *load_record(const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return cJSON_CreateObject();
    g_autoptr(cJSON) record = sf_json_load(path, error);
    if (sf_json_integer(record, "version") <= RECORD_VERSION)
        return g_steal_pointer(&record);
    sf_fail(error, SF_ERROR_SETTINGS, "%s was written by a newer release; upgrade sfbulk", path);
    return NULL;
}

bool sf_graph_claim_folders(const SfGraph *graph, GError **error)
{
    const char *folder = graph->scope->folder;

    if (!folder || !graph->resolved->path)
        return true;
    g_autofree char *path = g_build_filename(folder, RECORD_NAME, NULL);
    g_autoptr(cJSON) record = load_record(path, error);
    g_autoptr(cJSON) senders = list_senders(graph);
    const cJSON *earlier = cJSON_GetObjectItemCaseSensitive(record, "senders");
    const cJSON *added = first_missing(senders, earlier);

    if (!record || !added)
        return record != NULL;
    const cJSON *gone = cJSON_IsObject(earlier) ? first_missing(earlier, senders) : NULL;
    if (gone)
        return sf_fail(error, SF_ERROR_SETTINGS,
                       "the steps that send are not those of the run in %s, so \"%s\" could send "
                       "again what was sent there; restore the transformation, or use a new --out",
                       folder, added->valuestring);

    g_autoptr(cJSON) updated = cJSON_CreateObject();
    cJSON_AddNumberToObject(updated, "version", RECORD_VERSION);
    cJSON_AddItemToObject(updated, "senders", g_steal_pointer(&senders));
    return sf_folder_make(folder, error) && sf_json_save(path, updated, error);
}

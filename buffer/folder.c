#include "buffer/folder.h"

#include <unistd.h>

/* The window, wave and slot at the start of sf_buffer_name, which a buffer's retries share. */
#define PLACE_LENGTH 18

char *sf_buffer_prefix(const char *run_folder, const char *step)
{
    g_autofree char *run =
        run_folder ? g_canonicalize_filename(run_folder, NULL) : g_uuid_string_random();
    g_autofree char *identity = g_strconcat(run, "\n", step, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    g_autofree char *name = sf_file_name_for(step);

    return g_strdup_printf("%.12s-%s-", digest, name);
}

char *sf_buffer_folder_path(const SfBufferFolder *folder, const char *name)
{
    return g_strconcat(folder->path, "/", folder->prefix, name, NULL);
}

void sf_buffer_folder_assign(const SfBufferFolder *folder, SfBuffer *buffer)
{
    g_autofree char *name = sf_buffer_name(buffer);

    g_free(buffer->path);
    buffer->path = sf_buffer_folder_path(folder, name);
}

static GHashTable *places_of(const GPtrArray *windows)
{
    GHashTable *places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (size_t i = 0; windows && i < windows->len; i++) {
        const SfWindow *window = windows->pdata[i];
        for (size_t slot = 0; slot < window->buffers->len; slot++) {
            const SfBuffer *buffer = sf_window_buffer(window, slot);
            g_autofree char *name = buffer ? sf_buffer_name(buffer) : NULL;
            if (name)
                g_hash_table_add(places, g_strndup(name, PLACE_LENGTH));
        }
    }
    return places;
}

void sf_buffer_folder_sweep(const SfBufferFolder *folder, const GPtrArray *kept)
{
    g_autoptr(GDir) listing = g_dir_open(folder->path, 0, NULL);
    g_autoptr(GHashTable) kept_places = places_of(kept);
    const char *name;

    while (listing && (name = g_dir_read_name(listing))) {
        if (!g_str_has_prefix(name, folder->prefix))
            continue;
        g_autofree char *place = g_strndup(name + strlen(folder->prefix), PLACE_LENGTH);
        g_autofree char *path = g_build_filename(folder->path, name, NULL);
        if (!g_str_has_suffix(name, ".csv") || !g_hash_table_contains(kept_places, place))
            unlink(path);
    }
}

void sf_buffer_folder_clear(SfBufferFolder *folder)
{
    g_clear_pointer(&folder->path, g_free);
    g_clear_pointer(&folder->prefix, g_free);
}

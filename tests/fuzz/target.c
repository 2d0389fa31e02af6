#include "tests/fuzz/target.h"

#include <stdlib.h>

#include "base/file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char *folder;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* GLib only warns of misuse, such as an error that is set twice. */
    g_log_set_always_fatal(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
    fuzz_one((SfText){(const char *)data, size});
    return 0;
}

SfText fuzz_cut(SfText *input, char separator)
{
    const char *end = input->length ? memchr(input->data, separator, input->length) : NULL;
    SfText part = {input->data, end ? (size_t)(end - input->data) : input->length};

    *input = end ? (SfText){end + 1, input->length - part.length - 1} : sf_text("");
    return part;
}

static void remove_folder(void)
{
    sf_remove_tree(folder);
}

const char *fuzz_folder(void)
{
    if (!folder) {
        folder = g_dir_make_tmp("sfbulk-fuzz-XXXXXX", NULL);
        g_assert_nonnull(folder);
        atexit(remove_folder);
    }
    return folder;
}

char *fuzz_save(const char *name, SfText content)
{
    char *path = g_build_filename(fuzz_folder(), name, NULL);

    /* A new file, since file systems flush one that is truncated and written again. */
    sf_remove_tree(path);
    g_assert_true(g_file_set_contents_full(path, content.data, (gssize)content.length,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

void fuzz_check_outcome(bool succeeded, const GError *error)
{
    g_assert_true(succeeded ? !error : error && *error->message);
}

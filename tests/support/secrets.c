#include "tests/support/secrets.h"

static void assert_free_of(SfText content, const char *name, const GPtrArray *secrets)
{
    for (size_t i = 0; i < secrets->len; i++) {
        const char *secret = secrets->pdata[i];
        g_autofree char *escaped = g_uri_escape_string(secret, NULL, false);
        if (memmem(content.data, content.length, secret, strlen(secret)) ||
            memmem(content.data, content.length, escaped, strlen(escaped)))
            fail_msg("%s holds the secret %s", name, secret);
    }
}

static void search_tree(const char *path, const GPtrArray *secrets)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    g_autofree char *content = NULL;
    const char *name;
    size_t length;

    if (!folder) {
        assert_true(g_file_get_contents(path, &content, &length, NULL));
        assert_free_of((SfText){content, length}, path, secrets);
    }
    while (folder && (name = g_dir_read_name(folder)))
        search_tree(format("%s/%s", path, name), secrets);
}

void assert_no_secrets(Org *org, Outcome outcome, const char *const *more)
{
    g_autoptr(GPtrArray) secrets = g_ptr_array_new();
    const cJSON *known = org_secrets(org), *secret;

    cJSON_ArrayForEach (secret, known)
        g_ptr_array_add(secrets, secret->valuestring);
    assert_true(secrets->len > 0);
    for (; more && *more; more++)
        g_ptr_array_add(secrets, (char *)*more);
    assert_free_of(sf_text(outcome.out), "standard output", secrets);
    assert_free_of(sf_text(outcome.err), "standard error", secrets);
    search_tree(outcome.folder, secrets);
}

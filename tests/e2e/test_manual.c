/* Runs the `sh` blocks of each page of the manual in order, against a new stand-in, and follows
 * its links to other files. */
#include <unistd.h>

#include "tests/support/workplace.h"

typedef struct {
    const char *name;
} Page;

static int blocks_run;

static GMatchInfo *find_all(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, NULL);
    GMatchInfo *match;

    g_regex_match(regex, text, 0, &match);
    return match;
}

static void check_links(const char *page, const char *text)
{
    g_autoptr(GMatchInfo) match = find_all("\\]\\(([A-Za-z0-9_./-]+)[)#]", text);
    g_autofree char *folder = g_path_get_dirname(page);

    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *target = g_match_info_fetch(match, 1);
        if (access(format("%s/%s", folder, target), F_OK) != 0)
            fail_msg("%s links to %s, which does not exist", page, target);
    }
}

static void check_page(void **state)
{
    const Page *page = *state;
    const char *text = read_file(".", page->name);
    g_autoptr(GMatchInfo) match = find_all("^```sh\\n(.*?)^```", text);
    g_autoptr(GString) script = g_string_new("cp -r \"$0\" .\n");
    g_autofree char *samples = g_canonicalize_filename("samples", NULL);

    check_links(page->name, text);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL), blocks_run++) {
        g_autofree char *block = g_match_info_fetch(match, 1);
        g_string_append(script, block);
    }
    workplace_enter(NULL);
    assert_status(RUN(.program = "bash",
                      .args = LIST("-euxo", "pipefail", "-c", script->str, samples),
                      .env = here.env,
                      .more_env = LIST(format("PATH=%s:%s", built_path("."), g_getenv("PATH"))),
                      .folder = here.folder),
                  0);
}

static void the_pages_had_commands(G_GNUC_UNUSED void **state)
{
    assert_true(blocks_run >= 20);
}

int main(void)
{
    const struct CMUnitTest last[] = {cmocka_unit_test(the_pages_had_commands)};
    g_autoptr(GArray) pages = g_array_new(false, false, sizeof(Page));
    g_autoptr(GDir) docs = g_dir_open("docs", 0, NULL);
    const char *name;

    g_array_append_vals(pages, (Page[]){{"README.md"}, {"CONTRIBUTING.md"}}, 2);
    while ((name = g_dir_read_name(docs)))
        g_array_append_vals(pages, &(Page){format("docs/%s", name)}, 1);
    const Page *first = (Page *)pages->data;
    int failures = run_cases("pages", first, pages->len, sizeof(Page), &first->name, check_page);
    failures += cmocka_run_group_tests(last, NULL, NULL);
    workplace_leave();
    return failures;
}

#include "tests/support/workplace.h"

Workplace here;

int workplace_enter(G_GNUC_UNUSED void **state)
{
    if (here.org)
        org_reset(here.org);
    else
        here.org = org_start(NULL);
    here.env = org_environment(here.org, ORG_CLIENT_CREDENTIALS);
    here.folder = scratch_folder();
    return 0;
}

void workplace_leave(void)
{
    g_clear_pointer(&here.org, org_stop);
}

const char *path_here(const char *name)
{
    return format("%s/%s", here.folder, name);
}

bool exists_here(const char *name)
{
    return g_file_test(path_here(name), G_FILE_TEST_EXISTS);
}

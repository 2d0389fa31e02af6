#include "tests/support/reading.h"

static Bench shared;

void bench_start(void)
{
    shared.org = org_start(NULL);
}

void bench_stop(void)
{
    g_clear_pointer(&shared.org, org_stop);
}

const Bench *bench_fresh(void)
{
    org_reset(shared.org);
    shared.folder = scratch_folder();
    return &shared;
}

Program *bench_launch(const Bench *bench, const char *const *args)
{
    return program_start((Launch){.args = args,
                                  .env = org_environment(bench->org, ORG_CLIENT_CREDENTIALS),
                                  .more_env = LIST("SFBULK_RETRIES=2", "SFBULK_RETRY_DELAY_MS=1"),
                                  .folder = bench->folder});
}

void bench_add_accounts(const Bench *bench, int count)
{
    for (int i = 1; i <= count; i++)
        org_insert(bench->org, "Account", format("{\"Name\":\"A%d\"}", i));
}

bool bench_has_file(const Bench *bench, const char *name)
{
    return g_file_test(format("%s/%s", bench->folder, name), G_FILE_TEST_EXISTS);
}

const char *bench_last_query(const Bench *bench)
{
    const cJSON *jobs = org_jobs(bench->org);

    return org_text(cJSON_GetArrayItem(jobs, cJSON_GetArraySize(jobs) - 1), "query");
}

const cJSON *named_entry(const cJSON *object, const char *key, const char *name)
{
    const cJSON *entry;

    cJSON_ArrayForEach (entry, cJSON_GetObjectItemCaseSensitive(object, key))
        if (g_strcmp0(sf_json_string(entry, "name"), name) == 0)
            return entry;
    return NULL;
}

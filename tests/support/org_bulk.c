#include "tests/support/org_bulk.h"

const char *bulk_open(Org *org, const char *job, const char *csv)
{
    g_auto(GStrv) words = g_strsplit(job, " ", 3);
    const char *request = format("{'object':'%s','operation':'%s','externalIdFieldName':'%s'}",
                                 words[0], words[1], words[2] ? words[2] : "");
    OrgReply created = org_request(org, "POST", "jobs/ingest", quoted(request));

    assert_reply(created, 200, "Open");

    const char *path = format("jobs/ingest/%s", org_text(created.json, "id"));
    if (csv)
        assert_reply(org_request(org, "PUT", format("%s/batches", path), csv), 201, "");
    return path;
}

const char *bulk_load(Org *org, const char *job, const char *csv)
{
    const char *path = bulk_open(org, job, csv);

    assert_reply(org_request(org, "PATCH", path, CLOSE_JOB), 200, "UploadComplete");
    return path;
}

const cJSON *bulk_await(Org *org, const char *path)
{
    for (;; g_usleep(5000)) {
        const cJSON *job = org_request(org, "GET", path, NULL).json;

        assert_non_null(org_text(job, "state"));
        if (strstr("JobComplete Failed Aborted", org_text(job, "state")))
            return job;
    }
}

const char *bulk_state(Org *org, const char *path)
{
    return org_text(org_request(org, "GET", path, NULL).json, "state");
}

const char *bulk_part(Org *org, const char *path, const char *part)
{
    OrgReply reply = org_request(org, "GET", format("%s/%s", path, part), NULL);

    assert_int_equal(reply.status / 100, 2);
    return reply.body;
}

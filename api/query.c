#include "api/query.h"

#include <inttypes.h>

static const char *operation_name(bool all_rows)
{
    return all_rows ? "queryAll" : "query";
}

/* Either may be missing, and a gateway writes the Date header by a clock of its own. */
static int64_t org_clock(const SfReply *reply, const cJSON *job)
{
    const char *text = sf_json_string(job, "createdDate");
    g_autoptr(GDateTime) created = text ? g_date_time_new_from_iso8601(text, NULL) : NULL;
    int64_t served = sf_reply_date(reply);

    return created ? MAX(served, g_date_time_to_unix(created)) : served;
}

bool sf_query_create(SfOrg *org, const char *soql, bool all_rows, SfJobInfo *info,
                     int64_t *org_time, GError **error)
{
    g_autoptr(cJSON) body = cJSON_CreateObject();
    g_auto(SfReply) reply = {0};

    cJSON_AddStringToObject(body, "operation", operation_name(all_rows));
    cJSON_AddStringToObject(body, "query", soql);
    SfOrgRequest request = {.method = "POST", .path = "jobs/query", .json = body};
    g_autoptr(cJSON) job = sf_org_json(org, &request, &reply, error);
    if (!job)
        return false;
    *org_time = org_clock(&reply, job);
    return sf_job_info_parse(job, info, error);
}

bool sf_query_get(SfOrg *org, const char *job_id, SfJobInfo *info, GError **error)
{
    g_autofree char *path = g_strconcat("jobs/query/", job_id, NULL);
    g_autoptr(cJSON) job = sf_org_json(org, &(SfOrgRequest){.path = path}, NULL, error);

    return job && sf_job_info_parse(job, info, error);
}

static bool read_page_headers(const SfReply *reply, SfQueryPage *page, GError **error)
{
    const char *locator = sf_reply_header(reply, "Sforce-Locator");
    const char *rows = sf_reply_header(reply, "Sforce-NumberOfRecords");
    bool located = sf_is_given(locator);
    gint64 count;

    if (!located || !rows || !g_ascii_string_to_signed(rows, 10, 0, G_MAXINT64, &count, NULL))
        return sf_fail(error, SF_ERROR_INPUT,
                       "it has no usable %s header; check that no proxy removes headers",
                       located ? "Sforce-NumberOfRecords" : "Sforce-Locator");
    page->rows = count;
    page->next = strcmp(locator, "null") == 0 ? NULL : g_strdup(locator);
    return true;
}

bool sf_query_page(SfOrg *org, const char *job_id, const char *locator, int64_t max_rows,
                   const SfBodySink *sink, SfQueryPage *page, GError **error)
{
    g_autoptr(GString) path = g_string_new(NULL);
    g_auto(SfReply) reply = {0};

    g_string_printf(path, "jobs/query/%s/results?maxRecords=%" PRId64, job_id, max_rows);
    if (locator)
        g_string_append_uri_escaped(g_string_append(path, "&locator="), locator, NULL, false);
    return sf_org_send(org, &(SfOrgRequest){.path = path->str, .sink = sink}, &reply, error) &&
           read_page_headers(&reply, page, error);
}

bool sf_query_count(SfOrg *org, const char *soql, bool all_rows, int64_t *count, GError **error)
{
    g_autofree char *escaped = g_uri_escape_string(soql, NULL, false);
    g_autofree char *path = g_strconcat(operation_name(all_rows), "?q=", escaped, NULL);
    g_autoptr(cJSON) result = NULL;
    g_autoptr(GError) cause = NULL;

    if (!sf_org_probe(org, path, true, &result, &cause) && cause->code != SF_ERROR_NETWORK &&
        cause->code != SF_ERROR_SETTINGS) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    bool told = cJSON_IsNumber(cJSON_GetObjectItemCaseSensitive(result, "totalSize"));
    *count = told ? sf_json_integer(result, "totalSize") : -1;
    return true;
}

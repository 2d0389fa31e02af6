#include "localorg/web/call.h"

enum {
    MAX_JSON_BYTES = 16 << 20
};

Call *call_new(Org *org, const char *target)
{
    Call *call = g_new0(Call, 1);

    call->org = org;
    call->target = g_utf8_make_valid(target, -1);
    call->headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    call->parameters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    call->body = blob_new();
    call->reply = reply_new();
    return call;
}

void call_free(void *data)
{
    Call *call = data;

    g_free(call->method);
    g_free(call->target);
    g_free(call->path);
    g_free(call->base_url);
    g_clear_pointer(&call->headers, g_hash_table_unref);
    g_clear_pointer(&call->parameters, g_hash_table_unref);
    g_clear_pointer(&call->reply, reply_free);
    blob_unref(call->body);
    for (size_t i = 0; i < G_N_ELEMENTS(call->captures); i++)
        g_free(call->captures[i]);
    g_free(call);
}

Call *call_detach(Call *call)
{
    Call *detached = g_memdup2(call, sizeof *call);

    *call = (Call){.org = call->org, .reply = reply_new()};
    return detached;
}

static bool match_route(Call *call, const char *pattern, const char *path)
{
    char **capture = call->captures;

    for (; *pattern; pattern++) {
        size_t length = *pattern == '*' ? strcspn(path, "/") : *pattern == *path;

        if (length == 0)
            return false;
        if (*pattern == '*') {
            g_free(*capture);
            *capture++ = g_strndup(path, length);
        }
        path += length;
    }
    return !*path || g_str_equal(path, "/");
}

bool call_route(Call *call, const Route *routes, const char *path, GError **error)
{
    bool path_known = false;

    for (const Route *route = routes; route->handle; route++) {
        if (!match_route(call, route->pattern, path))
            continue;
        if (g_str_equal(route->method, call->method))
            return route->handle(call, error);
        path_known = true;
    }
    return path_known ? refuse(error, 405, "METHOD_NOT_ALLOWED", "HTTP Method '%s' not allowed.",
                               call->method)
                      : refuse_not_found(error);
}

static const char *look_up(GHashTable *table, const char *name)
{
    const char *value = g_hash_table_lookup(table, name);

    return value ? value : "";
}

const char *call_header(const Call *call, const char *lower_case_name)
{
    return look_up(call->headers, lower_case_name);
}

const char *call_parameter(const Call *call, const char *name)
{
    return look_up(call->parameters, name);
}

void call_add_parameters(Call *call, const char *form)
{
    GUriParamsIter pairs;
    char *name, *value;

    g_uri_params_iter_init(&pairs, form, -1, "&", G_URI_PARAMS_WWW_FORM);
    while (g_uri_params_iter_next(&pairs, &name, &value, NULL))
        g_hash_table_replace(call->parameters, name, value);
}

cJSON *call_parse_json(const char *text, GError **error)
{
    g_autoptr(cJSON) json = g_utf8_validate(text, -1, NULL) ? cJSON_Parse(text) : NULL;

    if (cJSON_IsObject(json))
        return g_steal_pointer(&json);
    refuse(error, 400, "JSON_PARSER_ERROR", "The request's body is not a JSON object");
    return NULL;
}

cJSON *call_json(const Call *call, GError **error)
{
    g_autofree char *text = blob_text(call->body, 0, MIN(blob_size(call->body), MAX_JSON_BYTES));

    return call_parse_json(text, error);
}

Reply *reply_new(void)
{
    Reply *reply = g_new0(Reply, 1);

    reply->headers = g_ptr_array_new_with_free_func(g_free);
    reply->text = g_string_new(NULL);
    return reply;
}

void reply_free(void *data)
{
    Reply *reply = data;

    g_ptr_array_unref(reply->headers);
    g_string_free(reply->text, true);
    blob_unref(reply->blob);
    g_free(reply);
}

void reply_header(Reply *reply, const char *name, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_ptr_array_add(reply->headers, g_strdup(name));
    g_ptr_array_add(reply->headers, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

bool reply_empty(Reply *reply, int status)
{
    reply->status = status;
    return true;
}

bool reply_json(Reply *reply, int status, cJSON *json)
{
    reply->content_type = "application/json;charset=UTF-8";
    json_write(reply->text, json);
    cJSON_Delete(json);
    return reply_empty(reply, status);
}

bool reply_csv(Reply *reply, Blob *blob, size_t offset, size_t length)
{
    reply->content_type = "text/csv";
    reply->blob = blob_ref(blob);
    reply->offset = offset;
    reply->length = length;
    return reply_empty(reply, 200);
}

void reply_page(Reply *reply, int status, const char *title)
{
    reply->status = status;
    reply->content_type = "text/html";
    g_string_printf(reply->text,
                    "<html><head><title>%d %s</title></head>\n<body><h1>%s</h1></body></html>\n",
                    status, title, title);
}

void reply_refusal(Reply *reply, const GError *error)
{
    cJSON *list = cJSON_CreateArray();
    cJSON *entry = json_append_object(list);

    json_put(entry, "errorCode", refusal_code(error));
    json_put(entry, "message", error->message);
    reply_json(reply, error->code, list);
}

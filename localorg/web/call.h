/* One request and its reply, apart from the connection that carries them. */
#pragma once

#include "localorg/data/blob.h"
#include "localorg/org.h"

/* The body is `text` and then a range of `blob`, if there is one. */
typedef struct {
    int status; /* 0 closes the connection instead */
    const char *content_type;
    GPtrArray *headers; /* names and values by turns */
    GString *text;
    Blob *blob;
    size_t offset, length;
    bool gzip, truncated;
} Reply;

typedef struct {
    Org *org;
    char *method;
    char *target; /* the path and query as sent */
    char *path;
    char *base_url;
    GHashTable *headers; /* by lower-case name */
    GHashTable *parameters;
    Blob *body;
    bool body_too_large, certificate_refused;
    int socket;

    /* Set on the way to the handler */
    int version;
    char *captures[2]; /* what each * of the route matched */
    const char *token;

    Reply *reply;
} Call;

/* A handler fills in the reply, or refuses. */
typedef bool Handler(Call *call, GError **error);

typedef struct {
    const char *method, *pattern;
    Handler *handle;
} Route;

Call *call_new(Org *org, const char *target);
void call_free(void *data);

/* A new call takes over the request, and leaves `call` with nothing but an empty reply. */
Call *call_detach(Call *call);

/* Finds `path` among `routes`, which end with an empty one, and runs the handler. */
bool call_route(Call *call, const Route *routes, const char *path, GError **error);

/* These give "" for what is absent. */
const char *call_header(const Call *call, const char *lower_case_name);
const char *call_parameter(const Call *call, const char *name);

/* Adds the pairs of a query string or form to the parameters. */
void call_add_parameters(Call *call, const char *form);

/* The body, which must be a JSON object; or one of its parts. The caller frees the result. */
cJSON *call_json(const Call *call, GError **error);
cJSON *call_parse_json(const char *text, GError **error);

Reply *reply_new(void);
void reply_free(void *data);
void reply_header(Reply *reply, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* These give true, for a handler to return. reply_json frees `json`. */
bool reply_empty(Reply *reply, int status);
bool reply_json(Reply *reply, int status, cJSON *json);
bool reply_csv(Reply *reply, Blob *blob, size_t offset, size_t length);

void reply_page(Reply *reply, int status, const char *title);
void reply_refusal(Reply *reply, const GError *error);

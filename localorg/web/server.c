#include "localorg/web/server.h"

#include <arpa/inet.h>
#include <errno.h>
#include <gnutls/gnutls.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "localorg/web/api.h"
#include "localorg/web/exchange.h"
#include "localorg/web/response.h"

/* Room for the longest query that fits in a URL, and for reading uploads in large pieces. */
enum {
    CONNECTION_MEMORY = 256 * 1024
};

struct Server {
    Org *org;
    struct MHD_Daemon *daemon;
    char *url;
    char *certificate, *key, *client_authority; /* PEM text, or NULL */
};

static void *begin_call(void *data, const char *target, struct MHD_Connection *connection)
{
    const Server *server = data;

    (void)connection;
    return call_new(server->org, target);
}

static void end_call(void *data, struct MHD_Connection *connection, void **call,
                     enum MHD_RequestTerminationCode why)
{
    (void)data, (void)connection, (void)why;
    g_clear_pointer(call, call_free);
}

static enum MHD_Result copy_header(void *data, enum MHD_ValueKind kind, const char *name,
                                   const char *value)
{
    Call *call = data;

    (void)kind;
    g_hash_table_replace(call->headers, g_ascii_strdown(name, -1), g_utf8_make_valid(value, -1));
    return MHD_YES;
}

static bool has_trusted_certificate(struct MHD_Connection *connection)
{
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION);
    unsigned problems;

    return gnutls_certificate_verify_peers2(info->tls_session, &problems) == 0 && problems == 0;
}

static void read_head(const Server *server, Call *call, struct MHD_Connection *connection,
                      const char *method, const char *path)
{
    const char *query = strchr(call->target, '?');

    call->method = g_utf8_make_valid(method, -1);
    call->path = g_utf8_make_valid(path, -1);
    MHD_get_connection_values(connection, MHD_HEADER_KIND, copy_header, call);
    call_add_parameters(call, query ? query + 1 : "");
    call->socket =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    call->certificate_refused = server->client_authority && !has_trusted_certificate(connection);

    const char *host = call_header(call, "host");
    call->base_url = *host ? g_strconcat(server->certificate ? "https://" : "http://", host, NULL)
                           : g_strdup(server->url);
}

/* Called for the head of a request, for each piece of its body, and once more at its end. */
static enum MHD_Result on_request(void *data, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *piece,
                                  size_t *length, void **state)
{
    Call *call = *state;

    (void)version;
    if (!call->method) {
        read_head(data, call, connection, method, path);
        return MHD_YES;
    }
    if (*length > 0) {
        call->body_too_large |= blob_size(call->body) + *length > MAX_BODY_BYTES;
        if (!call->body_too_large)
            blob_append(call->body, piece, *length);
        *length = 0;
        return MHD_YES;
    }
    exchange_run(call);
    return call->reply->status ? response_queue(connection, g_steal_pointer(&call->reply)) : MHD_NO;
}

static bool read_pem(const char *path, char **text, GError **error)
{
    return !path || g_file_get_contents(path, text, NULL, error);
}

static bool read_tls_files(Server *server, const Settings *settings, GError **error)
{
    if (!settings->tls_cert != !settings->tls_key || (settings->client_ca && !settings->tls_cert))
        return refuse(error, 400, "INVALID_FLAG", "TLS needs both --tls-cert and --tls-key");
    return read_pem(settings->tls_cert, &server->certificate, error) &&
           read_pem(settings->tls_key, &server->key, error) &&
           read_pem(settings->client_ca, &server->client_authority, error);
}

/* Connections inherit TCP_NODELAY, without which small replies wait for delayed acknowledgements.
 */
static int listen_on_loopback(Server *server, int port, GError **error)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0), on = 1;

    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) < 0 ||
        setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) < 0 ||
        bind(listener, (struct sockaddr *)&address, size) < 0 || listen(listener, SOMAXCONN) < 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) < 0) {
        refuse(error, 400, "INVALID_FLAG",
               "cannot listen on port %d (%s); choose another with --port", port,
               g_strerror(errno));
        if (listener >= 0)
            close(listener);
        return -1;
    }
    server->url = g_strdup_printf("%s://127.0.0.1:%d", server->certificate ? "https" : "http",
                                  ntohs(address.sin_port));
    return listener;
}

static bool start_daemon(Server *server, int listener, GError **error)
{
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC;
    struct MHD_OptionItem tls[] = {
        {server->certificate ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, server->certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, server->key},
        {server->client_authority ? MHD_OPTION_HTTPS_MEM_TRUST : MHD_OPTION_END, 0,
         server->client_authority},
        {MHD_OPTION_END, 0, NULL},
    };

    server->daemon = MHD_start_daemon(
        flags | (server->certificate ? MHD_USE_TLS : 0), 0, NULL, NULL, on_request, server,
        MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_URI_LOG_CALLBACK, begin_call, server,
        MHD_OPTION_NOTIFY_COMPLETED, end_call, NULL, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
        (size_t)CONNECTION_MEMORY, MHD_OPTION_ARRAY, tls, MHD_OPTION_END);
    return server->daemon ||
           refuse(error, 400, "INVALID_FLAG", "cannot start the server%s",
                  server->certificate ? "; are the TLS files PEM, and do they belong together?"
                                      : "");
}

Server *server_start(Org *org, GError **error)
{
    Server *server = g_new0(Server, 1);
    int listener = -1;

    server->org = org;
    if (read_tls_files(server, org->settings, error))
        listener = listen_on_loopback(server, org->settings->port, error);
    if (listener < 0 || !start_daemon(server, listener, error))
        g_clear_pointer(&server, server_stop);
    return server;
}

const char *server_url(const Server *server)
{
    return server->url;
}

void server_stop(Server *server)
{
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    g_free(server->url);
    g_free(server->certificate);
    g_free(server->key);
    g_free(server->client_authority);
    g_free(server);
}

#include "tests/support/wire.h"

#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct Wire {
    const char *const *script;
    int listener;
    char *url;
    GThread *thread;
    GMutex lock;
    GPtrArray *requests;
};

static int bound_socket(int *port)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    assert_int_equal(bind(descriptor, (struct sockaddr *)&address, size), 0);
    assert_int_equal(getsockname(descriptor, (struct sockaddr *)&address, &size), 0);
    *port = ntohs(address.sin_port);
    return descriptor;
}

int free_port(void)
{
    int port;

    close(bound_socket(&port));
    return port;
}

static bool is_whole(const GString *request)
{
    const char *end = strstr(request->str, "\r\n\r\n");
    const char *length = strstr(request->str, "Content-Length: ");
    size_t body = length ? g_ascii_strtoull(strchr(length, ' '), NULL, 10) : 0;

    return end && request->len >= (size_t)(end + 4 - request->str) + body;
}

static char *receive(int client)
{
    g_autoptr(GString) request = g_string_new(NULL);
    char block[16384];

    while (!is_whole(request)) {
        ssize_t count = recv(client, block, sizeof block, 0);
        if (count <= 0)
            return NULL;
        g_string_append_len(request, block, count);
    }
    return g_string_free(g_steal_pointer(&request), false);
}

static char *framed(const char *entry)
{
    g_auto(GStrv) parts = g_strsplit(entry, "\n\n", 2);
    g_auto(GStrv) lines = g_strsplit(parts[0], "\n", -1);
    g_autofree char *head = g_strjoinv("\r\n", lines);
    const char *body = parts[1] ? parts[1] : "";

    return g_strdup_printf("HTTP/1.1 %.3s Scripted%s\r\nContent-Length: %zu\r\n\r\n%s", head,
                           head + 3, strlen(body), body);
}

/* Returns whether the connection stays open. */
static bool play(Wire *wire, int client)
{
    if (!*wire->script)
        return false;
    g_autoptr(GString) entry = g_string_new(*wire->script++);
    bool raw = g_str_has_prefix(entry->str, "HTTP/");

    if (strcmp(entry->str, WIRE_DROP) == 0 || strcmp(entry->str, WIRE_STALL) == 0)
        return strcmp(entry->str, WIRE_STALL) == 0;
    g_string_replace(entry, "$URL", wire->url, 0);
    g_autofree char *reply = raw ? g_strdup(entry->str) : framed(entry->str);
    return send(client, reply, strlen(reply), MSG_NOSIGNAL) > 0 && !raw;
}

static void *serve(void *data)
{
    Wire *wire = data;
    int client;

    while ((client = accept4(wire->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0) {
        for (char *request; (request = receive(client));) {
            g_mutex_lock(&wire->lock);
            g_ptr_array_add(wire->requests, request);
            g_mutex_unlock(&wire->lock);
            if (!play(wire, client))
                break;
        }
        close(client);
    }
    return NULL;
}

Wire *wire_start(const char *const *script)
{
    Wire *wire = g_new0(Wire, 1);
    int port;

    wire->script = script;
    wire->listener = bound_socket(&port);
    wire->url = g_strdup_printf("http://127.0.0.1:%d", port);
    wire->requests = g_ptr_array_new_with_free_func(g_free);
    g_mutex_init(&wire->lock);
    assert_int_equal(listen(wire->listener, SOMAXCONN), 0);
    wire->thread = g_thread_new("wire", serve, wire);
    return wire;
}

void wire_stop(Wire *wire)
{
    shutdown(wire->listener, SHUT_RDWR);
    g_thread_join(wire->thread);
    close(wire->listener);
    g_ptr_array_unref(wire->requests);
    g_mutex_clear(&wire->lock);
    g_free(wire->url);
    g_free(wire);
}

const char *wire_url(const Wire *wire)
{
    return wire->url;
}

size_t wire_count(Wire *wire)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&wire->lock);

    return wire->requests->len;
}

const char *wire_request(Wire *wire, size_t index)
{
    assert_true(index < wire_count(wire));
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&wire->lock);
    return wire->requests->pdata[index];
}

const char *wire_methods(Wire *wire)
{
    const char *methods = "";

    for (size_t i = 0; i < wire_count(wire); i++) {
        const char *request = wire_request(wire, i);
        methods = format("%s%s%.*s", methods, i ? " " : "", (int)strcspn(request, " "), request);
    }
    return methods;
}

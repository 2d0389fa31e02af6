/* HTTP or HTTPS on loopback, with a thread for each connection. No function needs the lock. */
#pragma once

#include "localorg/org.h"

typedef struct Server Server;

Server *server_start(Org *org, GError **error);

/* Borrowed. */
const char *server_url(const Server *server);

/* Waits for the connections' threads, so set the org's `stopping` first. */
void server_stop(Server *server);

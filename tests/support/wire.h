/* A loopback server that plays a script of raw HTTP replies, and records what it was asked. It
 * serves one connection at a time, and keeps it open unless the script says otherwise. */
#pragma once

#include "tests/support/testing.h"

/* A script's entry is "STATUS[\nHeader: value...]\n\nBODY", to which a Content-Length is added; or
 * "HTTP/..." bytes sent as they are before the connection closes; or one of these two. $URL in it
 * stands for the server's own address. Past its end, every request is dropped. */
#define WIRE_DROP "drop"   /* close the connection without a word */
#define WIRE_STALL "stall" /* say nothing until the client leaves */

typedef struct Wire Wire;

/* `script` ends with NULL, and must outlive the server. */
Wire *wire_start(const char *const *script);
void wire_stop(Wire *wire);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Wire, wire_stop)

/* "http://127.0.0.1:PORT". */
const char *wire_url(const Wire *wire);

size_t wire_count(Wire *wire);

/* Request number `index`, from 0, whole: its line, headers and body. Borrowed. */
const char *wire_request(Wire *wire, size_t index);

/* The requests' methods, joined by spaces. Borrowed. */
const char *wire_methods(Wire *wire);

/* A loopback port on which nothing listens just now. */
int free_port(void);

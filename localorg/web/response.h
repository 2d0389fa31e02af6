/* A reply on its way out through libmicrohttpd: streamed, and compressed or cut short as it says.
 */
#pragma once

#include <microhttpd.h>

#include "localorg/web/call.h"

/* Takes over `reply`. Needs no lock. */
enum MHD_Result response_queue(struct MHD_Connection *connection, Reply *reply);

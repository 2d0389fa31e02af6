/* The control endpoint, through which tests and rehearsals steer and inspect the org. Its requests
 * need no token, are not logged or counted, and meet no faults. */
#pragma once

#include "localorg/web/call.h"

#define CONTROL_ROOT "/localorg"

Handler control_handle;

/* The load that the sweeps disturb: two buffer files, a row that the org rejects, and a locked row
 * that needs a third job. */
#pragma once

#include "tests/support/loading.h"

/* Empties the org, and starts the load in a new working folder with `fault`, which may be NULL.
 * `stall_timeout` is in seconds. */
Program *sweep_start(const char *fault, const char *stall_timeout);

/* Runs the same command again, with no faults, unless `status` says that the load was done. Then
 * checks the org and the three files. Returns whether it had to run again. */
bool sweep_finish(int status);

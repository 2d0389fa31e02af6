/* A request's way through the org: the log, any fault that is due, and the API. */
#pragma once

#include "localorg/web/call.h"

typedef struct {
    char *method, *target;
    int status;
    size_t bytes;
    bool faulted;
} LogEntry;

GArray *exchange_log_new(void);

/* Fills in the reply. Takes the lock itself, and may wait for as long as a fault says. */
void exchange_run(Call *call);

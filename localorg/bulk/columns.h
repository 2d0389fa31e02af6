/* The header of an upload, and the fields that it names. */
#pragma once

#include "localorg/bulk/job.h"

typedef struct {
    const char *name;   /* as it was sent */
    const Field *field; /* NULL until resolved */

    /* Of a relationship column, which finds the value of the lookup `field` */
    const Object *parent;
    const Field *parent_key;
} Column;

/* Resolves an array of Column for a job. `error` is set to a failed job's message. */
bool columns_resolve(const Org *org, const Job *job, GArray *columns, GError **error);

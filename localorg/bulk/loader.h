/* Runs an ingest job: splits the upload into chunks, and applies them in any order. */
#pragma once

#include "localorg/bulk/job.h"

/* Applies some chunks, and ends the job after the last. False if the job is paused. */
bool loader_advance(Org *org, Job *job);

/* Completes the result sets of a job that is ending, whether or not it ever ran. */
void loader_finish(Org *org, Job *job);

void loader_free(Loader *loader);

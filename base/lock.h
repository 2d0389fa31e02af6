/* Locks on folders. Each lasts until its descriptor is closed, or the process ends. */
#pragma once

#include <sys/file.h>

#include "base/error.h"

/* `operation` is that of flock. A locked descriptor, or -1 with errno set. */
int sf_folder_lock(const char *path, int operation);

/* Keeps every other run out of a run folder. -1 sets SF_ERROR_SETTINGS. */
int sf_run_folder_lock(const char *path, GError **error);

/* One step's files in a buffer folder, which other steps and runs may share. */
#pragma once

#include "buffer/window.h"

typedef struct {
    char *path;
    char *prefix; /* of every file's name: it carries the run and the step */
} SfBufferFolder;

/* A prefix that is the same whenever `run_folder` and `step` are, or with no folder a new one. The
 * caller frees. */
char *sf_buffer_prefix(const char *run_folder, const char *step);

/* The path of this step's file called `name`. The caller frees. */
char *sf_buffer_folder_path(const SfBufferFolder *folder, const char *name);

/* Sets the buffer's `path`. */
void sf_buffer_folder_assign(const SfBufferFolder *folder, SfBuffer *buffer);

/* Removes this step's files, except the whole ones of the buffers in `kept`, an array of SfWindow
 * that may be NULL. */
void sf_buffer_folder_sweep(const SfBufferFolder *folder, const GPtrArray *kept);

void sf_buffer_folder_clear(SfBufferFolder *folder);

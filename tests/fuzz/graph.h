/* The part that the targets for the two formats of transformation share. */
#pragma once

#include "tests/fuzz/target.h"

/* Loads `input` as the file `name`, then validates and prints it. No step is opened, so nothing
 * that the input names is read, written or contacted. */
void fuzz_transformation(const char *name, SfText input);

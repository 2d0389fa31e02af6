#pragma once

#include "tests/support/org.h"
#include "tests/support/program.h"

/* Fails if what the program printed, or any file in its working folder, holds a secret of the org
 * or one of `more`, which may be NULL. */
void assert_no_secrets(Org *org, Outcome outcome, const char *const *more);

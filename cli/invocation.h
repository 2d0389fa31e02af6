/* Hands a command line's values to the tables that they belong to. */
#pragma once

#include "cli/arguments.h"

/* The caller owns the result; NULL sets `error`. `arguments` and `run` must outlive it, and
 * run->connection is set for as long as it lives. */
SfInvocation *sf_invocation_new(const SfArguments *arguments, SfRun *run, GError **error);

/* Accepts NULL. */
void sf_invocation_free(SfInvocation *invocation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SfInvocation, sf_invocation_free)

/* A command line, parsed and checked. Failures are SF_ERROR_SETTINGS. */
#pragma once

#include "cli/flags.h"

typedef struct {
    const SfCommand *command;
    char *operand;
    cJSON *flags;      /* by option name: a string, or a list of them */
    cJSON *parameters; /* by name: a string */
} SfArguments;

/* Without flags or parameters. The caller owns the result. */
SfArguments *sf_arguments_new(const SfCommand *command);

/* Reads the words after the command's name, and sets `general` from the flags that belong there.
 * Each value is checked; whether any is missing is not. */
SfArguments *sf_arguments_parse(const SfCommand *command, char *const *words,
                                SfGeneralSettings *general, GError **error);

/* Fails if the operand or a required flag is missing. */
bool sf_arguments_check(const SfArguments *arguments, const SfGeneralSettings *general,
                        GError **error);

/* Accepts NULL. */
void sf_arguments_free(SfArguments *arguments);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SfArguments, sf_arguments_free)

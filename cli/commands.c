#include "cli/commands.h"

// clang-format off
const SfCommand *const sf_commands[] = {
    &sf_insert_command,
    &sf_update_command,
    &sf_upsert_command,
    &sf_delete_command,
    &sf_load_command,
    &sf_submit_command,
    &sf_resume_command,
    &sf_abort_command,
    NULL,
};
// clang-format on

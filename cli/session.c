#include "cli/session.h"

#include <unistd.h>

#include "cli/claim.h"
#include "cli/commands.h"
#include "cli/invocation.h"
#include "cli/progress.h"
#include "cli/resume.h"
#include "cli/summary.h"
#include "cli/terminal.h"
#include "step/bulk/collect.h"

typedef struct {
    const SfGeneralSettings *general;
    const SfArguments *arguments;
    SfArguments *recorded; /* what `arguments` points to after a resume or an abort */
    SfInvocation *invocation;
    SfProgress progress;
    SfRun run;
    SfClaim claim;
} Session;

static bool prepare(Session *session, GError **error)
{
    SfInvocation *invocation = session->invocation;
    const SfCommand *command = invocation->command;

    if (session->recorded &&
        !sf_resume_check_parameters(session->claim.folder->earlier, session->recorded, error))
        return false;
    if (!sf_arguments_check(session->arguments, session->general, error) ||
        (command->prepare && !command->prepare(invocation, error)))
        return false;
    return !invocation->data_on_stdout || !session->general->json ||
           sf_fail(error, SF_ERROR_SETTINGS,
                   "--json and this command's output both need standard output; send the output "
                   "to a file, or leave out --json");
}

static bool work(Session *session, GError **error)
{
    SfInvocation *invocation = session->invocation;
    g_autoptr(SfProgressDisplay) display = NULL;

    if (!session->general->quiet && !(invocation->data_on_stdout && isatty(STDOUT_FILENO)))
        display = sf_progress_show(&session->progress);
    return invocation->command->run(invocation, error);
}

static bool keeps_folder(const Session *session)
{
    const SfInvocation *invocation = session->invocation;

    return session->run.mode != SF_RUN_CHECK &&
           (session->general->out ||
            (invocation->command->folder == SF_FOLDER_ALWAYS && !invocation->no_folder));
}

static bool start(Session *session, GError **error)
{
    session->invocation = sf_invocation_new(session->arguments, &session->run, error);
    if (!session->invocation || !prepare(session, error))
        return false;
    if (keeps_folder(session) && !sf_claim_take(&session->claim, session->general->out,
                                                session->arguments, session->invocation, error))
        return false;
    return session->claim.stored || work(session, error);
}

static bool replay(Session *session, GError **error)
{
    return prepare(session, error) &&
           sf_claim_renew(&session->claim, session->arguments, session->invocation, error) &&
           work(session, error);
}

static bool take_up(Session *session, GError **error)
{
    const SfArguments *given = session->arguments;

    if (!sf_arguments_check(given, session->general, error) ||
        !sf_claim_reopen(&session->claim, given->operand, error))
        return false;
    session->recorded =
        sf_resume_enter(session->claim.folder->earlier, given, session->run.context);
    session->arguments = session->recorded;
    session->run.resumed = true;
    if (session->claim.stored)
        return true;
    session->invocation = sf_invocation_new(session->arguments, &session->run, error);
    if (!session->invocation)
        return false;
    return replay(session, error);
}

SfSessionResult sf_session_run(const SfArguments *arguments, const SfGeneralSettings *general,
                               SfContext *context)
{
    Session session = {.general = general, .arguments = arguments};
    g_autoptr(GError) error = NULL;

    session.run =
        (SfRun){.context = context, .progress = &session.progress, .summary = cJSON_CreateObject()};
    session.claim.run = &session.run;
    if (arguments->command->run ? start(&session, &error) : take_up(&session, &error))
        sf_terminal_flush(&error);

    SfSessionResult result = {
        .command = session.arguments->command,
        .summary = sf_claim_conclude(&session.claim, session.arguments->command, error),
        .data_on_stdout = session.invocation && session.invocation->data_on_stdout,
    };
    sf_invocation_free(session.invocation);
    sf_arguments_free(session.recorded);
    sf_claim_clear(&session.claim);
    cJSON_Delete(session.run.summary);
    return result;
}

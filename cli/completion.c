#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/manual.h"
#include "cli/terminal.h"

static GPtrArray *offered_flags(const SfCommand *command)
{
    GPtrArray *flags = sf_flags_of(command);

    for (size_t i = flags->len; i-- > 0;)
        if (((SfFlag *)flags->pdata[i])->option.secret)
            g_ptr_array_remove_index(flags, i);
    return flags;
}

static void print_bash_command(const SfCommand *command)
{
    g_autoptr(GPtrArray) flags = offered_flags(command);

    sf_print("    %s)\n        [[ $current != -* ]] || words='", command->name);
    for (size_t i = 0; i < flags->len; i++)
        sf_print("%s%s", i ? " " : "", ((SfFlag *)flags->pdata[i])->spelling);
    sf_print("'\n");
    for (size_t i = 0; i < flags->len; i++) {
        const SfFlag *flag = flags->pdata[i];
        if (flag->option.type != SF_OPTION_CHOICE)
            continue;
        g_autofree char *choices = g_strjoinv(" ", (char **)flag->option.choices);
        sf_print("        [[ $previous != %s ]] || words='%s'\n", flag->spelling, choices);
    }
    sf_print("        ;;\n");
}

void sf_print_bash_completion(void)
{
    sf_print("_sfbulk() {\n"
             "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
             "    local words=\n"
             "    [[ $COMP_CWORD != 1 && $previous != help ]] || words='--help --version");
    for (const SfCommand *const *command = sf_commands; *command; command++)
        sf_print(" %s", (*command)->name);
    sf_print("'\n    case ${COMP_WORDS[1]} in\n");
    for (const SfCommand *const *command = sf_commands; *command; command++)
        print_bash_command(*command);
    sf_print("    esac\n"
             "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
             "}\n"
             "complete -o default -F _sfbulk sfbulk\n");
}

static void print_zsh_word(const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);

    sf_print(" \\\n            %s", quoted);
}

static char *zsh_value(const SfOption *option)
{
    if (option->type == SF_OPTION_BOOL)
        return g_strdup("");
    if (option->type != SF_OPTION_CHOICE)
        return g_strdup(option->path || g_strcmp0(option->value_name, "DIR") == 0 ? ":path:_files"
                                                                                  : ":value: ");
    g_autofree char *choices = g_strjoinv(" ", (char **)option->choices);
    return g_strdup_printf(":value:(%s)", choices);
}

static void print_zsh_flag(const SfFlag *flag)
{
    const SfOption *option = &flag->option;
    const char *repeat = option->type == SF_OPTION_STRINGS ? "*" : "";
    g_autofree char *help = g_strdelimit(g_strdup(option->help), "[]\\", ' ');
    g_autofree char *value = zsh_value(option);
    g_autofree char *word =
        g_strdup_printf("%s%s%s[%s]%s", repeat, flag->spelling, *value ? "=" : "", help, value);

    print_zsh_word(word);
    if (option->letter) {
        g_autofree char *brief =
            g_strdup_printf("%s-%c[%s]%s", repeat, option->letter, help, value);
        print_zsh_word(brief);
    }
}

void sf_print_zsh_completion(void)
{
    sf_print("#compdef sfbulk\n\nif ((CURRENT == 2)); then\n    local -a choices\n"
             "    set -A choices");
    for (const SfCommand *const *command = sf_commands; *command; command++) {
        g_autofree char *entry = g_strconcat((*command)->name, ":", (*command)->summary, NULL);
        print_zsh_word(entry);
    }
    sf_print("\n    _describe command choices\n    return\nfi\n"
             "shift words\n((CURRENT--))\ncase $words[1] in\n");
    for (const SfCommand *const *command = sf_commands; *command; command++) {
        g_autoptr(GPtrArray) flags = offered_flags(*command);
        sf_print("    %s)\n        _arguments", (*command)->name);
        for (size_t i = 0; i < flags->len; i++)
            print_zsh_flag(flags->pdata[i]);
        if ((*command)->operand)
            print_zsh_word("1:argument:_files");
        sf_print("\n        ;;\n");
    }
    sf_print("esac\n");
}

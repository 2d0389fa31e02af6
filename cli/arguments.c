#include "cli/arguments.h"

#define PDI_PARAMETER "-param:"

typedef struct {
    SfArguments *arguments;
    SfGeneralSettings *general;
    GPtrArray *flags;
    char *const *next;
} Parser;

SfArguments *sf_arguments_new(const SfCommand *command)
{
    SfArguments *arguments = g_new0(SfArguments, 1);

    arguments->command = command;
    arguments->flags = cJSON_CreateObject();
    arguments->parameters = cJSON_CreateObject();
    return arguments;
}

void sf_arguments_free(SfArguments *arguments)
{
    if (!arguments)
        return;
    g_free(arguments->operand);
    cJSON_Delete(arguments->flags);
    cJSON_Delete(arguments->parameters);
    g_free(arguments);
}

/* Two values are refused, since `-f a.csv -f b.csv` would silently leave a file out. */
static bool set_once(cJSON *object, const char *key, const char *value, const char *label,
                     GError **error)
{
    const char *earlier = sf_json_string(object, key);

    if (earlier && strcmp(earlier, value) != 0)
        return sf_fail(error, SF_ERROR_SETTINGS, "%s is given twice, with different values", label);
    if (!earlier)
        cJSON_AddStringToObject(object, key, value);
    return true;
}

static bool add_parameter(Parser *parser, const char *text, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);

    if (!parts[0] || !parts[1] || !*parts[0])
        return sf_fail(error, SF_ERROR_SETTINGS, "-p takes NAME=VALUE, such as -p FILE=leads.csv");
    g_autofree char *label = g_strconcat("the parameter ", parts[0], NULL);
    return set_once(parser->arguments->parameters, parts[0], parts[1], label, error);
}

static bool store(Parser *parser, const SfFlag *flag, const char *value, GError **error)
{
    cJSON *given = parser->arguments->flags;
    const char *name = flag->option.name;

    if (!sf_flag_check(flag, value, error))
        return false;
    if (flag->kind == SF_FLAG_GENERAL)
        return sf_option_set(sf_general_options, parser->general, name, value, error);
    if (flag->kind == SF_FLAG_PARAMETER)
        return add_parameter(parser, value, error);
    if (flag->option.type != SF_OPTION_STRINGS)
        return set_once(given, name, value, flag->spelling, error);
    cJSON_AddItemToArray(sf_json_list(given, name), cJSON_CreateString(value));
    return true;
}

/* `attached` is the value that came in the same word, or NULL. */
static bool read_value(Parser *parser, const SfFlag *flag, const char *attached, GError **error)
{
    if (flag->option.secret) {
        g_autofree char *variable = sf_flag_variable(flag);
        return sf_fail(error, SF_ERROR_SETTINGS,
                       "%s is a secret, and other users can see a command line: set the "
                       "environment variable %s instead",
                       flag->spelling, variable);
    }
    if (attached || flag->option.type == SF_OPTION_BOOL)
        return store(parser, flag, attached ? attached : "true", error);
    if (!*parser->next || g_str_has_prefix(*parser->next, "--"))
        return sf_fail(error, SF_ERROR_SETTINGS, "%s needs a value", flag->spelling);
    return store(parser, flag, *parser->next++, error);
}

static bool refuse_unknown(const Parser *parser, const char *spelling, GError **error)
{
    const char *command = parser->arguments->command->name;
    g_autofree const char **spellings = g_new0(const char *, parser->flags->len + 1);

    for (size_t i = 0; i < parser->flags->len; i++)
        spellings[i] = ((SfFlag *)parser->flags->pdata[i])->spelling;
    g_autofree char *near = sf_suggest(spelling, spellings);
    return sf_fail(error, SF_ERROR_SETTINGS, "%s has no flag %s%s; see `sfbulk %s --help`", command,
                   spelling, near, command);
}

static bool read_long_flag(Parser *parser, const char *word, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(word, "=", 2);
    g_autofree char *name = g_strdelimit(g_strdup(parts[0] + strlen("--")), "-", '_');
    const SfFlag *flag = sf_flag_find(parser->flags, name);

    return flag ? read_value(parser, flag, parts[1], error)
                : refuse_unknown(parser, parts[0], error);
}

static bool read_short_flag(Parser *parser, const char *word, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(word, "=", 2);

    if (parser->arguments->command->takes_parameters && g_str_has_prefix(word, PDI_PARAMETER))
        return add_parameter(parser, word + strlen(PDI_PARAMETER), error);
    /* A long flag that lacks a dash is a slip: -output-file is not -o with the value utput-file. */
    g_autofree char *name = g_strdelimit(g_strdup(parts[0] + 1), "-", '_');
    if (sf_flag_find(parser->flags, name))
        return refuse_unknown(parser, parts[0], error);
    for (size_t i = 0; i < parser->flags->len; i++) {
        const SfFlag *flag = parser->flags->pdata[i];
        const char *attached = strlen(parts[0]) == 2 ? parts[1] : word + 2;
        if (flag->option.letter == word[1])
            return read_value(parser, flag, attached, error);
    }
    return refuse_unknown(parser, parts[0], error);
}

static bool read_operand(Parser *parser, const char *word, GError **error)
{
    SfArguments *arguments = parser->arguments;
    const SfCommand *command = arguments->command;

    if (!command->operand || arguments->operand)
        return sf_fail(error, SF_ERROR_SETTINGS, "unexpected argument \"%s\"; usage: sfbulk %s %s",
                       word, command->name, command->usage ? command->usage : "");
    arguments->operand = g_strdup(word);
    return true;
}

SfArguments *sf_arguments_parse(const SfCommand *command, char *const *words,
                                SfGeneralSettings *general, GError **error)
{
    g_autoptr(SfArguments) arguments = sf_arguments_new(command);
    g_autoptr(GPtrArray) flags = sf_flags_of(command);
    Parser parser = {arguments, general, flags, words};
    bool flags_ended = false, ok = true;

    while (ok && *parser.next) {
        const char *word = *parser.next++;
        if (flags_ended || word[0] != '-' || !word[1])
            ok = read_operand(&parser, word, error);
        else if (word[1] != '-')
            ok = read_short_flag(&parser, word, error);
        else if (word[2])
            ok = read_long_flag(&parser, word, error);
        else
            flags_ended = true;
    }
    return ok ? g_steal_pointer(&arguments) : NULL;
}

static bool is_missing(const SfFlag *flag, const SfArguments *arguments,
                       const SfGeneralSettings *general)
{
    const cJSON *value = cJSON_GetObjectItemCaseSensitive(arguments->flags, flag->option.name);

    if (flag->kind == SF_FLAG_GENERAL)
        return !general->out;
    return !value || (cJSON_IsString(value) && !*value->valuestring);
}

bool sf_arguments_check(const SfArguments *arguments, const SfGeneralSettings *general,
                        GError **error)
{
    const SfCommand *command = arguments->command;
    g_autoptr(GPtrArray) flags = sf_flags_of(command);
    const char *missing = NULL;

    if (general->out && !*general->out)
        return sf_fail(error, SF_ERROR_SETTINGS, "--out is empty: give it the name of a folder");
    if (command->operand && !command->operand_optional && !arguments->operand)
        missing = command->operand;
    for (size_t i = 0; !missing && i < flags->len; i++) {
        const SfFlag *flag = flags->pdata[i];
        if (flag->option.required && is_missing(flag, arguments, general))
            missing = flag->spelling;
    }
    return !missing || sf_fail(error, SF_ERROR_SETTINGS, "%s is required; usage: sfbulk %s %s",
                               missing, command->name, command->usage);
}

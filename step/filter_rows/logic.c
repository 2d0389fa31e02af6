#include "step/filter_rows/logic.h"

#include "base/text.h"

/* From the loosest binding to the tightest. With no operands, AND is true and OR is false. */
typedef enum {
    LOGIC_OR,
    LOGIC_XOR,
    LOGIC_AND,
    LOGIC_NOT,
    LOGIC_CONDITION,
} Kind;

static const char *const words[] = {"OR", "XOR", "AND", "NOT"};

struct SfLogic {
    Kind kind;
    size_t index;
    GPtrArray *operands;
};

typedef struct {
    const char *at;
    size_t count;
    bool *used;
    GError **error;
} Parser;

static SfLogic *logic_new(Kind kind, size_t index)
{
    SfLogic logic = {kind, index, g_ptr_array_new_with_free_func((GDestroyNotify)sf_logic_free)};

    return g_memdup2(&logic, sizeof logic);
}

void sf_logic_free(SfLogic *logic)
{
    if (!logic)
        return;
    g_ptr_array_unref(logic->operands);
    g_free(logic);
}

/* A word, a number or one other character; empty at the end. */
static SfText peek(Parser *parser)
{
    size_t length = 0;

    while (g_ascii_isspace(*parser->at))
        parser->at++;
    while (g_ascii_isalnum(parser->at[length]))
        length++;
    return (SfText){parser->at, length ? length : *parser->at != '\0'};
}

static bool take(Parser *parser, const char *word)
{
    if (!sf_text_is(peek(parser), word))
        return false;
    parser->at += strlen(word);
    return true;
}

static SfLogic *refuse(Parser *parser, const char *expected)
{
    g_autofree char *rest = sf_text_quote(sf_text(parser->at));

    sf_fail(parser->error, SF_ERROR_SETTINGS, "logic: expected %s at %s", expected,
            *parser->at ? rest : "the end");
    return NULL;
}

static SfLogic *parse_number(Parser *parser)
{
    g_autofree char *digits = sf_text_dup(peek(parser));
    guint64 number;

    if (!parser->count ||
        !g_ascii_string_to_unsigned(digits, 10, 1, parser->count, &number, NULL)) {
        g_autofree char *expected =
            g_strdup_printf("the number of one of the %zu conditions", parser->count);
        return refuse(parser, expected);
    }
    parser->at += strlen(digits);
    parser->used[number - 1] = true;
    return logic_new(LOGIC_CONDITION, number - 1);
}

static SfLogic *parse_joined(Parser *parser, Kind kind, int depth);

static SfLogic *parse_operand(Parser *parser, int depth)
{
    if (depth > SF_LOGIC_MOST_NESTING) {
        sf_fail(parser->error, SF_ERROR_SETTINGS, "logic is nested deeper than the limit of %d",
                SF_LOGIC_MOST_NESTING);
        return NULL;
    }
    if (take(parser, "TRUE"))
        return logic_new(LOGIC_AND, 0);
    if (take(parser, "FALSE"))
        return logic_new(LOGIC_OR, 0);
    if (take(parser, "(")) {
        g_autoptr(SfLogic) inner = parse_joined(parser, LOGIC_OR, depth + 1);
        return !inner || take(parser, ")") ? g_steal_pointer(&inner) : refuse(parser, "\")\"");
    }
    if (!take(parser, words[LOGIC_NOT]))
        return parse_number(parser);
    SfLogic *operand = parse_operand(parser, depth + 1);
    if (!operand)
        return NULL;
    SfLogic *negation = logic_new(LOGIC_NOT, 0);
    g_ptr_array_add(negation->operands, operand);
    return negation;
}

static SfLogic *parse_joined(Parser *parser, Kind kind, int depth)
{
    g_autoptr(SfLogic) joined = logic_new(kind, 0);

    do {
        SfLogic *operand = kind == LOGIC_AND ? parse_operand(parser, depth)
                                             : parse_joined(parser, kind + 1, depth);
        if (!operand)
            return NULL;
        g_ptr_array_add(joined->operands, operand);
    } while (take(parser, words[kind]));
    if (joined->operands->len == 1)
        return g_ptr_array_steal_index(joined->operands, 0);
    return g_steal_pointer(&joined);
}

static SfLogic *join_all(size_t count)
{
    SfLogic *all = logic_new(LOGIC_AND, 0);

    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(all->operands, logic_new(LOGIC_CONDITION, i));
    return all;
}

SfLogic *sf_logic_parse(const char *text, size_t count, GError **error)
{
    if (!text)
        return join_all(count);
    g_autofree bool *used = g_new0(bool, count + 1);
    Parser parser = {text, count, used, error};
    g_autoptr(SfLogic) logic = parse_joined(&parser, LOGIC_OR, 0);

    if (!logic)
        return NULL;
    if (peek(&parser).length)
        return refuse(&parser, "AND, OR or XOR");
    for (size_t i = 0; i < count; i++) {
        if (!used[i]) {
            sf_fail(error, SF_ERROR_SETTINGS, "logic does not use condition %zu", i + 1);
            return NULL;
        }
    }
    return g_steal_pointer(&logic);
}

bool sf_logic_holds(const SfLogic *logic, SfLogicTest test, void *data)
{
    bool holds = logic->kind == LOGIC_AND;

    if (logic->kind == LOGIC_CONDITION)
        return test(logic->index, data);
    for (size_t i = 0; i < logic->operands->len; i++) {
        bool operand = sf_logic_holds(logic->operands->pdata[i], test, data);
        holds = logic->kind == LOGIC_XOR ? holds != operand : operand;
        if ((logic->kind == LOGIC_AND && !holds) || (logic->kind == LOGIC_OR && holds))
            break;
    }
    return holds != (logic->kind == LOGIC_NOT);
}

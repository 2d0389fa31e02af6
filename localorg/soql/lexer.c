#include "localorg/soql/lexer.h"

#include "localorg/refusal.h"

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_."

Lexer lexer_start(const char *source)
{
    Lexer lexer = {source, .rest = source, .text = g_string_new(NULL)};

    lexer_next(&lexer);
    return lexer;
}

void lexer_clear(Lexer *lexer)
{
    g_string_free(lexer->text, true);
}

/* With its quotes; 0 if it is not closed. */
static size_t string_length(const char *start)
{
    for (const char *at = start + 1; *at; at += at[0] == '\\' && at[1] ? 2 : 1)
        if (*at == *start)
            return at + 1 - start;
    return 0;
}

static size_t measure(const char *start, TokenKind *kind)
{
    *kind = TOKEN_SYMBOL;
    if (!*start) {
        *kind = TOKEN_END;
        return 0;
    }
    if (g_ascii_isalpha(*start)) {
        *kind = TOKEN_NAME;
        return strspn(start, NAME_CHARACTERS);
    }
    if (g_ascii_isdigit(*start)) {
        *kind = TOKEN_LITERAL;
        return strspn(start, G_CSET_DIGITS ".:+-TZ");
    }
    if (*start == '\'' && string_length(start) > 0) {
        *kind = TOKEN_STRING;
        return string_length(start);
    }
    if (strchr("<>!", *start))
        return strspn(start, "<>!=");
    return g_utf8_next_char(start) - start;
}

void lexer_next(Lexer *lexer)
{
    lexer->start = lexer->rest + strspn(lexer->rest, " \t\r\n");

    size_t length = measure(lexer->start, &lexer->kind);
    bool quoted = lexer->kind == TOKEN_STRING;
    lexer->rest = lexer->start + length;
    g_string_append_len(g_string_truncate(lexer->text, 0), lexer->start + quoted,
                        length - 2 * quoted);
}

bool lexer_sees(const Lexer *lexer, const char *text)
{
    return lexer->kind != TOKEN_STRING && g_ascii_strcasecmp(lexer->text->str, text) == 0;
}

bool lexer_take(Lexer *lexer, const char *text)
{
    bool seen = lexer_sees(lexer, text);

    if (seen)
        lexer_next(lexer);
    return seen;
}

bool lexer_expect(Lexer *lexer, const char *text, GError **error)
{
    return lexer_take(lexer, text) || lexer_unexpected(lexer, error);
}

bool lexer_refuse(const Lexer *lexer, GError **error, const char *code, const char *format, ...)
{
    enum {
        CONTEXT = 35
    };
    int column = g_utf8_pointer_to_offset(lexer->source, lexer->start);
    int before = MIN(column, CONTEXT), after = MIN(g_utf8_strlen(lexer->start, -1), CONTEXT);
    g_autofree char *excerpt = g_utf8_substring(lexer->source, column - before, column + after);
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return refuse(error, 400, code, "\n%s\n%*s^\nERROR at Row:1:Column:%d\n%s",
                  g_strdelimit(excerpt, "\r\n", ' '), before, "", column + 1, message);
}

bool lexer_unexpected(const Lexer *lexer, GError **error)
{
    return lexer_refuse(lexer, error, "MALFORMED_QUERY", "unexpected token: '%s'",
                        lexer->kind == TOKEN_END ? "<EOF>" : lexer->text->str);
}

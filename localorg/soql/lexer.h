/* The tokens of SOQL and of formulas. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    TOKEN_END,
    TOKEN_NAME,    /* a keyword, or a field with its path */
    TOKEN_LITERAL, /* a number, date or time */
    TOKEN_STRING,  /* without its quotes, but with its escapes */
    TOKEN_SYMBOL,
} TokenKind;

typedef struct {
    const char *source, *start, *rest;
    TokenKind kind;
    GString *text;
} Lexer;

/* Stands on the first token of `source`, which is borrowed. */
Lexer lexer_start(const char *source);
void lexer_clear(Lexer *lexer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lexer, lexer_clear)

void lexer_next(Lexer *lexer);

/* Whether the token is this keyword, in any case, or symbol; lexer_take then moves on. */
bool lexer_sees(const Lexer *lexer, const char *text);
bool lexer_take(Lexer *lexer, const char *text);
bool lexer_expect(Lexer *lexer, const char *text, GError **error);

/* These refuse in the manner of the real service, pointing at the token. */
bool lexer_refuse(const Lexer *lexer, GError **error, const char *code, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
bool lexer_unexpected(const Lexer *lexer, GError **error);

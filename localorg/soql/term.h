/* Fields, parents' fields and formulas as SQL on the store. */
#pragma once

#include "localorg/org.h"
#include "localorg/soql/lexer.h"

/* The record that a term is about: in SQL it goes by the name rN, where N is `depth`. */
typedef struct {
    Org *org;
    const Object *object;
    int depth;
    int formulas; /* how many are being expanded */
} Scope;

typedef struct {
    const Field *field; /* the last of the path */
    char *path;         /* with each name in its proper case */
    char *sql;          /* gives the stored form of the value */
} Term;

/* Reads the field or path at the lexer. */
bool term_read(const Scope *scope, Lexer *lexer, Term *term, GError **error);
void term_clear(Term *term);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Term, term_clear)

/* These give SQL for the caller to free: a field's value, and a term's in a form that compares
 * and sorts as in SOQL. */
char *term_field_sql(const Scope *scope, const Field *field);
char *term_comparable_sql(const Term *term);

/* Appends `text` as an SQL string. */
void term_append_text(GString *sql, const char *text);

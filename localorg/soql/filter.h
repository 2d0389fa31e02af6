/* The WHERE clause of SOQL. */
#pragma once

#include "localorg/soql/term.h"

/* Reads a condition at the lexer, and appends it as SQL. */
bool filter_read(const Scope *scope, Lexer *lexer, GString *sql, GError **error);

#include "localorg/soql/term.h"

/* As deep as SOQL lets a path go. It also ends formulas that refer to each other. */
enum {
    MAX_DEPTH = 5,
    MAX_BRACKETS = 20
};

void term_clear(Term *term)
{
    g_clear_pointer(&term->path, g_free);
    g_clear_pointer(&term->sql, g_free);
}

void term_append_text(GString *sql, const char *text)
{
    char *quoted = sqlite3_mprintf("%Q", text);

    g_string_append(sql, quoted);
    sqlite3_free(quoted);
}

char *term_comparable_sql(const Term *term)
{
    if (field_is_numeric(term->field))
        return g_strdup_printf("CAST(%s AS NUMERIC)", term->sql);
    if (field_is_caseless(term->field))
        return g_strdup_printf("%s COLLATE caseless", term->sql);
    return g_strdup(term->sql);
}

static bool write_formula(const Scope *scope, Lexer *lexer, GString *sql, int brackets);

static bool write_operand(const Scope *scope, Lexer *lexer, GString *sql, int brackets)
{
    g_auto(Term) term = {0};

    if (lexer_take(lexer, "TRIM"))
        g_string_append(sql, "trim");
    if (lexer_take(lexer, "("))
        return brackets < MAX_BRACKETS && write_formula(scope, lexer, sql, brackets + 1) &&
               lexer_take(lexer, ")");
    if (lexer->kind == TOKEN_STRING || lexer->kind == TOKEN_LITERAL) {
        term_append_text(sql, lexer->text->str);
        lexer_next(lexer);
        return true;
    }
    if (!term_read(scope, lexer, &term, NULL))
        return false;
    g_string_append_printf(sql, field_is_numeric(term.field) ? "%s" : "coalesce(%s, '')", term.sql);
    return true;
}

/* SQLite does arithmetic on text that holds numbers, and gives null where an operand is null. */
static bool write_formula(const Scope *scope, Lexer *lexer, GString *sql, int brackets)
{
    g_string_append_c(sql, '(');
    for (;;) {
        if (!write_operand(scope, lexer, sql, brackets))
            return false;
        if (lexer_take(lexer, "&"))
            g_string_append(sql, " || ");
        else if (lexer_take(lexer, "+"))
            g_string_append(sql, " + ");
        else if (lexer_take(lexer, "-"))
            g_string_append(sql, " - ");
        else if (lexer_take(lexer, "*"))
            g_string_append(sql, " * ");
        else if (lexer_take(lexer, "/"))
            g_string_append(sql, " * 1.0 / ");
        else
            break;
    }
    g_string_append_c(sql, ')');
    return true;
}

/* A formula beyond the few that are understood is null. */
static char *formula_sql(const Scope *scope, const Field *field)
{
    Scope inner = *scope;
    g_auto(Lexer) lexer = lexer_start(field->formula);
    g_autoptr(GString) sql = g_string_new(NULL);

    if (++inner.formulas > MAX_DEPTH || !write_formula(&inner, &lexer, sql, 0) ||
        lexer.kind != TOKEN_END)
        return g_strdup("NULL");
    if (field_kind(field) == KIND_INTEGER)
        return g_strdup_printf("CAST(%s AS INTEGER)", sql->str);
    if (field_kind(field) == KIND_DECIMAL)
        return g_strdup_printf("as_decimal(round(%s, %d))", sql->str, field->scale);
    return g_strdup_printf("nullif(%s, '')", sql->str);
}

char *term_field_sql(const Scope *scope, const Field *field)
{
    g_autofree char *sql = field->formula ? formula_sql(scope, field)
                                          : g_strdup_printf("r%d.f%u", scope->depth, field->index);

    store_make_table(scope->org->store, scope->object);
    return field->type == TYPE_BOOLEAN ? g_strdup_printf("coalesce(%s, 'false')", sql)
                                       : g_steal_pointer(&sql);
}

static bool resolve(const Scope *scope, const Lexer *lexer, const char *path, Term *term,
                    GError **error);

/* Record numbers are unique in the org, so at most one of a lookup's objects has the parent. */
static bool resolve_through(const Scope *scope, const Lexer *lexer, const Field *lookup,
                            const char *path, Term *term, GError **error)
{
    g_autofree char *id = term_field_sql(scope, lookup);
    g_autoptr(GString) sql = g_string_new("coalesce(");
    g_autoptr(GError) refusal = NULL;

    for (const char *const *name = lookup->choices; *name; name++) {
        Scope parent = {scope->org, schema_object(scope->org->schema, *name), scope->depth + 1,
                        scope->formulas};
        g_auto(Term) found = {0};

        if (!parent.object || !resolve(&parent, lexer, path, &found, refusal ? NULL : &refusal))
            continue;
        g_string_append_printf(sql, "(SELECT %s FROM t%u r%d WHERE r%d.number = number_of(%s)), ",
                               found.sql, parent.object->index, parent.depth, parent.depth, id);
        if (!term->field)
            *term = (Term){found.field,
                           .path = g_strconcat(lookup->relationship, ".", found.path, NULL)};
    }
    if (term->field)
        term->sql = g_strconcat(sql->str, "NULL)", NULL);
    else if (refusal)
        g_propagate_error(error, g_steal_pointer(&refusal));
    else
        lexer_refuse(lexer, error, "INVALID_TYPE", "sObject type '%s' is not supported.",
                     lookup->choices[0]);
    return term->field != NULL;
}

static bool resolve(const Scope *scope, const Lexer *lexer, const char *path, Term *term,
                    GError **error)
{
    const char *dot = strchr(path, '.');

    if (dot) {
        g_autofree char *name = g_strndup(path, dot - path);
        const Field *lookup = object_relationship(scope->object, name);

        if (lookup && scope->depth < MAX_DEPTH)
            return resolve_through(scope, lexer, lookup, dot + 1, term, error);
        return lexer_refuse(
            lexer, error, "INVALID_FIELD",
            "Didn't understand relationship '%s' in field path. If you are attempting to use a "
            "custom relationship, be sure to append the '__r' after the custom relationship name. "
            "Please reference your WSDL or the describe call for the appropriate names.",
            name);
    }

    const Field *field = object_field(scope->object, path);
    if (!field)
        return lexer_refuse(
            lexer, error, "INVALID_FIELD",
            "No such column '%s' on entity '%s'. If you are attempting to use a custom field, be "
            "sure to append the '__c' after the custom field name. Please reference your WSDL or "
            "the describe call for the appropriate names.",
            path, scope->object->name);
    *term = (Term){field, g_strdup(field->name), term_field_sql(scope, field)};
    return true;
}

bool term_read(const Scope *scope, Lexer *lexer, Term *term, GError **error)
{
    size_t own = strlen(scope->object->name);
    const char *path = lexer->text->str;

    if (lexer->kind != TOKEN_NAME)
        return lexer_unexpected(lexer, error);
    if (g_ascii_strncasecmp(path, scope->object->name, own) == 0 && path[own] == '.')
        path += own + 1;
    if (!resolve(scope, lexer, path, term, error))
        return false;
    lexer_next(lexer);
    return true;
}

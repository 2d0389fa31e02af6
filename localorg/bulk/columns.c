#include "localorg/bulk/columns.h"

enum {
    MAX_COLUMNS = 5000
};

static bool refuse_name(const Column *column, GError **error)
{
    return refuse(error, 400, "InvalidBatch", "Field name not found : %s", column->name);
}

/* [Type:]Relationship.Field, where the type is given if, and only if, the lookup is polymorphic. */
static bool resolve_relationship(const Org *org, const Object *object, Column *column,
                                 GError **error)
{
    g_auto(GStrv) halves = g_strsplit(column->name, ".", 2);
    const char *colon = strchr(halves[0], ':');
    g_autofree char *type = colon ? g_strndup(halves[0], colon - halves[0]) : NULL;
    const Field *lookup = object_relationship(object, colon ? colon + 1 : halves[0]);

    if (!lookup)
        return refuse_name(column, error);
    if (field_is_polymorphic(lookup) && !type)
        return refuse(
            error, 400, "InvalidBatch",
            "Field name provided, %s is polymorphic: specify the object type, as in %s:%s",
            column->name, lookup->choices[0], column->name);
    if (!field_is_polymorphic(lookup) && type)
        return refuse(error, 400, "InvalidBatch",
                      "Can not specify an object type for the non-polymorphic relationship: %s",
                      column->name);

    column->field = lookup;
    column->parent = schema_object(org->schema, type ? type : lookup->choices[0]);
    if (!column->parent || !g_strv_contains(lookup->choices, column->parent->name))
        return refuse_name(column, error);
    column->parent_key = object_field(column->parent, halves[1]);
    if (!column->parent_key)
        return refuse_name(column, error);
    return field_is_key(column->parent_key) ||
           refuse(error, 400, "InvalidBatch",
                  "Field name provided, %s is not an External ID or indexed field for %s",
                  halves[1], column->parent->name);
}

static bool resolve(const Org *org, const Object *object, Column *column, GError **error)
{
    if (strchr(column->name, '.'))
        return resolve_relationship(org, object, column, error);
    column->field = object_field(object, column->name);
    if (!column->field)
        return refuse_name(column, error);
    return column->field->type != TYPE_BASE64 ||
           refuse(error, 400, "InvalidBatch",
                  "Binary field %s is only supported for content types ZIP_XML and ZIP_CSV",
                  column->field->name);
}

bool columns_resolve(const Org *org, const Job *job, GArray *columns, GError **error)
{
    bool deleting = job->operation == OP_DELETE || job->operation == OP_HARD_DELETE;

    if (columns->len > MAX_COLUMNS)
        return refuse(error, 400, "InvalidBatch",
                      "Failed to parse CSV. Exceeded number of fields: %d", MAX_COLUMNS);
    for (guint i = 0; i < columns->len; i++) {
        Column *column = &g_array_index(columns, Column, i);

        if (!resolve(org, job->object, column, error))
            return false;
        if (deleting && column->field->type != TYPE_ID)
            return refuse(error, 400, "InvalidBatch",
                          "InvalidBatch : The 'delete' batch must contain only ids.");
        for (guint earlier = 0; earlier < i; earlier++)
            if (g_ascii_strcasecmp(g_array_index(columns, Column, earlier).name, column->name) == 0)
                return refuse(error, 400, "InvalidBatch", "Duplicate field name : %s",
                              column->name);
    }
    return true;
}

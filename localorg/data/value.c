#include "localorg/data/value.h"

#include "localorg/data/id.h"
#include "localorg/data/moment.h"
#include "localorg/data/number.h"
#include "localorg/refusal.h"

enum {
    DATE_WIDTH = sizeof "yyyy-MM-dd" - 1,
    DIGITS_OF_A_DOUBLE = 15
};

static bool parse_boolean(const char *text, Value *value)
{
    bool is_true = g_ascii_strcasecmp(text, "true") == 0 || g_str_equal(text, "1");

    if (!is_true && g_ascii_strcasecmp(text, "false") != 0 && !g_str_equal(text, "0"))
        return false;
    value->stored = value->echo = is_true ? "true" : "false";
    return true;
}

static bool parse_integer(const Field *field, const char *text, const Settings *settings,
                          GStringChunk *arena, Value *value)
{
    gint64 most = field->type == TYPE_INT ? G_MAXINT32 : G_MAXINT64;
    Number number;

    if (!number_parse(text, &number) || number.count > number.point ||
        number.point > NUMBER_MAX_DIGITS || (!settings->decimal_integers && strpbrk(text, ".eE")))
        return false;

    NumberText whole = number_format_whole(&number);
    if (!g_ascii_string_to_signed(whole.text, 10, -most - 1, most, NULL, NULL))
        return false;
    value->stored = g_string_chunk_insert(arena, whole.text);
    return true;
}

/* The record keeps every digit, while the echo has been through a double. */
static bool parse_decimal(const char *text, GStringChunk *arena, Value *value)
{
    Number number;

    if (!number_parse(text, &number))
        return false;

    NumberText written = number_format(&number);
    value->stored = value->echo = g_string_chunk_insert(arena, written.text);
    if (number.count > DIGITS_OF_A_DOUBLE &&
        number_from_double(g_ascii_strtod(text, NULL), &number)) {
        written = number_format(&number);
        value->echo = g_string_chunk_insert(arena, written.text);
    }
    return true;
}

static bool parse_date(const char *text, const Settings *settings, GStringChunk *arena,
                       Value *value)
{
    gint64 ms;
    const char *rest = moment_read_date(text, &ms);

    if (!rest)
        return false;
    if (*rest && !g_str_equal(rest, "Z") &&
        !(settings->dates_take_times && moment_parse(text, &ms, NULL)))
        return false;
    value->stored = g_string_chunk_insert_len(arena, text, DATE_WIDTH);
    return true;
}

static bool parse_datetime(const char *text, const Settings *settings, GStringChunk *arena,
                           Value *value)
{
    const char *zone;
    gint64 ms, day, time;

    if (!moment_parse(text, &ms, &zone))
        return false;

    MomentText written = moment_format(ms, "Z");
    value->stored = value->echo = g_string_chunk_insert(arena, written.text);
    if (!settings->echo_utc) {
        moment_read_time(moment_read_date(text, &day) + 1, &time);
        written = moment_format(day + time, g_str_equal(zone, "+00:00") ? "Z" : zone);
        value->echo = g_string_chunk_insert(arena, written.text);
    }
    return true;
}

static bool parse_time(const char *text, GStringChunk *arena, Value *value)
{
    gint64 ms;
    const char *rest = moment_read_time(text, &ms);

    if (!rest || (*rest && !g_str_equal(rest, "Z")))
        return false;

    MomentText written = moment_format(ms, "Z");
    value->stored = value->echo = g_string_chunk_insert(arena, written.text + DATE_WIDTH + 1);
    return true;
}

bool value_parse(const Field *field, const char *text, const Settings *settings,
                 GStringChunk *arena, Value *value)
{
    Id id;

    *value = (Value){text, text};
    switch (field_kind(field)) {
    case KIND_BOOLEAN:
        return parse_boolean(text, value);
    case KIND_INTEGER:
        return parse_integer(field, text, settings, arena, value);
    case KIND_DECIMAL:
        return parse_decimal(text, arena, value);
    case KIND_DATE:
        return parse_date(text, settings, arena, value);
    case KIND_DATETIME:
        return parse_datetime(text, settings, arena, value);
    case KIND_TIME:
        return parse_time(text, arena, value);
    case KIND_ID:
        /* A malformed id is an error of its own, given where the id is used. */
        if (id_parse(text, &id))
            value->stored = g_string_chunk_insert(arena, id.text);
        return true;
    default:
        return true;
    }
}

static bool is_email(const char *text)
{
    const char *at = strchr(text, '@');
    const char *dot = strrchr(text, '.');

    return at && at > text && dot && dot > at + 1 && dot[1] && !strpbrk(at + 1, "@,; ");
}

static bool check_choice(const Field *field, const char *text, GError **error)
{
    for (const char *const *choice = field->choices; choice && *choice; choice++)
        if (g_ascii_strcasecmp(*choice, text) == 0)
            return true;
    return refuse_row(error, "INVALID_OR_NULL_FOR_RESTRICTED_PICKLIST", field->name,
                      "%s: bad value for restricted picklist field: %s", field->label, text);
}

static bool check_text(const Field *field, const char *text, GError **error)
{
    if (strlen(text) > (size_t)field->size && g_utf8_strlen(text, -1) > field->size)
        return refuse_row(error, "STRING_TOO_LONG", field->name,
                          "%s: data value too large: %s (max length=%d)", field->label, text,
                          field->size);
    if (field->type == TYPE_EMAIL && !is_email(text))
        return refuse_row(error, "INVALID_EMAIL_ADDRESS", field->name,
                          "%s: invalid email address: %s", field->label, text);
    if (!(field->flags & FIELD_RESTRICTED))
        return true;

    g_auto(GStrv) parts = g_strsplit(text, ";", field->type == TYPE_MULTIPICKLIST ? 0 : 1);
    for (char **part = parts; *part; part++)
        if (!check_choice(field, g_strstrip(*part), error))
            return false;
    return true;
}

bool value_check(const Field *field, const char *stored, GError **error)
{
    Number number;

    switch (field_kind(field)) {
    case KIND_TEXT:
        return check_text(field, stored, error);
    case KIND_INTEGER:
    case KIND_DECIMAL:
        return (number_parse(stored, &number) && number.point <= field->size - field->scale) ||
               refuse_row(error, "NUMBER_OUTSIDE_VALID_RANGE", field->name,
                          "%s: value outside of valid range on numeric field: %s", field->label,
                          stored);
    case KIND_DATE:
    case KIND_DATETIME:
        return (strcmp(stored, "1700") > 0 && strcmp(stored, "4000-12-31T00:00:00.000Z") <= 0) ||
               refuse_row(error, "FIELD_INTEGRITY_EXCEPTION", field->name, "%s: invalid date: %s",
                          field->label, stored);
    default:
        return true;
    }
}

cJSON *value_to_json(const Field *field, const char *stored)
{
    FieldKind kind = field_kind(field);
    Number number;
    gint64 ms;

    if (!stored)
        return cJSON_CreateNull();
    if (kind == KIND_BOOLEAN)
        return cJSON_CreateBool(g_str_equal(stored, "true"));
    if (field_is_numeric(field) && number_parse(stored, &number))
        return cJSON_CreateRaw(stored);
    if (kind == KIND_DATETIME && moment_parse(stored, &ms, NULL))
        return cJSON_CreateString(moment_format(ms, "+0000").text);
    return cJSON_CreateString(stored);
}

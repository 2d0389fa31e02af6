#include "base/properties.h"

#include "base/file.h"

#define LARGEST_FILE_MB 4
#define BLANKS " \t\f"

typedef struct {
    const char *at;
    size_t line;
} Cursor;

static void clear_property(void *data)
{
    SfProperty *property = data;

    g_free(property->key);
    g_free(property->value);
}

static void pass_line_end(Cursor *cursor)
{
    cursor->at += g_str_has_prefix(cursor->at, "\r\n") ? 2 : *cursor->at != '\0';
    cursor->at += strspn(cursor->at, BLANKS);
    cursor->line++;
}

/* One entry with its continuation lines joined; empty for a comment. Escapes stay as they are. */
static char *read_logical_line(Cursor *cursor)
{
    GString *line = g_string_new(NULL);

    if (*cursor->at == '#' || *cursor->at == '!')
        cursor->at += strcspn(cursor->at, "\r\n");
    while (*cursor->at && !strchr("\r\n", *cursor->at)) {
        if (*cursor->at == '\\' && strchr("\r\n", cursor->at[1])) {
            cursor->at++;
            pass_line_end(cursor);
            continue;
        }
        if (*cursor->at == '\\')
            g_string_append_c(line, *cursor->at++);
        g_string_append_c(line, *cursor->at++);
    }
    pass_line_end(cursor);
    return g_string_free(line, false);
}

/* The value of the `\uXXXX` at `text`, or 0 if there is none. */
static gunichar read_code_unit(const char *text)
{
    gunichar unit = 0;

    if (!g_str_has_prefix(text, "\\u"))
        return 0;
    for (int i = 2; i < 6; i++) {
        if (!g_ascii_isxdigit(text[i]))
            return 0;
        unit = unit * 16 + g_ascii_xdigit_value(text[i]);
    }
    return unit;
}

static bool append_code_point(GString *out, const char **at)
{
    gunichar point = read_code_unit(*at);
    gunichar low = point ? read_code_unit(*at + 6) : 0;
    bool pair = (point & 0xFC00) == 0xD800 && (low & 0xFC00) == 0xDC00;

    if (pair)
        point = 0x10000 + ((point & 0x3FF) << 10) + (low & 0x3FF);
    if (!point || !g_unichar_validate(point))
        return false;
    g_string_append_unichar(out, point);
    *at += pair ? 12 : 6;
    return true;
}

/* Reads up to the first unescaped one of `stops`. NULL for a malformed `\u`. */
static char *unescape(const char **at, const char *stops)
{
    static const char letters[] = "tnrf", controls[] = "\t\n\r\f";
    g_autoptr(GString) out = g_string_new(NULL);

    while (!strchr(stops, **at)) {
        if (**at != '\\') {
            g_string_append_c(out, *(*at)++);
        } else if ((*at)[1] != 'u') {
            const char *letter = strchr(letters, (*at)[1]);
            g_string_append_c(out, letter ? controls[letter - letters] : (*at)[1]);
            *at += 2;
        } else if (!append_code_point(out, at)) {
            return NULL;
        }
    }
    return g_string_free(g_steal_pointer(&out), false);
}

static bool add_property(GArray *properties, const char *line)
{
    SfProperty property = {.key = unescape(&line, "=:" BLANKS)};

    line += strspn(line, BLANKS);
    line += *line == '=' || *line == ':';
    line += strspn(line, BLANKS);
    property.value = unescape(&line, "");
    g_array_append_val(properties, property);
    return property.key && property.value;
}

GArray *sf_properties_parse(SfText bytes, GError **error)
{
    if (bytes.length && memchr(bytes.data, '\0', bytes.length)) {
        sf_fail(error, SF_ERROR_INPUT, "it holds NUL bytes: save it as UTF-8 or ISO-8859-1 text");
        return NULL;
    }
    g_autofree char *text =
        !bytes.length || g_utf8_validate_len(bytes.data, bytes.length, NULL)
            ? sf_text_dup(bytes)
            : g_convert(bytes.data, bytes.length, "UTF-8", "ISO-8859-1", NULL, NULL, NULL);
    g_autoptr(GArray) properties = g_array_new(false, false, sizeof(SfProperty));
    Cursor cursor = {text + (g_str_has_prefix(text, "\uFEFF") ? 3 : 0), 1};

    g_array_set_clear_func(properties, clear_property);
    cursor.at += strspn(cursor.at, BLANKS);
    while (*cursor.at) {
        size_t number = cursor.line;
        g_autofree char *line = read_logical_line(&cursor);
        if (*line && !add_property(properties, line)) {
            sf_fail(error, SF_ERROR_INPUT,
                    "line %zu: \\u needs the four hexadecimal digits of a character; "
                    "write \\\\ for a backslash",
                    number);
            return NULL;
        }
    }
    return g_steal_pointer(&properties);
}

GArray *sf_properties_load(const char *path, GError **error)
{
    g_autoptr(GString) content = sf_file_load(path, LARGEST_FILE_MB, error);

    if (!content)
        return NULL;
    GArray *properties = sf_properties_parse((SfText){content->str, content->len}, error);
    if (!properties)
        sf_fail_within(error, "%s: ", path);
    return properties;
}

#include "localorg/json.h"

const char *json_text(const cJSON *object, const char *name)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, name));
}

bool json_flag(const cJSON *object, const char *name, bool otherwise)
{
    const cJSON *member = cJSON_GetObjectItemCaseSensitive(object, name);

    return cJSON_IsBool(member) ? cJSON_IsTrue(member) : otherwise;
}

int json_int(const cJSON *object, const char *name, int otherwise)
{
    const cJSON *member = cJSON_GetObjectItemCaseSensitive(object, name);

    return cJSON_IsNumber(member) ? member->valueint : otherwise;
}

void json_put(cJSON *object, const char *name, const char *text)
{
    cJSON_AddItemToObject(object, name, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

void json_put_format(cJSON *object, const char *name, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_put(object, name, text);
}

cJSON *json_append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();

    cJSON_AddItemToArray(array, object);
    return object;
}

void json_write(GString *out, const cJSON *json)
{
    char *text = cJSON_PrintUnformatted(json);

    g_string_append(out, text);
    cJSON_free(text);
}

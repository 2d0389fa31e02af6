#include "row/base64.h"

static const SfRefusal not_base64 = {.cause = "is not base64"};

/* How many `=` the text lacks, or -1 if it is not base64. */
static int missing_padding(SfText text)
{
    size_t digits = 0, padding = 0;

    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        if (c == '=')
            padding++;
        else if (!padding && (g_ascii_isalnum(c) || c == '+' || c == '/'))
            digits++;
        else if (c != '\r' && c != '\n')
            return -1;
    }
    size_t needed = (4 - digits % 4) % 4;
    return needed == 3 || (padding && padding != needed) ? -1 : (int)(needed - padding);
}

const SfRefusal *sf_base64_read(SfText text, GString *out)
{
    int missing = missing_padding(text), state = 0;
    guint saved = 0;

    if (missing < 0)
        return &not_base64;
    guchar *at = (guchar *)sf_string_reserve(out, text.length + 3);
    at += g_base64_decode_step(text.length ? text.data : "", text.length, at, &state, &saved);
    at += g_base64_decode_step("==", (size_t)missing, at, &state, &saved);
    sf_string_end_at(out, (char *)at);
    return NULL;
}

void sf_base64_write(SfText bytes, GString *out)
{
    char *at = sf_string_reserve(out, (bytes.length / 3 + 2) * 4);
    int state = 0, saved = 0;

    at += g_base64_encode_step((const guchar *)bytes.data, bytes.length, false, at, &state, &saved);
    at += g_base64_encode_close(false, at, &state, &saved);
    sf_string_end_at(out, at);
}

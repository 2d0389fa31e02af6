#include "localorg/data/number.h"

#include <math.h>

static const char *read_mantissa(const char *text, Number *number)
{
    bool after_point = false, any_digit = false;

    for (; g_ascii_isdigit(*text) || (*text == '.' && !after_point); text++) {
        if (*text == '.') {
            after_point = true;
            continue;
        }
        any_digit = true;
        if (*text == '0' && number->count == 0) {
            number->point -= after_point;
            continue;
        }
        number->point += !after_point;
        if (number->count < NUMBER_MAX_DIGITS)
            number->digits[number->count++] = *text;
    }
    while (number->count > 0 && number->digits[number->count - 1] == '0')
        number->digits[--number->count] = '\0';
    return any_digit ? text : NULL;
}

bool number_parse(const char *text, Number *number)
{
    gint64 exponent = 0;

    *number = (Number){.negative = *text == '-'};
    text = read_mantissa(text + (*text == '-' || *text == '+'), number);
    if (!text)
        return false;
    if (*text && (g_ascii_toupper(*text) != 'E' ||
                  !g_ascii_string_to_signed(text + 1, 10, -999, 999, &exponent, NULL)))
        return false;
    number->point += exponent;
    if (number->count == 0)
        *number = (Number){0};
    return true;
}

bool number_from_double(double value, Number *number)
{
    static const char *const formats[] = {"%.14e", "%.15e", "%.16e"};
    char text[G_ASCII_DTOSTR_BUF_SIZE];

    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, formats[i], value), NULL) == value)
            break;
    return isfinite(value) && number_parse(text, number);
}

/* Writes the digits of places [from, to), which are zeros beyond either end. */
static char *write_places(char *out, const Number *number, int from, int to)
{
    for (int place = from; place < to; place++)
        *out++ = place >= 0 && place < number->count ? number->digits[place] : '0';
    *out = '\0';
    return out;
}

static char *write_whole_part(char *out, const Number *number, int point)
{
    if (number->negative)
        *out++ = '-';
    return write_places(out, number, MIN(0, point - 1), point);
}

NumberText number_format(const Number *number)
{
    bool plain = number->point >= -2 && number->point <= 7;
    int point = plain ? number->point : 1;
    NumberText result;
    char *out = write_whole_part(result.text, number, point);

    *out++ = '.';
    out = write_places(out, number, point, MAX(number->count, point + 1));
    if (!plain)
        g_snprintf(out, result.text + sizeof result.text - out, "E%d", number->point - 1);
    return result;
}

NumberText number_format_whole(const Number *number)
{
    NumberText result;

    write_whole_part(result.text, number, number->point);
    return result;
}

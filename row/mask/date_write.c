#include "row/mask/calendar.h"
#include "row/time_words.h"

#define NANO_DIGITS 9

static void write_number(int value, int least_digits, GString *out)
{
    int width = 1;

    for (int rest = value / 10; rest; rest /= 10)
        width++;
    width = MAX(width, least_digits);
    char *start = sf_string_reserve(out, (size_t)width);
    for (int i = width - 1; i >= 0; i--, value /= 10)
        start[i] = (char)('0' + value % 10);
    sf_string_end_at(out, start + width);
}

static void write_name(const char *name, int count, GString *out)
{
    sf_string_append(out, count > SF_SHORT_NAME_LENGTH ? sf_text(name)
                                                       : (SfText){name, SF_SHORT_NAME_LENGTH});
}

static void write_subsecond(const SfDateMask *mask, int count, int nanos, GString *out)
{
    if (count <= 3 || !mask->settings.nanoseconds) {
        write_number(nanos / SF_NANOS_PER_MILLI, count, out);
        return;
    }
    size_t end = out->len + (size_t)count;
    write_number(nanos, NANO_DIGITS, out);
    while (out->len < end)
        g_string_append_c(out, '0');
    g_string_truncate(out, end);
}

static void write_zone_name(SfZone *zone, SfTime time, GString *out)
{
    const char *name = sf_zone_abbreviation(zone, time.seconds);

    if (*name && sf_zone_offset(zone, time.seconds) == time.offset) {
        g_string_append(out, name);
        return;
    }
    g_string_append(out, "GMT");
    sf_time_write_offset(time.offset, ":", out);
}

static void write_iso_offset(int32_t offset, int count, GString *out)
{
    if (!offset) {
        g_string_append_c(out, 'Z');
        return;
    }
    sf_time_write_offset(offset, count == 3 ? ":" : "", out);
    if (count == 1)
        g_string_truncate(out, out->len - strlen("00"));
}

static void write_field(const SfDateToken *token, const SfMoment *moment, GString *out)
{
    int value = sf_calendar_field(moment, token->letter);

    if (token->letter == 'G')
        g_string_append(out, value ? "AD" : "BC");
    else if (token->letter == 'a')
        g_string_append(out, value ? "PM" : "AM");
    else if (token->letter == 'E')
        write_name(sf_weekday_names[value], token->count, out);
    else if (token->letter == 'M' && token->count >= SF_SHORT_NAME_LENGTH)
        write_name(sf_month_names[value - 1], token->count, out);
    else if ((token->letter == 'y' || token->letter == 'Y') && token->count == 2)
        write_number(value % 100, token->count, out);
    else
        write_number(value, token->count, out);
}

void sf_date_mask_write(const SfDateMask *mask, SfTime time, GString *out)
{
    SfZone *zone = mask->settings.zone;

    if (sf_date_mask_has_time(mask) || (zone && !time.is_day))
        time.offset = sf_zone_offset(zone, time.seconds);
    SfMoment moment = sf_moment(time.seconds + time.offset);

    for (int i = 0; i < mask->token_count; i++) {
        const SfDateToken *token = &mask->tokens[i];
        if (!token->letter)
            sf_string_append(out,
                             (SfText){mask->literals->str + token->start, (size_t)token->count});
        else if (token->letter == 'S')
            write_subsecond(mask, token->count, time.nanos, out);
        else if (token->letter == 'z')
            write_zone_name(zone, time, out);
        else if (token->letter == 'Z')
            sf_time_write_offset(time.offset, "", out);
        else if (token->letter == 'X')
            write_iso_offset(time.offset, token->count, out);
        else
            write_field(token, &moment, out);
    }
}

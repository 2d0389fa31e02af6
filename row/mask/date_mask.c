/* Compiles a date pattern. */
#include "row/mask/date_mask.h"

#include "row/mask/pattern.h"

#define LETTERS "GyYMLwWDdFEuaHkKhmsSzZX"
#define CENTURY_YEARS_BACK 80

bool sf_date_token_is_number(const SfDateToken *token)
{
    if (token->letter == 'M')
        return token->count < 3;
    return token->letter && !strchr("GEazZX", token->letter);
}

static const char *add_literal(SfDateMask *mask, const char *at)
{
    size_t start = mask->literals->len;

    while (*at && !g_ascii_isalpha(*at)) {
        if (*at == '\'')
            at = sf_pattern_unquote(at, mask->literals);
        else
            g_string_append_c(mask->literals, *at++);
    }
    mask->tokens[mask->token_count++] =
        (SfDateToken){.start = (int)start, .count = (int)(mask->literals->len - start)};
    return at;
}

static const char *add_letters(SfDateMask *mask, const char *at)
{
    SfDateToken *token = &mask->tokens[mask->token_count++];

    /* In English, a month standing alone (L) is spelled as any other. */
    *token = (SfDateToken){.letter = *at == 'L' ? 'M' : *at};
    while (at[token->count] == *at)
        token->count++;
    if (token != mask->tokens)
        token[-1].abuts = sf_date_token_is_number(token);
    mask->letters |= UINT64_C(1) << (token->letter - 'A');
    return at + token->count;
}

static const char *token_fault(const SfDateToken *token)
{
    if (token->letter && !strchr(LETTERS, token->letter))
        return "has a letter that means nothing in a date: put text in single quotes, as 'T'";
    if (token->letter == 'X' && token->count > 3)
        return "has more than three X";
    if (token->letter == 'z' && token->count > 3)
        return "asks for a zone's long name, which is not supported: write z or XXX";
    return NULL;
}

/* Java takes these slips of letter case without a word, and gives wrong dates. */
static const char *likely_slip(const SfDateMask *mask)
{
    if (sf_date_mask_has(mask, "Y") && !sf_date_mask_has(mask, "w"))
        return "has Y, the year of a week, but no week (w): the calendar year is yyyy";
    if (sf_date_mask_has(mask, "D") && sf_date_mask_has(mask, "M") && !sf_date_mask_has(mask, "d"))
        return "has D, the day of the year, beside a month: the day of the month is dd";
    if (sf_date_mask_has(mask, "m") && sf_date_mask_has(mask, "y") &&
        !sf_date_mask_has(mask, "MDw"))
        return "has m, the minute, and a year but no month: the month is MM";
    return NULL;
}

static const char *compile(SfDateMask *mask, const char *at)
{
    while (*at) {
        at = g_ascii_isalpha(*at) ? add_letters(mask, at) : add_literal(mask, at);
        const char *fault = token_fault(&mask->tokens[mask->token_count - 1]);
        if (fault)
            return fault;
    }
    if (mask->settings.lenient)
        return NULL;
    return mask->letters ? likely_slip(mask) : "has none of a date's letters, as in yyyy-MM-dd";
}

SfDateMask *sf_date_mask_new(const char *pattern, const SfDateMaskSettings *settings,
                             GError **error)
{
    if (!sf_pattern_check(pattern, error))
        return NULL;
    g_autoptr(SfDateMask) mask = g_new(SfDateMask, 1);

    *mask = (SfDateMask){
        .settings = *settings,
        .tokens = g_new(SfDateToken, strlen(pattern)),
        .literals = g_string_new(""),
        .century_start = sf_civil_from_seconds(settings->now),
        .mismatch = sf_pattern_mismatch(pattern),
    };
    mask->century_start.year -= CENTURY_YEARS_BACK;
    const char *fault = compile(mask, pattern);
    if (fault) {
        sf_pattern_fail(error, pattern, fault);
        return NULL;
    }
    return g_steal_pointer(&mask);
}

void sf_date_mask_free(SfDateMask *mask)
{
    if (!mask)
        return;
    g_free(mask->tokens);
    g_string_free(mask->literals, true);
    g_free((char *)mask->mismatch.cause);
    g_free(mask);
}

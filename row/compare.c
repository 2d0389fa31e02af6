#include "row/compare.h"

#include "row/decimal.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_bytes(SfText a, SfText b)
{
    size_t shared = MIN(a.length, b.length);
    int order = shared ? memcmp(a.data, b.data, shared) : 0;

    return order ? order : ORDER(a.length, b.length);
}

static int compare_bignumbers(SfText a, SfText b)
{
    SfDecimal first, second;

    if (!sf_decimal_parse(a, &first) || !sf_decimal_parse(b, &second))
        return compare_bytes(a, b);
    return sf_decimal_compare(&first, &second);
}

int sf_value_compare(SfType type, const SfValue *a, const SfValue *b)
{
    static const int rank[] = {[SF_VALUE_NULL] = 0, [SF_VALUE_UNREADABLE] = 1, [SF_VALUE_SET] = 2};

    if (a->state != b->state || a->state == SF_VALUE_NULL)
        return rank[a->state] - rank[b->state];
    if (a->state == SF_VALUE_UNREADABLE)
        return compare_bytes(a->source, b->source);

    switch (type) {
    case SF_TYPE_INTEGER:
        return ORDER(a->integer, b->integer);
    case SF_TYPE_NUMBER:
        return ORDER(a->number, b->number);
    case SF_TYPE_BIGNUMBER:
        return compare_bignumbers(a->text, b->text);
    case SF_TYPE_DATE:
    case SF_TYPE_TIMESTAMP:
        return a->time.seconds != b->time.seconds ? ORDER(a->time.seconds, b->time.seconds)
                                                  : ORDER(a->time.nanos, b->time.nanos);
    case SF_TYPE_BOOLEAN:
        return ORDER(a->boolean, b->boolean);
    default:
        return compare_bytes(a->text, b->text);
    }
}

#include "buffer/key.h"

#include <xxhash.h>

#include "row/decimal.h"
#include "row/id.h"

#define SLOTS ((uint64_t)SF_KEY_TABLE_CAPACITY * 5 / 4)

typedef struct {
    uint32_t tag; /* 0 marks a free slot */
    SfKeySighting sighting;
} Slot;

struct SfKeyTable {
    Slot *slots; /* made when the first key comes */
    size_t count;
};

uint64_t sf_key_seed(const char *object, const char *field)
{
    g_autofree char *name = g_strconcat(object, ".", field, NULL);
    g_autofree char *lower = g_ascii_strdown(name, -1);

    return XXH3_64bits(lower, strlen(lower));
}

static void append_folded(SfText text, GString *out)
{
    char *end = sf_string_reserve(out, text.length);
    unsigned char seen = 0;

    for (size_t i = 0; i < text.length; i++) {
        char byte = text.data[i];
        seen |= (unsigned char)byte;
        *end++ = (char)(byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte);
    }
    sf_string_end_at(out, end);
    if (seen >= 0x80 && g_utf8_validate_len(text.data, text.length, NULL)) {
        g_autofree char *folded = g_utf8_casefold(text.data, (gssize)text.length);
        g_string_assign(out, folded);
    }
}

uint64_t sf_key_digest(const SfFieldPath *path, uint64_t seed, SfText cell, GString *scratch)
{
    const SfFieldInfo *field = path->matched;
    char id[SF_ID_LENGTH + 1];

    cell = sf_text_trim(cell);
    if (field ? field->type == SF_FIELD_ID : sf_field_path_is(path, "Id")) {
        if (sf_id_normalize(cell, id))
            cell = (SfText){id, SF_ID_LENGTH};
    } else if (!field || !field->case_sensitive) {
        g_string_truncate(scratch, 0);
        if (!field || field->type != SF_FIELD_DOUBLE || !sf_decimal_canonical(cell, scratch))
            append_folded(cell, scratch);
        cell = (SfText){scratch->str, scratch->len};
    }
    return XXH3_64bits_withSeed(cell.data, cell.length, seed);
}

SfKeyTable *sf_key_table_new(void)
{
    return g_new0(SfKeyTable, 1);
}

SfKeySighting *sf_key_table_enter(SfKeyTable *table, uint64_t digest)
{
    uint32_t tag = MAX((uint32_t)digest, 1);
    size_t index = (size_t)(((digest >> 32) * SLOTS) >> 32);

    if (!table->slots)
        table->slots = g_new0(Slot, SLOTS);
    while (table->slots[index].tag && table->slots[index].tag != tag)
        index = index + 1 < SLOTS ? index + 1 : 0;
    table->count += !table->slots[index].tag;
    table->slots[index].tag = tag;
    return &table->slots[index].sighting;
}

size_t sf_key_table_count(const SfKeyTable *table)
{
    return table->count;
}

void sf_key_table_clear(SfKeyTable *table)
{
    if (table->slots)
        memset(table->slots, 0, SLOTS * sizeof(Slot));
    table->count = 0;
}

void sf_key_table_free(SfKeyTable *table)
{
    if (table)
        g_free(table->slots);
    g_free(table);
}

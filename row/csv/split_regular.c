/* Each block of 64 bytes becomes bit masks, one bit a byte. The parity of the quotes before a byte
 * says whether it is inside a quoted cell, so only the ends of cells are visited one by one. */
#include "row/csv/split.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef struct {
    uint64_t quotes, delimiters, line_ends;
} Marks;

/* What the previous block's last byte was: each is 0 or 1. */
typedef struct {
    uint64_t inside, separator, closing;
} Carry;

typedef struct {
    uint64_t delimiters, record_ends, inner_line_ends, doubled_quotes, misplaced;
} Events;

/* The record and the cell that are being read. */
typedef struct {
    const char *cell_start;
    SfText *first_cell, *cell;
    char *rewritten;
    int64_t inner_lines;
    bool doubled;
    int quote; /* -1 for none */
} Cursor;

/* One bit for each byte of `word` that equals `byte`. */
static inline uint64_t match_word(uint64_t word, char byte)
{
    const uint64_t low_bits = 0x7F7F7F7F7F7F7F7F;
    uint64_t differences = word ^ (0x0101010101010101U * (unsigned char)byte);
    uint64_t zeros = ~(((differences & low_bits) + low_bits) | differences | low_bits);

    return ((zeros >> 7) * 0x0102040810204080) >> 56;
}

static Marks mark_portably(const char *block, char quote, char delimiter)
{
    Marks marks = {0};

    for (int i = 0; i < SF_CSV_BLOCK_BYTES; i += 8) {
        uint64_t word;
        memcpy(&word, block + i, sizeof word);
        word = GUINT64_FROM_LE(word);
        marks.quotes |= match_word(word, quote) << i;
        marks.delimiters |= match_word(word, delimiter) << i;
        marks.line_ends |= (match_word(word, '\n') | match_word(word, '\r')) << i;
    }
    return marks;
}

#ifdef __SSE2__
static inline uint64_t match_vector(__m128i bytes, char byte)
{
    return (uint16_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte)));
}

static inline Marks mark_with_vectors(const char *block, char quote, char delimiter)
{
    Marks marks = {0};

#pragma GCC unroll 4
    for (int i = 0; i < SF_CSV_BLOCK_BYTES; i += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(block + i));
        marks.quotes |= match_vector(bytes, quote) << i;
        marks.delimiters |= match_vector(bytes, delimiter) << i;
        marks.line_ends |= (match_vector(bytes, '\n') | match_vector(bytes, '\r')) << i;
    }
    return marks;
}
#else
#define mark_with_vectors mark_portably
#endif

/* Each bit becomes the parity of itself and the bits below it. */
static inline uint64_t running_parity(uint64_t bits)
{
#pragma GCC unroll 6
    for (int shift = 1; shift < 64; shift *= 2)
        bits ^= bits << shift;
    return bits;
}

static inline Events find_events(Marks marks, Carry *carry)
{
    uint64_t inside = running_parity(marks.quotes) ^ -carry->inside;
    uint64_t opening = marks.quotes & inside, closing = marks.quotes & ~inside;
    uint64_t separators = (marks.delimiters | marks.line_ends) & ~inside;
    uint64_t after_separator = separators << 1 | carry->separator;
    uint64_t after_closing = closing << 1 | carry->closing;

    *carry = (Carry){inside >> 63, separators >> 63, closing >> 63};
    return (Events){
        .delimiters = marks.delimiters & ~inside,
        .record_ends = marks.line_ends & ~inside,
        .inner_line_ends = marks.line_ends & inside,
        .doubled_quotes = opening & after_closing,
        .misplaced = (opening & ~(after_separator | after_closing)) |
                     (after_closing & ~(separators | opening)),
    };
}

static SfText undouble(SfText cell, char quote, char *out)
{
    size_t length = 0;

    for (size_t i = 0; i < cell.length; i += 1 + (cell.data[i] == quote))
        out[length++] = cell.data[i];
    return (SfText){out, length};
}

static inline void end_cell(Cursor *cursor, const char *at)
{
    size_t quoted = (unsigned char)*cursor->cell_start == cursor->quote;
    SfText cell = {cursor->cell_start + quoted, (size_t)(at - cursor->cell_start) - 2 * quoted};

    if (G_UNLIKELY(cursor->doubled)) {
        cell = undouble(cell, (char)cursor->quote, cursor->rewritten);
        cursor->rewritten += cell.length;
        cursor->doubled = false;
    }
    *cursor->cell++ = cell;
    cursor->cell_start = at + 1;
}

/* False once the batch is full. */
static inline bool end_record(SfCsvSplit *split, Cursor *cursor, const char *at)
{
    if (at < split->start) /* the LF of a CRLF */
        return true;
    if (at > split->start)
        end_cell(cursor, at);
    if (at > split->start || split->format.keep_blank_lines)
        split->records[split->count++] = (SfCsvRecord){
            .cells = cursor->first_cell,
            .count = (size_t)(cursor->cell - cursor->first_cell),
            .line = split->line,
            .raw = {split->start, (size_t)(at - split->start)},
        };
    split->line += 1 + cursor->inner_lines;
    split->start = cursor->cell_start = at + (sf_csv_ends_line(at) ? 1 : 2);
    cursor->inner_lines = 0;
    cursor->first_cell = cursor->cell;
    return split->count < SF_CSV_BATCH_RECORDS && cursor->cell - split->cells < SF_CSV_BATCH_CELLS;
}

/* Ends the cells whose delimiters are the set bits. */
static inline void end_cells(Cursor *cursor, const char *block, uint64_t delimiters)
{
    for (; delimiters; delimiters &= delimiters - 1)
        end_cell(cursor, block + __builtin_ctzll(delimiters));
}

static inline SfSplitResult split_block(SfCsvSplit *split, Cursor *cursor, const char *block,
                                        Events events)
{
    size_t left = (size_t)(split->end - block);
    uint64_t present = left < SF_CSV_BLOCK_BYTES ? ((uint64_t)1 << left) - 1 : UINT64_MAX;
    uint64_t delimiters = events.delimiters & present;
    uint64_t others = present & (events.record_ends | events.inner_line_ends |
                                 events.doubled_quotes | events.misplaced);

    for (; others; others &= others - 1) {
        uint64_t bit = others & -others;
        const char *at = block + __builtin_ctzll(others);

        end_cells(cursor, block, delimiters & (bit - 1));
        delimiters &= ~(bit - 1);
        if (bit & events.record_ends) {
            if (!end_record(split, cursor, at))
                return SF_SPLIT_DONE;
        } else if (bit & events.misplaced) {
            return SF_SPLIT_IRREGULAR;
        } else if (bit & events.doubled_quotes) {
            cursor->doubled = true;
        } else {
            cursor->inner_lines += sf_csv_ends_line(at);
        }
    }
    end_cells(cursor, block, delimiters);
    return (size_t)(cursor->cell - cursor->first_cell) > split->format.max_columns
               ? SF_SPLIT_TOO_WIDE
               : SF_SPLIT_UNFINISHED;
}

SfSplitResult sf_csv_split_regular(SfCsvSplit *split)
{
    const SfCsvFormat format = split->format;
    SfSplitResult result = SF_SPLIT_UNFINISHED;
    Carry carry = {.separator = 1};
    Cursor cursor = {
        .cell_start = split->start,
        .first_cell = split->cells,
        .cell = split->cells,
        .rewritten = split->rewritten,
        .quote = format.unquoted ? -1 : (unsigned char)format.quote,
    };

    split->count = 0;
    for (const char *block = split->start; block < split->end && result == SF_SPLIT_UNFINISHED;
         block += SF_CSV_BLOCK_BYTES) {
        Marks marks = format.portable ? mark_portably(block, format.quote, format.delimiter)
                                      : mark_with_vectors(block, format.quote, format.delimiter);
        if (format.unquoted)
            marks.quotes = 0;
        result = split_block(split, &cursor, block, find_events(marks, &carry));
    }
    return split->count ? SF_SPLIT_DONE : result;
}

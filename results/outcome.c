/* An outcome is stored as a byte of flags, a byte of lock tries, and those of its three texts that
 * differ from the piece's previous outcome. Such a text is the length of the start that the two
 * share, the length of the rest, and the rest; lengths are seven bits a byte, lowest first. This is
 * part of the journal's format. */
#include "results/outcome.h"

/* Small, since emitting a window holds one piece of each of its buffers. */
#define PIECE_BYTES 8000
#define TEXTS 3

enum {
    SET_BITS = 3,
    CREATED = 4,
    RETRY_SHIFT = 3,
    RETRY_BITS = 3,
    FIRST_TEXT_DIFFERS = 32,
};

/* A place in one job's pieces, for writing or for reading. */
typedef struct {
    SfJournal *journal;
    int64_t job, pieces;
    GString *piece;
    GString *previous[TEXTS];
} Cursor;

struct SfOutcomeWriter {
    Cursor cursor;
};

struct SfOutcomeReader {
    Cursor cursor;
    size_t position;
    SfOutcome outcome;
};

static Cursor cursor_start(SfJournal *journal, int64_t job)
{
    return (Cursor){journal,
                    job,
                    0,
                    g_string_new(NULL),
                    {g_string_new(NULL), g_string_new(NULL), g_string_new(NULL)}};
}

static void forget_texts(Cursor *cursor)
{
    for (int i = 0; i < TEXTS; i++)
        g_string_truncate(cursor->previous[i], 0);
}

static void cursor_clear(Cursor *cursor)
{
    g_string_free(cursor->piece, true);
    for (int i = 0; i < TEXTS; i++)
        g_string_free(cursor->previous[i], true);
}

SfOutcomeWriter *sf_outcome_writer_new(SfJournal *journal, int64_t job)
{
    return g_memdup2(&(SfOutcomeWriter){cursor_start(journal, job)}, sizeof(SfOutcomeWriter));
}

static void put_length(GString *piece, size_t length)
{
    for (; length >= 0x80; length >>= 7)
        g_string_append_c(piece, (char)(length | 0x80));
    g_string_append_c(piece, (char)length);
}

static void replace_end(GString *text, size_t kept, SfText rest)
{
    text->len = kept;
    sf_string_append(text, rest);
}

/* Whether it differs, and so was written. */
static bool put_text(GString *piece, GString *previous, SfText text)
{
    size_t shared = 0;

    if (sf_text_equal(text, (SfText){previous->str, previous->len}))
        return false;
    while (shared < MIN(text.length, previous->len) && text.data[shared] == previous->str[shared])
        shared++;
    SfText rest = {text.length ? text.data + shared : "", text.length - shared};
    put_length(piece, shared);
    put_length(piece, rest.length);
    sf_string_append(piece, rest);
    replace_end(previous, shared, rest);
    return true;
}

bool sf_outcome_writer_add(SfOutcomeWriter *writer, const SfOutcome *outcome, GError **error)
{
    const SfText texts[TEXTS] = {outcome->job_id, outcome->id, outcome->error};
    GString *piece = writer->cursor.piece;
    unsigned flags =
        outcome->set | (outcome->created ? CREATED : 0) | outcome->retry << RETRY_SHIFT;
    size_t start = piece->len;

    g_string_append_c(piece, 0);
    g_string_append_c(piece, (char)outcome->lock_tries);
    for (int i = 0; i < TEXTS; i++)
        flags |=
            put_text(piece, writer->cursor.previous[i], texts[i]) ? FIRST_TEXT_DIFFERS << i : 0;
    piece->str[start] = (char)flags;
    return piece->len < PIECE_BYTES || sf_outcome_writer_finish(writer, error);
}

bool sf_outcome_writer_finish(SfOutcomeWriter *writer, GError **error)
{
    Cursor *cursor = &writer->cursor;
    SfText piece = {cursor->piece->str, cursor->piece->len};
    bool saved = piece.length == 0 || sf_journal_add_outcomes(cursor->journal, cursor->job,
                                                              cursor->pieces++, piece, error);

    g_string_truncate(cursor->piece, 0);
    forget_texts(cursor);
    return saved;
}

void sf_outcome_writer_free(SfOutcomeWriter *writer)
{
    cursor_clear(&writer->cursor);
    g_free(writer);
}

SfOutcomeReader *sf_outcome_reader_new(SfJournal *journal, int64_t job)
{
    return g_memdup2(&(SfOutcomeReader){.cursor = cursor_start(journal, job)},
                     sizeof(SfOutcomeReader));
}

static bool take_length(SfOutcomeReader *reader, size_t *length)
{
    const GString *piece = reader->cursor.piece;

    *length = 0;
    for (int shift = 0; shift <= 28 && reader->position < piece->len; shift += 7) {
        uint8_t byte = (uint8_t)piece->str[reader->position++];
        *length |= (size_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

static bool take_text(SfOutcomeReader *reader, GString *text)
{
    const GString *piece = reader->cursor.piece;
    size_t shared, length;

    if (!take_length(reader, &shared) || !take_length(reader, &length) || shared > text->len ||
        length > piece->len - reader->position)
        return false;
    replace_end(text, shared, (SfText){piece->str + reader->position, length});
    reader->position += length;
    return true;
}

static bool take_outcome(SfOutcomeReader *reader)
{
    SfOutcome *outcome = &reader->outcome;
    SfText *const texts[TEXTS] = {&outcome->job_id, &outcome->id, &outcome->error};
    const GString *piece = reader->cursor.piece;

    if (reader->position + 2 > piece->len)
        return false;
    uint8_t flags = (uint8_t)piece->str[reader->position++];
    outcome->set = flags & SET_BITS;
    outcome->created = flags & CREATED;
    outcome->retry = flags >> RETRY_SHIFT & RETRY_BITS;
    outcome->lock_tries = (uint8_t)piece->str[reader->position++];
    for (int i = 0; i < TEXTS; i++) {
        GString *text = reader->cursor.previous[i];
        if ((flags & FIRST_TEXT_DIFFERS << i) && !take_text(reader, text))
            return false;
        *texts[i] = (SfText){text->str, text->len};
    }
    return outcome->set <= SF_RESULTS_UNPROCESSED;
}

const SfOutcome *sf_outcome_reader_next(SfOutcomeReader *reader, GError **error)
{
    Cursor *cursor = &reader->cursor;

    if (reader->position >= cursor->piece->len) {
        if (!sf_journal_get_outcomes(cursor->journal, cursor->job, cursor->pieces++, cursor->piece,
                                     error))
            return NULL;
        reader->position = 0;
        forget_texts(cursor);
    }
    if (take_outcome(reader))
        return &reader->outcome;
    sf_fail(error, SF_ERROR_DISK, "the outcomes in the run's journal are damaged");
    return NULL;
}

void sf_outcome_reader_free(SfOutcomeReader *reader)
{
    if (reader)
        cursor_clear(&reader->cursor);
    g_free(reader);
}

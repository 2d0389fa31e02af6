/* An outcome is stored as a byte of flags, a byte of lock tries and three texts. A text is its
 * length plus one, seven bits a byte and lowest first, then its bytes; or 0 if it is the same as in
 * the piece's previous outcome. This is part of the journal's format. */
#include "results/outcome.h"

/* Small, since emitting a window holds one piece of each of its buffers. */
#define PIECE_BYTES 8000
#define TEXTS 3

enum {
    SET_BITS = 3,
    CREATED = 4,
    RETRY_SHIFT = 3,
};

struct SfOutcomeWriter {
    SfJournal *journal;
    int64_t job, pieces;
    GString *piece;
    struct {
        size_t start, length;
    } previous[TEXTS];
};

struct SfOutcomeReader {
    SfJournal *journal;
    int64_t job, pieces;
    GString *piece;
    size_t position;
    SfOutcome outcome;
};

SfOutcomeWriter *sf_outcome_writer_new(SfJournal *journal, int64_t job)
{
    SfOutcomeWriter writer = {.journal = journal, .job = job, .piece = g_string_new(NULL)};

    return g_memdup2(&writer, sizeof writer);
}

static void put_text(SfOutcomeWriter *writer, size_t which, SfText text, bool first)
{
    GString *piece = writer->piece;
    SfText previous = {piece->str + writer->previous[which].start, writer->previous[which].length};
    size_t code = !first && sf_text_equal(text, previous) ? 0 : text.length + 1;

    for (size_t rest = code;; rest >>= 7) {
        g_string_append_c(piece, (char)(rest < 0x80 ? rest : (rest | 0x80)));
        if (rest < 0x80)
            break;
    }
    if (code == 0)
        return;
    writer->previous[which].start = piece->len;
    writer->previous[which].length = text.length;
    sf_string_append(piece, text);
}

bool sf_outcome_writer_add(SfOutcomeWriter *writer, const SfOutcome *outcome, GError **error)
{
    bool first = writer->piece->len == 0;

    g_string_append_c(writer->piece, (char)(outcome->set | (outcome->created ? CREATED : 0) |
                                            outcome->retry << RETRY_SHIFT));
    g_string_append_c(writer->piece, (char)outcome->lock_tries);
    put_text(writer, 0, outcome->job_id, first);
    put_text(writer, 1, outcome->id, first);
    put_text(writer, 2, outcome->error, first);
    return writer->piece->len < PIECE_BYTES || sf_outcome_writer_finish(writer, error);
}

bool sf_outcome_writer_finish(SfOutcomeWriter *writer, GError **error)
{
    SfText piece = {writer->piece->str, writer->piece->len};
    bool saved = piece.length == 0 || sf_journal_add_outcomes(writer->journal, writer->job,
                                                              writer->pieces++, piece, error);

    g_string_truncate(writer->piece, 0);
    return saved;
}

void sf_outcome_writer_free(SfOutcomeWriter *writer)
{
    g_string_free(writer->piece, true);
    g_free(writer);
}

SfOutcomeReader *sf_outcome_reader_new(SfJournal *journal, int64_t job)
{
    SfOutcomeReader reader = {.journal = journal, .job = job, .piece = g_string_new(NULL)};

    return g_memdup2(&reader, sizeof reader);
}

static bool take_text(SfOutcomeReader *reader, SfText *text)
{
    const GString *piece = reader->piece;
    uint8_t byte = 0x80;
    size_t code = 0;

    for (int shift = 0; byte & 0x80; shift += 7) {
        if (reader->position >= piece->len || shift > 28)
            return false;
        byte = (uint8_t)piece->str[reader->position++];
        code |= (size_t)(byte & 0x7F) << shift;
    }
    if (code == 0)
        return true;
    *text = (SfText){piece->str + reader->position, code - 1};
    reader->position += text->length;
    return reader->position <= piece->len;
}

const SfOutcome *sf_outcome_reader_next(SfOutcomeReader *reader, GError **error)
{
    SfOutcome *outcome = &reader->outcome;

    if (reader->position >= reader->piece->len) {
        if (!sf_journal_get_outcomes(reader->journal, reader->job, reader->pieces++, reader->piece,
                                     error))
            return NULL;
        reader->position = 0;
        *outcome = (SfOutcome){0};
    }
    if (reader->position + 2 <= reader->piece->len) {
        uint8_t flags = (uint8_t)reader->piece->str[reader->position++];
        outcome->set = flags & SET_BITS;
        outcome->created = flags & CREATED;
        outcome->retry = flags >> RETRY_SHIFT;
        outcome->lock_tries = (uint8_t)reader->piece->str[reader->position++];
        if (outcome->set <= SF_RESULTS_UNPROCESSED && take_text(reader, &outcome->job_id) &&
            take_text(reader, &outcome->id) && take_text(reader, &outcome->error))
            return outcome;
    }
    sf_fail(error, SF_ERROR_DISK, "the outcomes in the run's journal are damaged");
    return NULL;
}

void sf_outcome_reader_free(SfOutcomeReader *reader)
{
    if (reader)
        g_string_free(reader->piece, true);
    g_free(reader);
}

#include "bench/verify.h"

#include <inttypes.h>
#include <xxhash.h>

#include "bench/contacts.h"
#include "row/csv/scanner.h"

/* After the input's columns come sf__Row, sf__JobId, sf__Id, and sf__Created or sf__Error. */
enum {
    RESULT_ROW = CONTACT_COLUMNS,
    RESULT_ID = CONTACT_COLUMNS + 2,
    RESULT_OUTCOME,
    RESULT_COLUMNS,
};

/* Passes over the header. */
static SfCsvScanner *open_rows(const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(SfCsvScanner) scanner = sf_csv_scanner_open(path, NULL, error);
    SfCsvRecord header;

    return scanner && sf_csv_scanner_next(scanner, &header, error) >= 0 ? g_steal_pointer(&scanner)
                                                                        : NULL;
}

/* Sums of these are equal for the same pairs in any order. */
static uint64_t digest_pair(SfText id, SfText email)
{
    return XXH3_64bits_withSeed(id.data, id.length, XXH3_64bits(email.data, email.length));
}

static bool is_result_of(const SfCsvRecord *record, const Contact *contact, int64_t number)
{
    g_autofree char *row = g_strdup_printf("%" PRId64, number);
    bool same = record->count == RESULT_COLUMNS && sf_text_is(record->cells[RESULT_ROW], row);

    for (size_t i = 0; same && i < CONTACT_COLUMNS; i++)
        same = sf_text_equal(record->cells[i], sf_text(contact->cells[i]));
    return same &&
           sf_text_starts(record->cells[RESULT_OUTCOME],
                          *contact->cells[CONTACT_LAST_NAME] ? "true" : "REQUIRED_FIELD_MISSING");
}

static bool is_at_end(SfCsvScanner *scanner)
{
    SfCsvRecord record;

    return sf_csv_scanner_next(scanner, &record, NULL) == 0;
}

static bool verify_streams(const char *folder, int64_t rows, bool awkward, uint64_t *digest,
                           GError **error)
{
    g_autoptr(SfCsvScanner) good = open_rows(folder, "successful.csv", error);
    g_autoptr(SfCsvScanner) bad = good ? open_rows(folder, "failed.csv", error) : NULL;
    g_autoptr(SfCsvScanner) left = bad ? open_rows(folder, "unprocessed.csv", error) : NULL;
    SfCsvRecord record;
    Contact contact;

    if (!left)
        return false;
    for (int64_t number = 1; number <= rows; number++) {
        contact_make(&contact, number, awkward);
        bool sound = *contact.cells[CONTACT_LAST_NAME];
        if (sf_csv_scanner_next(sound ? good : bad, &record, NULL) <= 0 ||
            !is_result_of(&record, &contact, number))
            return sf_fail(error, SF_ERROR_INPUT, "row %" PRId64 " is not in its place in %s.csv",
                           number, sound ? "successful" : "failed");
        if (sound)
            *digest += digest_pair(record.cells[RESULT_ID], record.cells[CONTACT_EMAIL]);
    }
    return (is_at_end(good) && is_at_end(bad) && is_at_end(left)) ||
           sf_fail(error, SF_ERROR_INPUT, "the result files have more rows than the input");
}

bool verify_load(const char *folder, const char *export, int64_t rows, bool awkward, GError **error)
{
    g_autoptr(SfCsvScanner) stored = open_rows(".", export, error);
    uint64_t digest = 0;
    SfCsvRecord record;

    if (!stored || !verify_streams(folder, rows, awkward, &digest, error))
        return false;
    while (sf_csv_scanner_next(stored, &record, NULL) > 0 && record.count == 1 + CONTACT_COLUMNS)
        digest -= digest_pair(record.cells[0], record.cells[1 + CONTACT_EMAIL]);
    return digest == 0 ||
           sf_fail(error, SF_ERROR_INPUT, "the org's records are not those of successful.csv");
}

#include "row/csv/source.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "row/csv/split.h"
#include "row/csv/utf8.h"

#define START_BYTES ((size_t)256 * 1024)
#define CHECKED_LINES 1000
#define LONGEST_CHARACTER 4

/* What Salesforce and other sites call .xls is often a web page. */
static bool is_markup(SfText start)
{
    static const char *const openings[] = {"<html",     "<head", "<table",
                                           "<!doctype", "<?xml", "<meta"};

    start = sf_text_trim(start);
    for (size_t i = 0; i < G_N_ELEMENTS(openings); i++)
        if (sf_text_is((SfText){start.data, MIN(start.length, strlen(openings[i]))}, openings[i]))
            return true;
    return false;
}

static bool check_start(const SfSource *source, const char *name, GError **error)
{
    SfText start = source->start;
    const char *nul = start.length ? memchr(start.data, '\0', start.length) : NULL;
    size_t valid = sf_utf8_valid_length(start);
    bool invalid = valid + (source->whole ? 0 : LONGEST_CHARACTER) < start.length;

    if (is_markup(start) || sf_text_starts(start, "PK\3\4"))
        return sf_fail(error, SF_ERROR_INPUT,
                       "%s is a web page or a workbook, not CSV: open it in a spreadsheet and save "
                       "as CSV (UTF-8)",
                       name);
    if (nul && sf_csv_count_line_ends((SfText){start.data, (size_t)(nul - start.data)}) == 0)
        return sf_fail(error, SF_ERROR_INPUT,
                       "%s has NUL bytes in its first line, so it is not CSV in UTF-8; if it is "
                       "UTF-16, set encoding (--encoding) to UTF-16LE or UTF-16BE",
                       name);
    int64_t line = invalid ? 1 + sf_csv_count_line_ends((SfText){start.data, valid}) : 0;
    return !invalid || line > CHECKED_LINES ||
           sf_fail(error, SF_ERROR_INPUT, "%s, line %" PRId64 ", " SF_NOT_UTF8, name, line);
}

bool sf_source_open(SfSource *source, const SfSourceSpec *spec, GError **error)
{
    *source = (SfSource){.stream = sf_stream_open(spec->path, spec->context, error)};
    if (!source->stream)
        return false;
    source->descriptor = sf_stream_descriptor(source->stream);
    source->stream = sf_stream_unpack(source->stream, spec->name, error);
    if (source->stream)
        source->stream = sf_stream_decode(source->stream, spec->encoding, error);
    if (!source->stream || !sf_stream_peek(source->stream, START_BYTES, &source->start, error))
        return false;
    /* How much more a peek shows depends on timing, and the reading of a file must not. */
    source->whole = source->start.length < START_BYTES;
    source->start.length = MIN(source->start.length, START_BYTES);
    return check_start(source, spec->name, error);
}

int64_t sf_source_size(const SfSource *source)
{
    struct stat status;

    return fstat(source->descriptor, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
}

int64_t sf_source_position(const SfSource *source)
{
    off_t position = lseek(source->descriptor, 0, SEEK_CUR);

    return MAX(position, 0);
}

void sf_source_clear(SfSource *source)
{
    g_clear_pointer(&source->stream, sf_stream_free);
}

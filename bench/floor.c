/* The floor: the least that a loader built on libcsv could do. It parses a file with libcsv and
 * writes it back with libcsv, into large buffers. */
#include <csv.h>
#include <stdbool.h>
#include <stdio.h>

#define BLOCK_BYTES (64 * 1024)

typedef struct {
    FILE *file;
    char bytes[2 * BLOCK_BYTES];
    size_t length;
    bool failed;
} Output;

static void flush(Output *out)
{
    out->failed |= fwrite(out->bytes, 1, out->length, out->file) != out->length;
    out->length = 0;
}

static void write_cell(void *cell, size_t length, void *data)
{
    Output *out = data;

    if (out->length >= BLOCK_BYTES)
        flush(out);
    if (2 * length + 3 > BLOCK_BYTES) {
        out->failed = true;
        length = 0;
    }
    out->length += csv_write(out->bytes + out->length, BLOCK_BYTES, cell ? cell : "", length);
    out->bytes[out->length++] = ',';
}

static void end_record(__attribute__((unused)) int terminator, void *data)
{
    Output *out = data;

    out->bytes[out->length - 1] = '\n';
}

int main(int argc, char **argv)
{
    static char block[BLOCK_BYTES];
    static Output out;
    struct csv_parser parser;
    FILE *in = argc == 3 ? fopen(argv[1], "rb") : NULL;

    out.file = in ? fopen(argv[2], "wb") : NULL;
    if (!out.file || csv_init(&parser, 0) != 0) {
        fputs("usage: floor INPUT OUTPUT\n", stderr);
        return 2;
    }
    for (size_t length; (length = fread(block, 1, sizeof block, in)) > 0;)
        out.failed |= csv_parse(&parser, block, length, write_cell, end_record, &out) != length;
    csv_fini(&parser, write_cell, end_record, &out);
    csv_free(&parser);
    flush(&out);
    return out.failed || ferror(in) || fclose(out.file) != 0;
}

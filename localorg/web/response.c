#include "localorg/web/response.h"

#include <zlib.h>

enum {
    BLOCK_BYTES = 128 * 1024
};

typedef struct {
    Reply *reply;
    size_t done, end;
    z_stream stream;
    unsigned char *block;
    bool flushed;
} Sender;

static size_t read_plain(Sender *sender, void *out, size_t most)
{
    const Reply *reply = sender->reply;
    size_t length = MIN(most, sender->end - sender->done);

    if (sender->done < reply->text->len) {
        length = MIN(length, reply->text->len - sender->done);
        memcpy(out, reply->text->str + sender->done, length);
    } else if (length > 0) {
        blob_read(reply->blob, reply->offset + sender->done - reply->text->len, out, length);
    }
    sender->done += length;
    return length;
}

static size_t read_compressed(Sender *sender, void *out, size_t most)
{
    z_stream *stream = &sender->stream;
    int last_flush = sender->reply->truncated ? Z_SYNC_FLUSH : Z_FINISH;

    stream->next_out = out;
    stream->avail_out = most;
    while (stream->avail_out > 0 && !sender->flushed) {
        if (stream->avail_in == 0) {
            stream->next_in = sender->block;
            stream->avail_in = read_plain(sender, sender->block, BLOCK_BYTES);
        }
        bool last = sender->done == sender->end;
        deflate(stream, last ? last_flush : Z_NO_FLUSH);
        sender->flushed = last && stream->avail_out > 0;
    }
    return most - stream->avail_out;
}

static ssize_t send_more(void *data, uint64_t position, char *out, size_t most)
{
    Sender *sender = data;
    size_t length =
        sender->reply->gzip ? read_compressed(sender, out, most) : read_plain(sender, out, most);

    (void)position;
    if (length > 0)
        return length;
    return sender->reply->truncated ? MHD_CONTENT_READER_END_WITH_ERROR
                                    : MHD_CONTENT_READER_END_OF_STREAM;
}

static void sender_free(void *data)
{
    Sender *sender = data;

    if (sender->block)
        deflateEnd(&sender->stream);
    g_free(sender->block);
    reply_free(sender->reply);
    g_free(sender);
}

enum MHD_Result response_queue(struct MHD_Connection *connection, Reply *reply)
{
    size_t size = reply->text->len + reply->length;
    Sender *sender = g_new0(Sender, 1);

    sender->reply = reply;
    sender->end = reply->truncated ? size / 2 : size;
    if (reply->gzip) {
        sender->block = g_malloc(BLOCK_BYTES);
        deflateInit2(&sender->stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + 16, 8,
                     Z_DEFAULT_STRATEGY);
    }

    struct MHD_Response *response = MHD_create_response_from_callback(
        reply->gzip ? MHD_SIZE_UNKNOWN : size, BLOCK_BYTES, send_more, sender, sender_free);
    if (reply->gzip)
        MHD_add_response_header(response, "Content-Encoding", "gzip");
    if (reply->content_type)
        MHD_add_response_header(response, "Content-Type", reply->content_type);
    for (guint i = 0; i < reply->headers->len; i += 2)
        MHD_add_response_header(response, reply->headers->pdata[i], reply->headers->pdata[i + 1]);

    enum MHD_Result result = MHD_queue_response(connection, reply->status, response);
    MHD_destroy_response(response);
    return result;
}

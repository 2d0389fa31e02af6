#include "http/message.h"

#include <curl/curl.h>

const char *sf_reply_header(const SfReply *reply, const char *name)
{
    g_autofree char *key = g_ascii_strdown(name, -1);

    return reply->headers ? g_hash_table_lookup(reply->headers, key) : NULL;
}

int64_t sf_reply_date(const SfReply *reply)
{
    const char *date = sf_reply_header(reply, "Date");

    return date ? curl_getdate(date, NULL) : -1;
}

SfText sf_reply_text(const SfReply *reply)
{
    return reply->body ? (SfText){reply->body->str, reply->body->len} : sf_text(NULL);
}

bool sf_status_is_success(int status)
{
    return status >= 200 && status < 300;
}

bool sf_status_is_passing(int status)
{
    /* Salesforce's edge answers 406 and 420 while an org is being moved or maintained. */
    return status >= 500 || status == 406 || status == 408 || status == 420 || status == 429;
}

void sf_reply_clear(SfReply *reply)
{
    g_clear_pointer(&reply->headers, g_hash_table_unref);
    if (reply->body)
        g_string_free(reply->body, true);
    *reply = (SfReply){0};
}

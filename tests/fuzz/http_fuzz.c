/* However the input is cut, the parser must report the same messages, and hold no more than its limits allow. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/http_parser.h"

enum { HEAD_LIMIT = 256, FIELD_LIMIT = 20, MOST_KEPT = 9 * (HEAD_LIMIT + 1) };

static void note_fields(Bytes *log, const HttpParser *parser)
{
    for (HttpSpan lines = parser->piece, name, value; http_next_field(&lines, &name, &value);) {
        assert(http_is_token(name) && http_is_field_value(value, parser->leniency));
        bytes_format(log, "[%.*s=%.*s]", (int)name.length, name.data, (int)value.length, value.data);
    }
}

/* Returns false after an error. */
static bool note_events(HttpParser *parser, Bytes *log)
{
    for (;;) {
        switch (http_parser_next(parser)) {
        case HTTP_WAIT:
            assert(parser->input.length - parser->kept <= MOST_KEPT);
            return true;
        case HTTP_HEAD: {
            const HttpHead *head = &parser->head;
            HttpSpan text = http_parser_text(parser);
            assert(parser->leniency == HTTP_INSECURE || !(head->has_length && head->has_coding));
            bytes_format(log, "<%s %d %d.%d %d%d ", http_methods[head->method], head->status, head->major, head->minor,
                         head->keep_alive, head->upgrade);
            bytes_append(log, text.data, text.length);
            note_fields(log, parser);
            break;
        }
        case HTTP_BODY:
            assert(parser->piece.length > 0);
            bytes_append(log, parser->piece.data, parser->piece.length);
            break;
        case HTTP_END:
            note_fields(log, parser);
            bytes_append_text(log, ">");
            break;
        case HTTP_ERROR:
            bytes_append_text(log, parser->error_code);
            return false;
        }
    }
}

static Bytes parse(bool reads_responses, const uint8_t *data, size_t size, size_t step)
{
    HttpParser parser = {
        .reads_responses = reads_responses, .head_limit = HEAD_LIMIT, .field_limit = FIELD_LIMIT, .leniency = size % 3};
    Bytes log = {0};
    bool ok = true;
    for (size_t at = 0; ok && at < size; at += step)
        ok = http_parser_feed(&parser, data + at, size - at < step ? size - at : step) && note_events(&parser, &log);
    parser.input_ended = true;
    if (ok)
        note_events(&parser, &log);
    bytes_free(&parser.input);
    bytes_text(&log);
    return log;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (int reads_responses = 0; reads_responses < 2; reads_responses++) {
        Bytes whole = parse(reads_responses, data, size, size), cut = parse(reads_responses, data, size, size % 7 + 1);
        assert(whole.length == cut.length && memcmp(whole.data, cut.data, whole.length) == 0);
        bytes_free(&whole);
        bytes_free(&cut);
    }
    return 0;
}

#include "trace/dom.h"

#include "api/dom/snapshot.h"

/* Each change costs the whole document's length. Once all have cost this much, the page shows no more of them. */
#define DOM_BUDGET ((size_t)64 << 20)

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* The page counts UTF-16 code units. */
static uint64_t units(const char *text, size_t length)
{
    uint64_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += !continues_character(text[i]) + ((uint8_t)text[i] >= 0xf0);
    return count;
}

static void add_difference(Recorder *recorder, const Bytes *old, const Bytes *new)
{
    size_t shorter = old->length < new->length ? old->length : new->length, start = 0, end = 0;
    while (start < shorter && old->data[start] == new->data[start])
        start++;
    if (start == old->length && start == new->length)
        return;
    while (start && start < new->length &&continues_character(new->data[start]))
        start--;
    while (end < shorter - start && old->data[old->length - 1 - end] == new->data[new->length - 1 - end])
        end++;
    while (end && continues_character(new->data[new->length - end]))
        end--;
    uint32_t text = recording_text(recorder->recording, new->data + start, new->length - start - end);
    recorder_add(recorder, EVENT_DOM,
                 RECORDER_FIELDS(units(new->data, start), units(new->data + new->length - end, end), text));
}

void trace_dom(Recorder *recorder)
{
    uint64_t version = dom_version(recorder->loop->ctx);
    if (version == recorder->dom_version || recorder->dom_bytes > DOM_BUDGET || recorder->recording->full)
        return;
    recorder->dom_version = version;
    Bytes markup = {0};
    if (dom_serialize_document(recorder->loop->ctx, &markup) && markup.length) {
        add_difference(recorder, &recorder->dom, &markup);
        Bytes old = recorder->dom;
        recorder->dom = markup;
        markup = old;
    }
    bytes_free(&markup);
    recorder->dom_bytes += recorder->dom.length;
    if (recorder->dom_bytes > DOM_BUDGET)
        recorder_add(recorder, EVENT_DOM, NULL, 0);
}

#include "trace/dom.h"

#include "api/dom/snapshot.h"
#include "base/utf8.h"

/* Each change costs the whole document's length. Once all have cost this much, the page shows no more of them. */
#define DOM_BUDGET ((size_t)64 << 20)

static void add_difference(Recorder *recorder, const Bytes *before, const Bytes *after)
{
    size_t shorter = before->length < after->length ? before->length : after->length, start = 0, end = 0;
    while (start < shorter && before->data[start] == after->data[start])
        start++;
    if (start == before->length && start == after->length)
        return;
    while (start && start < after->length && utf8_is_continuation(after->data[start]))
        start--;
    while (end < shorter - start && before->data[before->length - 1 - end] == after->data[after->length - 1 - end])
        end++;
    while (end && utf8_is_continuation(after->data[after->length - end]))
        end--;
    uint32_t text = recording_text(recorder->recording, after->data + start, after->length - start - end);
    recorder_add(recorder, EVENT_DOM,
                 RECORDER_FIELDS(utf8_count_units(after->data, start),
                                 utf8_count_units(after->data + after->length - end, end), text));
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
        Bytes before = recorder->dom;
        recorder->dom = markup;
        markup = before;
    }
    bytes_free(&markup);
    recorder->dom_bytes += recorder->dom.length;
    if (recorder->dom_bytes > DOM_BUDGET)
        recorder_add(recorder, EVENT_DOM, NULL, 0);
}

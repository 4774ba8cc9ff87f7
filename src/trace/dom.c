#include "trace/dom.h"

#include "api/dom/snapshot.h"
#include "base/utf8.h"
#include "trace/recorder.h"

/* Each change costs the whole outline's length, and each look a little for each control. Past this much in all, the
 * page shows no more changes. */
#define DOM_BUDGET ((size_t)64 << 20)

static void add_difference(Recorder *recorder, const Bytes *before, Bytes *after)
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
    const char *now = bytes_text(after);
    uint32_t text = recording_text(recorder->recording, now + start, after->length - start - end);
    recorder_add(recorder, EVENT_TREE,
                 RECORDER_FIELDS(utf8_count_units(now, start), utf8_count_units(now + after->length - end, end), text));
}

void trace_dom(Recorder *recorder)
{
    Outline *outline = &recorder->outline;
    JSContext *ctx = recorder->loop->ctx;
    uint64_t version = dom_version(ctx);
    if (!version || outline->cost > DOM_BUDGET || recorder->recording->full || JS_HasException(ctx))
        return;
    if (version == outline->version && dom_state_version(ctx) == outline->state_version)
        return;
    outline->state_version = dom_state_version(ctx);
    outline->cost += outline->controls.length;
    if (version != outline->version || dom_hash_controls(&outline->controls) != outline->controls_hash) {
        Bytes lines = {0};
        outline->controls.length = 0;
        dom_outline(ctx, &lines, &outline->controls);
        if (!lines.failed)
            add_difference(recorder, &outline->lines, &lines);
        bytes_free(&outline->lines);
        outline->lines = lines;
        outline->version = version;
        outline->controls_hash = dom_hash_controls(&outline->controls);
        outline->cost += lines.failed ? DOM_BUDGET + 1 : lines.length;
    }
    JS_FreeValue(ctx, JS_GetException(ctx));
    if (outline->cost > DOM_BUDGET)
        recorder_add(recorder, EVENT_TREE, NULL, 0);
}

void outline_free(Outline *outline)
{
    bytes_free(&outline->lines);
    bytes_free(&outline->controls);
}

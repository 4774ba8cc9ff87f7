/* A Node worker's standard output and error go through its parent's loop. As on Node, the first write is sent at once,
 * and later ones wait until the parent has taken it, which the worker hears of only in its poll phase. */
#include <errno.h>

#include "api/messaging/worker.h"

JSValue worker_output_take(JSContext *ctx, HeldOutput *output)
{
    JSValue chunks = JS_NewArray(ctx);
    size_t length;
    for (size_t offset = 0, index = 0; offset < output->chunks.length; offset += length) {
        memcpy(&length, output->chunks.data + offset, sizeof(length));
        offset += sizeof(length);
        values_set_item(ctx, &chunks, index++, values_new_bytes(ctx, output->chunks.data + offset, length));
    }
    bytes_free(&output->chunks);
    claim_release(&output->claim);
    return chunks;
}

static bool send_held(Worker *worker, int stream)
{
    static const Notice notice = {"a worker's output"};
    JSContext *ctx = worker->control->loop->ctx;
    HeldOutput *output = &worker->output[stream - 1];
    JSValue message = JS_NewObject(ctx);
    values_set(ctx, &message, "stream", JS_NewInt32(ctx, stream));
    values_set(ctx, &message, "chunks", worker_output_take(ctx, output));
    output->awaits_parent = !JS_IsException(message) && port_post(worker->control, message, JS_UNDEFINED, &notice);
    JS_FreeValue(ctx, message);
    return output->awaits_parent;
}

/* Output that waits keeps the worker alive. */
static void update_reference(Worker *worker)
{
    port_reference(worker->control, worker->output[0].chunks.length || worker->output[1].chunks.length);
}

int worker_output_write(Loop *loop, int stream, const void *bytes, size_t length)
{
    Worker *worker = worker_current(loop->ctx);
    /* Why rondo ended the thread is for the parent to tell. */
    if (bytes == loop->failure.data)
        return 0;
    if (js_unlikely(loop->observer != NULL))
        loop->observer->output(loop, stream, bytes, length, true);
    HeldOutput *output = &worker->output[stream - 1];
    if (!claim_grow(loop->ctx, &output->claim, sizeof(length) + length)) {
        JS_FreeValue(loop->ctx, JS_GetException(loop->ctx));
        loop_abort_for_memory(loop);
        return -ENOMEM;
    }
    char *room = bytes_extend(&output->chunks, sizeof(length) + length);
    if (!room)
        return -ENOMEM;
    memcpy(room, &length, sizeof(length));
    memcpy(room + sizeof(length), bytes, length);
    if (!output->awaits_parent && !send_held(worker, stream)) {
        JS_FreeValue(loop->ctx, JS_GetException(loop->ctx));
        return -ENOMEM;
    }
    update_reference(worker);
    return 0;
}

bool worker_output_resume(Worker *worker, int stream)
{
    HeldOutput *output = &worker->output[stream - 1];
    output->awaits_parent = false;
    bool resumed = !output->chunks.length || send_held(worker, stream);
    update_reference(worker);
    return resumed;
}

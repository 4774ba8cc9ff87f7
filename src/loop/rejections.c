#include "loop/rejections.h"

#include "loop/door.h"

static uint64_t key_of(JSValueConst promise)
{
    return (uintptr_t)JS_VALUE_GET_PTR(promise);
}

bool rejections_forget(Loop *loop, JSValueConst promise)
{
    TableEntry *entry = JS_IsObject(promise) ? table_find(&loop->unreported, key_of(promise)) : NULL;
    if (!entry)
        return false;
    JSValue *promises = BYTES_ITEMS(&loop->rejections, JSValue);
    promises[entry->number] = JS_UNDEFINED;
    table_remove(&loop->unreported, key_of(promise));
    while (loop->rejections.length && JS_IsUndefined(promises[BYTES_COUNT(&loop->rejections, JSValue) - 1]))
        loop->rejections.length -= sizeof(JSValue);
    JS_FreeValue(loop->ctx, promise);
    return true;
}

static void on_rejection(JSContext *ctx, JSValueConst promise, JSValueConst reason, JS_BOOL is_handled, void *data)
{
    Loop *loop = data;
    if (loop->stopped || (is_handled && rejections_forget(loop, promise)))
        return;
    Bytes *list = is_handled ? &loop->handled_rejections : &loop->rejections;
    TableEntry *entry = is_handled ? NULL : table_put(&loop->unreported, key_of(promise));
    if (entry)
        entry->number = BYTES_COUNT(list, JSValue);
    if ((is_handled || entry) && bytes_append(list, &promise, sizeof promise)) {
        JS_DupValue(ctx, promise);
    } else {
        table_remove(&loop->unreported, key_of(promise));
        loop_abort_for_memory(loop);
    }
}

void rejections_track(Loop *loop)
{
    JS_SetHostPromiseRejectionTracker(loop->engine.rt, on_rejection, loop);
}

/* Empties the list into an array. */
static JSValue take_array(JSContext *ctx, Bytes *list, bool with_reasons)
{
    JSValue array = JS_NewArray(ctx);
    uint32_t length = 0;
    for (size_t i = 0; i < BYTES_COUNT(list, JSValue); i++) {
        JSValue item = BYTES_ITEMS(list, JSValue)[i];
        if (JS_IsUndefined(item))
            continue;
        if (with_reasons) {
            JSValue pair = JS_NewArray(ctx), reason = JS_PromiseResult(ctx, item);
            values_set_item(ctx, &pair, 0, item);
            values_set_item(ctx, &pair, 1, reason);
            item = pair;
        }
        values_set_item(ctx, &array, length++, item);
    }
    list->length = 0;
    return array;
}

bool rejections_report(Loop *loop)
{
    JSContext *ctx = loop->ctx;
    /* An async function turns the engine's error for a full heap into a rejection. */
    if (loop->engine.refused_memory && loop->rejections.length)
        loop_abort_for_memory(loop);
    if (loop->stopped)
        return false;
    JSValue lists[] = {take_array(ctx, &loop->rejections, true), take_array(ctx, &loop->handled_rejections, false)};
    table_clear(&loop->unreported);
    JSValue result = JS_IsException(lists[0]) || JS_IsException(lists[1])
                         ? JS_EXCEPTION
                         : library_call(ctx, loop->setup->host->library, "rejections", 2, lists);
    if (JS_IsException(result))
        loop_report_exception(loop);
    values_free(ctx, (JSValue[]){lists[0], lists[1], result}, 3);
    return !JS_IsException(result) || !loop->rules->throw_defers_ticks;
}

void rejections_free(Loop *loop)
{
    Bytes *lists[] = {&loop->rejections, &loop->handled_rejections};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        values_free(loop->ctx, BYTES_ITEMS(lists[i], JSValue), BYTES_COUNT(lists[i], JSValue));
        bytes_free(lists[i]);
    }
    table_free(&loop->unreported);
}

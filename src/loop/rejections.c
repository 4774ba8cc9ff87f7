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
    Rejection *items = BYTES_ITEMS(&loop->rejections, Rejection), forgotten = items[entry->number];
    items[entry->number] = (Rejection){JS_UNDEFINED, JS_UNDEFINED};
    table_remove(&loop->unreported, key_of(promise));
    while (loop->rejections.length && JS_IsUndefined(items[BYTES_COUNT(&loop->rejections, Rejection) - 1].promise))
        loop->rejections.length -= sizeof(Rejection);
    JS_FreeValue(loop->ctx, forgotten.promise);
    JS_FreeValue(loop->ctx, forgotten.context);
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
        entry->number = BYTES_COUNT(list, Rejection);
    if ((is_handled || entry) && bytes_append(list, &(Rejection){promise, loop->engine.context}, sizeof(Rejection))) {
        JS_DupValue(ctx, promise);
        JS_DupValue(ctx, loop->engine.context);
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
    for (size_t i = 0; i < BYTES_COUNT(list, Rejection); i++) {
        Rejection rejection = BYTES_ITEMS(list, Rejection)[i];
        JSValue item = rejection.promise;
        if (JS_IsUndefined(item))
            continue;
        if (with_reasons) {
            JSValue reason = JS_PromiseResult(ctx, item);
            if (js_unlikely(loop_of(ctx)->observer != NULL))
                loop_of(ctx)->observer->unhandled(loop_of(ctx), reason);
            item = JS_NewArray(ctx);
            values_set_item(ctx, &item, 0, rejection.promise);
            values_set_item(ctx, &item, 1, reason);
            values_set_item(ctx, &item, 2, rejection.context);
        } else {
            JS_FreeValue(ctx, rejection.context);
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
        for (size_t at = 0; at < BYTES_COUNT(lists[i], Rejection); at++) {
            JS_FreeValue(loop->ctx, BYTES_ITEMS(lists[i], Rejection)[at].promise);
            JS_FreeValue(loop->ctx, BYTES_ITEMS(lists[i], Rejection)[at].context);
        }
        bytes_free(lists[i]);
    }
    table_free(&loop->unreported);
}

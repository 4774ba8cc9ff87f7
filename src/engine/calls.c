#include "engine/calls.h"

#include <alloca.h>

#include "engine/insides.h"

enum { FIRST_CAPACITY = 4096, USUAL_ARGUMENTS = 5 };

static size_t size_of(size_t argc)
{
    return sizeof(QueuedCall) + argc * sizeof(JSValue);
}

static QueuedCall *take_first(Calls *calls)
{
    QueuedCall *call = calls_first(calls);
    calls->length -= size_of(call->argc);
    calls->head = calls->length ? calls->head + size_of(call->argc) : 0;
    return call;
}

__attribute__((noinline)) static bool make_room(JSContext *ctx, Calls *calls, size_t needed)
{
    /* Moving them to the front is enough when half of the room has been used up by calls that have run. */
    size_t capacity = calls->capacity ? calls->capacity : FIRST_CAPACITY;
    while (capacity < 2 * (calls->length + needed))
        capacity *= 2;
    if (capacity != calls->capacity) {
        char *data = js_realloc(ctx, calls->data, capacity);
        if (!data)
            return false;
        calls->data = data;
        calls->capacity = capacity;
    }
    memmove(calls->data, calls->data + calls->head, calls->length);
    calls->head = 0;
    return true;
}

bool calls_add(Calls *calls, JSContext *realm, JSValueConst context, JSJobFunc *run, int argc, JSValueConst *argv)
{
    size_t size = size_of((size_t)argc);
    if (js_unlikely(calls->head + calls->length + size > calls->capacity) && !make_room(realm, calls, size))
        return false;
    QueuedCall *call = (QueuedCall *)(void *)(calls->data + calls->head + calls->length);
    calls->length += size;
    realm->header.ref_count++;
    call->run = run;
    call->realm = realm;
    call->argc = (size_t)argc;
    call->context = JS_DupValue(realm, context);
    for (int i = 0; i < argc; i++)
        call->argv[i] = JS_DupValue(realm, argv[i]);
    call->label = js_unlikely(calls->find_label != NULL) ? calls->find_label(call) : 0;
    return true;
}

JSValue calls_apply(JSContext *ctx, int argc, JSValueConst *argv)
{
    return JS_Call(ctx, argv[0], JS_UNDEFINED, argc - 1, argv + 1);
}

bool calls_run_first(Calls *calls)
{
    /* The queue may move while it runs. The engine allows at most 65,535 arguments. */
    const QueuedCall *call = take_first(calls);
    JSContext *realm = call->realm;
    JSJobFunc *run = call->run;
    size_t argc = call->argc;
    JSValue few[USUAL_ARGUMENTS], *argv = argc <= USUAL_ARGUMENTS ? few : alloca(argc * sizeof(JSValue));
    for (size_t i = 0; i < argc; i++)
        argv[i] = call->argv[i];
    Engine *engine = realm->rt->user_opaque;
    JSValue previous = engine->context;
    engine->context = call->context;
    JS_FreeValue(realm, previous);

    JSValue result = run(realm, (int)argc, argv);
    values_free(realm, argv, argc);
    JS_FreeValue(realm, result);
    if (js_likely(realm->header.ref_count > 1))
        realm->header.ref_count--;
    else
        JS_FreeContext(realm);
    return !JS_IsException(result);
}

void calls_mark(JSRuntime *rt, const Calls *calls, JS_MarkFunc *mark)
{
    for (Calls rest = *calls; rest.length;) {
        const QueuedCall *call = take_first(&rest);
        mark(rt, &call->realm->header);
        JS_MarkValue(rt, call->context, mark);
        for (size_t i = 0; i < call->argc; i++)
            JS_MarkValue(rt, call->argv[i], mark);
    }
}

void calls_free(JSRuntime *rt, Calls *calls)
{
    while (calls->length) {
        const QueuedCall *call = take_first(calls);
        JS_FreeValueRT(rt, call->context);
        for (size_t i = 0; i < call->argc; i++)
            JS_FreeValueRT(rt, call->argv[i]);
        JS_FreeContext(call->realm);
    }
    js_free_rt(rt, calls->data);
    *calls = (Calls){0};
}

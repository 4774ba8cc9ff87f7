#include "engine/engine.h"

#include "engine/heap.h"
#include "engine/insides.h"
#include "engine/library.h"
#include "engine/realm.h"

bool engine_init(Engine *engine, const EngineSetup *setup, size_t stack_size, size_t memory_limit)
{
    *engine = (Engine){
        .setup = *setup, .context = JS_UNDEFINED, .memory_limit = memory_limit, .next_collection = FIRST_COLLECTION};
    engine->rt = JS_NewRuntime2(&heap_functions, engine);
    if (!engine->rt)
        return false;
    JS_SetRuntimeOpaque(engine->rt, engine);
    engine_set_stack_size(engine, stack_size);
    engine_tend_heap(engine);
    return microtasks_init(engine->rt) && realm_new(engine);
}

void engine_set_stack_size(Engine *engine, size_t size)
{
    engine->stack_size = size;
    if (!engine->exhausted)
        JS_SetMaxStackSize(engine->rt, size);
}

void engine_interrupt_again(Engine *engine)
{
    const struct list_head *contexts = &engine->rt->context_list;
    for (struct list_head *link = contexts->next; link != contexts; link = link->next)
        CONTAINER_OF(link, JSContext, link)->interrupt_counter = 0;
}

StackBounds engine_borrow_stack(Engine *engine)
{
    StackBounds own = {engine->rt->stack_top, engine->rt->stack_limit};
    JS_UpdateStackTop(engine->rt);
    return own;
}

void engine_return_stack(Engine *engine, StackBounds own)
{
    engine->rt->stack_top = own.top;
    engine->rt->stack_limit = own.limit;
}

Interrupts engine_hold_interrupts(JSContext *ctx)
{
    Interrupts held = {ctx->rt->interrupt_handler, ctx->interrupt_counter};
    ctx->rt->interrupt_handler = NULL;
    return held;
}

void engine_restore_interrupts(JSContext *ctx, Interrupts held)
{
    ctx->rt->interrupt_handler = held.handler;
    ctx->interrupt_counter = held.counter;
}

typedef struct Watch {
    bool (*is_over)(void *data);
    void *data;
    bool has_ended;
    JSInterruptHandler *outer;
    void *outer_data;
} Watch;

static int watch_script(JSRuntime *rt, void *data)
{
    Watch *watch = data;
    if (!watch->has_ended && watch->outer(rt, watch->outer_data))
        return true;
    if (!watch->has_ended && !(watch->has_ended = watch->is_over(watch->data)))
        return false;
    /* What is rejected while the script unwinds is not the program's doing. */
    rt->host_promise_rejection_tracker = NULL;
    engine_interrupt_again(rt->user_opaque);
    return true;
}

JSValue engine_call_until(JSContext *ctx, JSValueConst function, bool (*is_over)(void *data), void *data)
{
    JSRuntime *rt = ctx->rt;
    JSHostPromiseRejectionTracker *tracker = rt->host_promise_rejection_tracker;
    Watch watch = {is_over, data, false, rt->interrupt_handler, rt->interrupt_opaque};
    JS_SetInterruptHandler(rt, watch_script, &watch);
    JSValue result = JS_Call(ctx, function, JS_UNDEFINED, 0, NULL);
    JS_SetInterruptHandler(rt, watch.outer, watch.outer_data);
    if (!watch.has_ended)
        return result;
    rt->host_promise_rejection_tracker = tracker;
    JS_FreeValue(ctx, JS_IsException(result) ? JS_GetException(ctx) : result);
    return JS_UNINITIALIZED;
}

void engine_free(Engine *engine)
{
    if (engine->ctx) {
        library_free(engine);
        calls_free(engine->rt, &engine->microtasks);
        calls_free(engine->rt, &engine->finalizers);
        values_free(engine->ctx, (JSValue[]){engine->context, engine->promise_listener, engine->last_match.input}, 3);
        JS_FreeAtom(engine->ctx, engine->stack_trace_limit);
        heap_forget_shapes(engine);
        JS_FreeContext(engine->ctx);
    }
    if (engine->rt)
        JS_FreeRuntime(engine->rt);
    parts_free(&engine->parts);
    heap_free_spares(engine);
}

void *engine_part(JSContext *ctx, const PartType *type)
{
    void *part = parts_get(&engine_of(ctx)->parts, type);
    if (!part)
        JS_ThrowOutOfMemory(ctx);
    return part;
}

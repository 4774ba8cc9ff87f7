/* One timer or immediate: its script object, its number and its call. */
#include "loop/door.h"

static JSClassID timer_class;

Timer *timer_of(JSValueConst value)
{
    return JS_GetOpaque(value, timer_class);
}

static void mark_timer(JSRuntime *rt, JSValueConst object, JS_MarkFunc *mark)
{
    Timer *timer = timer_of(object);
    if (!timer)
        return;
    if (timer->function)
        JS_MarkValue(rt, TIMER_FUNCTION(timer), mark);
    if (timer->extras) {
        JS_MarkValue(rt, timer->extras->context, mark);
        for (int i = 0; i < timer->extras->argc; i++)
            JS_MarkValue(rt, timer->extras->argv[i], mark);
    }
}

static void finalize_timer(JSRuntime *rt, JSValue object)
{
    Timer *timer = timer_of(object);
    if (!timer)
        return;
    if (timer->id)
        table_remove(&CONTAINER_OF(JS_GetRuntimeOpaque(rt), Loop, engine)->timers.by_id, timer->id);
    if (timer->function)
        JS_FreeValueRT(rt, TIMER_FUNCTION(timer));
    if (timer->extras) {
        JS_FreeValueRT(rt, timer->extras->context);
        for (int i = 0; i < timer->extras->argc; i++)
            JS_FreeValueRT(rt, timer->extras->argv[i]);
        js_free_rt(rt, timer->extras);
    }
    js_free_rt(rt, timer);
}

bool timers_init(Loop *loop)
{
    static const JSClassDef definition = {"Timeout", finalize_timer, mark_timer};
    loop->timers.timeout_prototype = values_define_class(loop->ctx, &timer_class, &definition, NULL, 0);
    loop->timers.immediate_prototype = JS_NewObject(loop->ctx);
    return !JS_IsException(loop->timers.timeout_prototype) && !JS_IsException(loop->timers.immediate_prototype);
}

Timer *timer_new(Loop *loop, JSValueConst prototype, JSValueConst function, int argc, JSValueConst *argv)
{
    JSContext *ctx = loop->ctx;
    JSValue object = values_new_instance(ctx, prototype, timer_class);
    Timer *timer = JS_IsException(object) ? NULL : js_malloc(ctx, sizeof(Timer));
    if (!timer) {
        JS_FreeValue(ctx, object);
        return NULL;
    }
    *timer = (Timer){.object = JS_VALUE_GET_PTR(object), .referenced = true};
    JS_SetOpaque(object, timer);
    if (JS_IsObject(function))
        timer->function = JS_VALUE_GET_PTR(JS_DupValue(ctx, function));
    if (argc <= 0 && JS_IsUndefined(loop->engine.context))
        return timer;

    argc = argc > 0 ? argc : 0;
    timer->extras = js_malloc(ctx, sizeof(Extras) + (size_t)argc * sizeof(JSValue));
    if (!timer->extras) {
        JS_FreeValue(ctx, object);
        return NULL;
    }
    timer->extras->context = JS_DupValue(ctx, loop->engine.context);
    timer->extras->argc = argc;
    for (int i = 0; i < argc; i++)
        timer->extras->argv[i] = JS_DupValue(ctx, argv[i]);
    return timer;
}

uint32_t timer_id(Loop *loop, Timer *timer)
{
    uint32_t id = timer->id ? timer->id : loop->timers.last_id % INT32_MAX + 1;
    TableEntry *entry = table_put(&loop->timers.by_id, id);
    if (!entry)
        return 0;
    entry->pointer = timer;
    if (!timer->id)
        timer->id = loop->timers.last_id = id;
    return id;
}

Timer *timer_by_id(Loop *loop, uint32_t id)
{
    Timer *timer = id ? table_get(&loop->timers.by_id, id) : NULL;
    return timer && !timer->finished ? timer : NULL;
}

void timer_announce(Loop *loop, Timer *timer, int64_t deadline)
{
    bool is_immediate = deadline == NEVER;
    const char *kind = is_immediate ? "setImmediate" : timer->repeats ? "setInterval" : "setTimeout";
    if (timer->cause && loop->observer && !timer->running)
        loop->observer->cancelled(loop, timer->cause);
    else if (timer->cause && loop->observer && timer->repeats)
        loop->observer->continues(loop, timer->cause);
    timer->cause = timer->cause ? loop_name_next(loop, timer->cause) : loop_name(loop, kind, (uint64_t)timer->delay);
    if (!is_immediate && loop_describes(loop)) {
        char delay[32];
        snprintf(delay, sizeof delay, "%.0f ms", timer->delay);
        loop_describe(loop, timer->cause, NULL, "of ", delay);
    }
    if (loop->observer) {
        loop->observer->queued(loop, timer->cause, is_immediate ? QUEUE_IMMEDIATES : QUEUE_TIMERS, kind,
                               timer->function ? TIMER_FUNCTION(timer) : JS_UNDEFINED, deadline);
    }
}

bool timer_call(Loop *loop, Timer *timer)
{
    Extras *extras = timer->extras;
    int argc = extras ? extras->argc : 0;
    JSValue *argv = extras ? extras->argv : NULL;
    JSValue function = timer->function ? JS_DupValue(loop->ctx, TIMER_FUNCTION(timer)) : JS_UNDEFINED;
    JSValue result = JS_UNDEFINED;
    loop_begin_task(loop, timer->cause, extras ? extras->context : JS_UNDEFINED);
    if (loop->rules->timer_objects || timer->internal) {
        if (timer->function)
            result = loop_call(loop, function, TIMER_OBJECT(timer), argc, argv);
    } else {
        JSValue global = JS_GetGlobalObject(loop->ctx);
        loop->depth++;
        result = loop_call(loop, function, global, argc, argv);
        loop->depth--;
        JS_FreeValue(loop->ctx, global);
    }
    loop_end_task(loop);
    values_free(loop->ctx, (JSValue[]){function, result}, 2);
    return !JS_IsUninitialized(result);
}

/* Names operations, and holds their callbacks. */
#include "loop/door.h"
#include "schedule/schedule.h"

Cause loop_name(Loop *loop, const char *kind, uint64_t key)
{
    /* No token is made of a real run, so there a name need only be unique. */
    if (!loop->world->schedule)
        return cause_make(kind, hash_combine((uintptr_t)loop, ++loop->names));
    uint64_t family = hash_combine(hash_text(kind), key) | 1;
    TableEntry *siblings = table_put(&loop->siblings, family);
    uint64_t ordinal = siblings ? siblings->number++ : 0;
    Cause parent = loop->world->schedule->ignores_parents ? ~(Cause)loop->is_worker : loop->current;
    Cause cause = cause_make(kind, hash_combine(hash_combine(parent, family), ordinal));
    schedule_introduce(loop->world->schedule, cause, kind, loop->current, loop->ctx);
    return cause;
}

Cause loop_name_next(Loop *loop, Cause cause)
{
    Cause next = cause_next(cause);
    if (loop->world->schedule)
        schedule_introduce(loop->world->schedule, next, NULL, cause, NULL);
    return next;
}

static void announce(Loop *loop, const Callback *callback, Queue queue, const char *kind)
{
    if (js_unlikely(loop->observer != NULL))
        loop->observer->queued(loop, callback->cause, queue, kind, callback->function, NEVER);
}

void callback_init(Loop *loop, Callback *callback, JSValueConst function, Queue queue, const char *kind, uint64_t key)
{
    callback->function = JS_DupValue(loop->ctx, function);
    callback->context = JS_DupValue(loop->ctx, loop->context);
    callback->cause = loop_cause(loop, kind, key);
    announce(loop, callback, queue, kind);
}

void callback_renew(Loop *loop, Callback *callback, Queue queue, const char *kind)
{
    if (js_likely(!loop->observed))
        return;
    callback->cause = loop_name_next(loop, callback->cause);
    announce(loop, callback, queue, kind);
}

void callback_free(JSRuntime *rt, Callback *callback)
{
    Callback freed = *callback;
    *callback = (Callback){JS_UNDEFINED, JS_UNDEFINED, 0};
    if (js_unlikely(freed.cause != 0)) {
        Loop *loop = CONTAINER_OF(JS_GetRuntimeOpaque(rt), Loop, engine);
        if (loop->observer)
            loop->observer->cancelled(loop, freed.cause);
    }
    JS_FreeValueRT(rt, freed.function);
    JS_FreeValueRT(rt, freed.context);
}

void loop_describe(Loop *loop, Cause cause, const char *detail)
{
    if (loop->world->schedule)
        schedule_detail(loop->world->schedule, cause, detail);
}

/* Names operations, and holds their callbacks. */
#include "loop/door.h"
#include "schedule/journal.h"

Cause loop_name(Loop *loop, const char *kind, uint64_t key)
{
    /* No token is made of a real run, so there a name need only be unique. */
    if (!loop->world->schedule)
        return cause_make(kind, hash_combine((uintptr_t)loop, ++loop->names));
    uint64_t family = hash_combine(hash_text(kind), key) | 1;
    TableEntry *siblings = table_put(&loop->siblings, family);
    uint64_t ordinal = siblings ? siblings->number++ : 0;
    Cause parent = loop->world->schedule->names.ignores_parents ? ~(Cause)loop->is_worker : loop->current;
    Cause cause = cause_make(kind, hash_combine(hash_combine(parent, family), ordinal));
    names_introduce(&loop->world->schedule->names, cause, kind, loop->current, loop->ctx);
    journal_note(loop->world, "named", cause);
    return cause;
}

Cause loop_name_next(Loop *loop, Cause cause)
{
    Cause next = cause_next(cause);
    if (loop->world->schedule)
        names_introduce(&loop->world->schedule->names, next, NULL, cause, NULL);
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
    callback->context = JS_DupValue(loop->ctx, loop->engine.context);
    callback->cause = loop_cause(loop, kind, key);
    announce(loop, callback, queue, kind);
}

void callback_renew(Loop *loop, Callback *callback, Queue queue, const char *kind)
{
    if (js_likely(!loop->observed))
        return;
    if (loop->observer)
        loop->observer->continues(loop, callback->cause);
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

static uint64_t find_origin(const QueuedCall *call)
{
    return (uintptr_t)names_own_place(&loop_of(call->realm)->world->schedule->names, call->realm);
}

void loop_follow_origins(Loop *loop)
{
    loop->ticks.find_label = loop->engine.microtasks.find_label = find_origin;
}

void loop_enter_origin(Loop *loop, uint64_t label)
{
    memcpy(&loop->world->schedule->names.origin, &label, sizeof(const char *));
}

void loop_describe(Loop *loop, Cause cause, const char *title, const char *word, const char *operand)
{
    Names *names = loop_describes(loop) ? &loop->world->schedule->names : NULL;
    Description *description = names ? names_description(names, cause) : NULL;
    if (description && title)
        description->title = title;
    if (description && operand)
        description->operand = names_text(names, "%s%s", word, operand);
}

/* binding('signals'): calls back when the process gets a signal. Listening does not keep the loop alive. */
#include <errno.h>
#include <signal.h>

#include "loop/door.h"
#include "world/system.h"

typedef struct Listener {
    SignalWatch watch;
    Loop *loop; /* NULL unless it listens. */
    Callback callback;
} Listener;

typedef struct Listeners {
    Listener by_number[NSIG];
} Listeners;

static void stop_listening(Listener *listener)
{
    Loop *loop = listener->loop;
    if (!loop)
        return;
    listener->loop = NULL;
    loop->world->system->unwatch_signal(loop->world, &listener->watch);
    callback_free(loop->engine.rt, &listener->callback);
}

static void close_listeners(void *part)
{
    for (int i = 0; i < NSIG; i++)
        stop_listening(&((Listeners *)part)->by_number[i]);
}

static const PartType listeners_type = {.size = sizeof(Listeners), .close = close_listeners};

static void heard(SignalWatch *watch)
{
    Listener *listener = CONTAINER_OF(watch, Listener, watch);
    loop_deliver(listener->loop, &listener->callback, QUEUE_SYSTEM, JS_UNDEFINED, 0, NULL);
    if (listener->loop)
        callback_renew(listener->loop, &listener->callback, QUEUE_SYSTEM, "signal");
    watch->cause = listener->callback.cause;
}

static JSValue listen(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    int number;
    if (JS_ToInt32(ctx, &number, argv[0]))
        return JS_EXCEPTION;
    if (loop->stopped)
        return loop_throw_stop(loop);
    Listeners *listeners = engine_part(ctx, &listeners_type);
    if (!listeners)
        return JS_EXCEPTION;
    if (number <= 0 || number >= NSIG)
        return JS_NewInt32(ctx, -EINVAL);

    Listener *listener = &listeners->by_number[number];
    stop_listening(listener);
    if (!JS_IsFunction(ctx, argv[1]))
        return JS_NewInt32(ctx, 0);
    listener->watch = (SignalWatch){.number = number, .heard = heard};
    int error = loop->world->system->watch_signal(loop->world, &listener->watch);
    if (!error) {
        listener->loop = loop;
        callback_init(loop, &listener->callback, argv[1], QUEUE_SYSTEM, "signal", (uint64_t)number);
        listener->watch.cause = listener->callback.cause;
    }
    return JS_NewInt32(ctx, error);
}

static const JSCFunctionListEntry members[] = {JS_CFUNC_DEF("listen", 2, listen)};

JSValue signals_binding(JSContext *ctx)
{
    return values_new_object(ctx, members, COUNT_OF(members));
}

/* A page's requests for frames, idle periods and input. lib/bindings/dom/browser.d.ts describes each. */
#include "hosts/browser/browser.h"

enum { LONGEST_IDLE_PERIOD = 50 };

static int64_t next_frame_time(const Browser *browser, int64_t now)
{
    int64_t after_last = browser->frame.last + FRAME_INTERVAL;
    return now < after_last ? after_last : (now / FRAME_INTERVAL + 1) * FRAME_INTERVAL;
}

static JSValue request(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int queue)
{
    Loop *loop = loop_of(ctx);
    Browser *browser = browser_of(loop);
    Task **slot = queue == QUEUE_FRAMES ? &browser->frame.request
                  : queue == QUEUE_IDLE ? &browser->idle.request
                                        : &browser->input.request;
    const char *kind = queue == QUEUE_FRAMES ? "frame" : queue == QUEUE_IDLE ? "idle" : "input";
    Task *task = NULL;
    if (JS_IsFunction(ctx, argv[0]) && !(task = task_new_named(loop, argv[0], queue, kind)))
        return JS_EXCEPTION;
    int64_t now = timers_read_clock(loop, READING_PLAIN, 0);
    if (*slot)
        task_discard(loop, *slot);
    else if (queue == QUEUE_INPUT)
        browser->input.since = now;
    else if (queue == QUEUE_FRAMES)
        browser->frame.due = next_frame_time(browser, now);
    *slot = task;
    return JS_UNDEFINED;
}

static JSValue request_input(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    Browser *browser = browser_of(loop);
    const char *title = JS_ToCString(ctx, argv[1]);
    JSValue result = title ? request(ctx, self, argc, argv, QUEUE_INPUT) : JS_EXCEPTION;
    values_replace(ctx, &browser->input.has_target, argv[2]);
    Names *names = !JS_IsException(result) && loop_describes(loop) ? &loop->world->schedule->names : NULL;
    Description *description = names ? names_description(names, browser->input.request->cause) : NULL;
    if (description)
        *description = (Description){names_text(names, "%s", title), .serial = description->serial};
    JS_FreeCString(ctx, title);
    return result;
}

static JSValue idle_time_left(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    const Browser *browser = browser_of(loop);
    int64_t now = timers_read_clock(loop, READING_PLAIN, 0), end = timers_next_deadline(&loop->timers);
    if (browser->frame.request && browser->frame.due < end)
        end = browser->frame.due;
    return JS_NewInt64(ctx, end < now ? 0 : end - now < LONGEST_IDLE_PERIOD ? end - now : LONGEST_IDLE_PERIOD);
}

static JSValue has_runnable_task(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return JS_NewBool(ctx, loop_backlog(loop_of(ctx)).is_ready);
}

static JSValue count_streams(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    int change;
    if (JS_ToInt32(ctx, &change, argv[0]))
        return JS_EXCEPTION;
    browser_of(loop_of(ctx))->streams += change;
    return JS_UNDEFINED;
}

JSValue browser_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_MAGIC_DEF("requestFrame", 1, request, QUEUE_FRAMES),
        JS_CFUNC_MAGIC_DEF("requestIdlePeriod", 1, request, QUEUE_IDLE),
        JS_CFUNC_DEF("requestInput", 3, request_input),
        JS_CFUNC_DEF("countStreams", 1, count_streams),
        JS_CFUNC_DEF("idleTimeLeft", 0, idle_time_left),
        JS_CFUNC_DEF("hasRunnableTask", 0, has_runnable_task),
    };
    return values_new_object(ctx, functions, COUNT_OF(functions));
}

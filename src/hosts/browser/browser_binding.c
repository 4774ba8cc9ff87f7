/* A page's requests for frames, idle periods and input. lib/bindings/dom/browser.d.ts describes each. */
#include "hosts/browser/browser.h"

enum { LONGEST_IDLE_PERIOD = 50 };

static int64_t next_frame_time(const Browser *browser, int64_t now)
{
    int64_t after_last = browser->frame.last + FRAME_INTERVAL;
    return now < after_last ? after_last : (now / FRAME_INTERVAL + 1) * FRAME_INTERVAL;
}

/* Puts a task for `step` in the slot, or empties it if that is no function. False with an exception. */
static bool replace_request(Loop *loop, Task **slot, JSValueConst step, Queue queue, const char *kind)
{
    Task *task = NULL;
    if (JS_IsFunction(loop->ctx, step) && !(task = task_new_named(loop, step, queue, kind)))
        return false;
    if (*slot)
        task_discard(loop, *slot);
    *slot = task;
    return true;
}

static JSValue request_frame(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    Browser *browser = browser_of(loop);
    if (!browser->frame.request)
        browser->frame.due = next_frame_time(browser, timers_read_clock(loop, READING_PLAIN, 0));
    return replace_request(loop, &browser->frame.request, argv[0], QUEUE_FRAMES, "frame") ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue request_idle_period(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    return replace_request(loop, &browser_of(loop)->idle.request, argv[0], QUEUE_IDLE, "idle") ? JS_UNDEFINED
                                                                                               : JS_EXCEPTION;
}

static JSValue request_input(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    Browser *browser = browser_of(loop);
    const char *title = JS_ToCString(ctx, argv[1]);
    browser->input.since = timers_read_clock(loop, READING_PLAIN, 0);
    values_replace(ctx, &browser->input.find_target, argv[2]);
    bool ok = title && replace_request(loop, &browser->input.request, argv[0], QUEUE_INPUT, "input");
    Names *names = ok && loop_describes(loop) ? &loop->world->schedule->names : NULL;
    Description *description = names ? names_description(names, browser->input.request->cause) : NULL;
    if (description)
        *description = (Description){names_text(names, "%s", title), .serial = description->serial};
    JS_FreeCString(ctx, title);
    return ok ? JS_UNDEFINED : JS_EXCEPTION;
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
        JS_CFUNC_DEF("requestFrame", 1, request_frame),  JS_CFUNC_DEF("requestIdlePeriod", 1, request_idle_period),
        JS_CFUNC_DEF("requestInput", 3, request_input),  JS_CFUNC_DEF("countStreams", 1, count_streams),
        JS_CFUNC_DEF("idleTimeLeft", 0, idle_time_left), JS_CFUNC_DEF("hasRunnableTask", 0, has_runnable_task),
    };
    JSValue binding = values_new_object(ctx, functions, COUNT_OF(functions));
    values_set(ctx, &binding, "isFlat", JS_NewBool(ctx, loop_of(ctx)->setup->is_flat));
    values_set(ctx, &binding, "hasEarlyInput", JS_NewBool(ctx, loop_of(ctx)->setup->early_input));
    return binding;
}

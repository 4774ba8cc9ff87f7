/* What lib/trace/ needs from the recorder. lib/bindings/trace.d.ts describes it. */
#include "trace/recorder.h"

static JSValue wants_steps(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const Recorder *recorder = recorder_of(loop_of(ctx));
    return JS_NewBool(ctx, recorder->detailed && (!JS_ToBool(ctx, argv[0]) || recorder->recording->options.packages));
}

static JSValue add_file(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Recorder *recorder = recorder_of(loop_of(ctx));
    Recording *recording = recorder->recording;
    size_t length;
    const char *path = JS_ToCString(ctx, argv[0]), *source = path ? JS_ToCStringLen(ctx, &length, argv[1]) : NULL;
    JSValue file = JS_EXCEPTION;
    if (source) {
        /* This program could tell that cycles are freed early. */
        if (strstr(source, "WeakRef") || strstr(source, "FinalizationRegistry"))
            recorder->heap.collections_left = 0;
        file = JS_NewUint32(ctx, recording_file(recording, path, source, length));
    }
    JS_FreeCString(ctx, path);
    JS_FreeCString(ctx, source);
    return file;
}

static JSValue add_secret(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const char *value = JS_ToCString(ctx, argv[0]);
    if (!value)
        return JS_EXCEPTION;
    recording_add_secret(recorder_of(loop_of(ctx))->recording, value);
    JS_FreeCString(ctx, value);
    return JS_UNDEFINED;
}

static JSValue unobserved(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    loop_of(ctx)->muted++;
    JSValue result = JS_Call(ctx, argv[0], JS_UNDEFINED, 0, NULL);
    loop_of(ctx)->muted--;
    return result;
}

typedef enum Notice { NOTICE_QUEUED, NOTICE_CANCELLED, NOTICE_BEGINS, NOTICE_ENDS } Notice;

/* The loop knows a frame or an idle period as one task. Its callbacks are named here, where no schedule learns of it.
 */
static JSValue notice_request(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int notice)
{
    Loop *loop = loop_of(ctx);
    const char *queue = JS_ToCString(ctx, argv[0]);
    uint32_t id;
    bool is_valid = queue && JS_ToUint32(ctx, &id, argv[1]) == 0, is_idle = queue && strcmp(queue, "idle") == 0;
    JS_FreeCString(ctx, queue);
    if (!is_valid)
        return JS_EXCEPTION;
    const char *kind = is_idle ? "requestIdleCallback" : "requestAnimationFrame";
    Cause cause = cause_make(kind, id);
    if (notice == NOTICE_QUEUED)
        loop->observer->queued(loop, cause, is_idle ? QUEUE_IDLE : QUEUE_FRAMES, kind, argv[2], NEVER);
    else if (notice == NOTICE_CANCELLED)
        loop->observer->cancelled(loop, cause);
    else if (notice == NOTICE_BEGINS)
        loop->observer->task_begin(loop, cause);
    else
        loop->observer->task_end(loop);
    return JS_UNDEFINED;
}

static const JSCFunctionListEntry functions[] = {
    JS_CFUNC_MAGIC_DEF("requested", 3, notice_request, NOTICE_QUEUED),
    JS_CFUNC_MAGIC_DEF("cancelled", 2, notice_request, NOTICE_CANCELLED),
    JS_CFUNC_MAGIC_DEF("begins", 2, notice_request, NOTICE_BEGINS),
    JS_CFUNC_MAGIC_DEF("ends", 2, notice_request, NOTICE_ENDS),
    JS_CFUNC_DEF("wantsSteps", 1, wants_steps),
    JS_CFUNC_DEF("addFile", 2, add_file),
    JS_CFUNC_DEF("addSecret", 1, add_secret),
    JS_CFUNC_DEF("unobserved", 1, unobserved),
};

JSValue trace_binding(JSContext *ctx)
{
    return values_new_object(ctx, functions, recorder_of(loop_of(ctx)) ? COUNT_OF(functions) : 0);
}

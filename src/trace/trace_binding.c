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
        uint32_t path_text = recording_word(recording, path);
        file = JS_NewUint32(ctx, recording_file(recording, path_text, recording_text(recording, source, length)));
    }
    JS_FreeCString(ctx, path);
    JS_FreeCString(ctx, source);
    return file;
}

static JSValue unobserved(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    loop_of(ctx)->muted++;
    JSValue result = JS_Call(ctx, argv[0], JS_UNDEFINED, 0, NULL);
    loop_of(ctx)->muted--;
    return result;
}

static const JSCFunctionListEntry functions[] = {
    JS_CFUNC_DEF("wantsSteps", 1, wants_steps),
    JS_CFUNC_DEF("addFile", 2, add_file),
    JS_CFUNC_DEF("unobserved", 1, unobserved),
};

JSValue trace_binding(JSContext *ctx)
{
    return values_new_object(ctx, functions, recorder_of(loop_of(ctx)) ? COUNT_OF(functions) : 0);
}

/* Realms and their scripts, for lib/loader and `vm`. lib/bindings/engine/realms.d.ts describes each function. */
#include "engine/compile.h"
#include "engine/insides.h"
#include "engine/library.h"
#include "engine/sandbox.h"
#include "engine/stacks.h"

static JSValue create(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Engine *engine = engine_of(ctx);
    Realm *realm = realm_new(engine);
    if (!realm)
        return JS_ThrowOutOfMemory(ctx);
    realm->forbids_eval = JS_ToBool(ctx, argv[1]);
    realm->has_own_microtasks = JS_ToBool(ctx, argv[2]);
    engine->has_other_queues |= realm->has_own_microtasks;
    bool is_made = !JS_IsObject(argv[0]) || sandbox_attach(realm, argv[0]);
    JSValue handle = is_made ? JS_DupValue(ctx, realm->handle) : JS_EXCEPTION;
    JS_FreeContext(realm->ctx);
    return handle;
}

static JSValue own_globals_of(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return JS_DupValue(ctx, realm_from(argv[0])->own_globals);
}

static JSValue require_in(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return JS_Call(ctx, realm_from(argv[0])->require, JS_UNDEFINED, 1, argv + 1);
}

static JSValue run_script(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic, JSValue *script)
{
    const JSFunctionBytecode *code = JS_VALUE_GET_PTR(*script);
    return compile_run(code->realm, JS_DupValue(ctx, *script));
}

static JSValue compile_script(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    JSValue script = compile_text(realm_from(argv[0])->ctx, argv[1], argv[2], false);
    JSValue run = JS_IsException(script) ? script : JS_NewCFunctionData(ctx, run_script, 0, 0, 1, &script);
    JS_FreeValue(ctx, script);
    return run;
}

static JSValue run_microtasks(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Calls *microtasks = &realm_from(argv[0])->microtasks;
    JSValue context = JS_DupValue(ctx, engine_of(ctx)->context);
    bool returned = true;
    while (returned && microtasks->length)
        returned = calls_run_first(microtasks);
    values_replace(ctx, &engine_of(ctx)->context, context);
    JS_FreeValue(ctx, context);
    return returned ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue translate_places(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    engine_of(ctx)->translates_places = true;
    return JS_UNDEFINED;
}

static JSValue frames_below(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    int limit;
    return JS_ToInt32(ctx, &limit, argv[1]) < 0 ? JS_EXCEPTION : stacks_describe_running(ctx, argv[0], limit);
}

JSValue realms_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_DEF("create", 3, create),
        JS_CFUNC_DEF("ownGlobalsOf", 1, own_globals_of),
        JS_CFUNC_DEF("requireIn", 2, require_in),
        JS_CFUNC_DEF("compileScript", 3, compile_script),
        JS_CFUNC_DEF("runMicrotasks", 1, run_microtasks),
        JS_CFUNC_DEF("translatePlaces", 0, translate_places),
        JS_CFUNC_DEF("framesBelow", 2, frames_below),
    };
    JSValue binding = values_new_object(ctx, functions, COUNT_OF(functions));
    values_set(ctx, &binding, "main", JS_DupValue(ctx, engine_of(ctx)->realm->handle));
    return binding;
}

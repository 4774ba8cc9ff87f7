#include "engine/library.h"

#include <limits.h>

#include "engine/bytecode.h"
#include "engine/insides.h"
#include "engine/realm.h"
#include "engine/values.h"

/* The globals that the library takes from here, and not from the global object. tools/build-library.mjs reads this. */
/* clang-format off */
static const char BUILT_INS[][21] = {
    "Array", "ArrayBuffer", "Atomics", "BigInt", "Boolean", "DataView", "Date", "Error", "FinalizationRegistry",
    "Function", "JSON", "Map", "Math", "Number", "Object", "Promise", "Proxy", "RangeError", "Reflect", "RegExp", "Set",
    "SharedArrayBuffer", "String", "Symbol", "SyntaxError", "TypeError", "Uint8Array", "WeakMap", "WeakRef", "WeakSet",
};
/* clang-format on */

int library_find(const Library *library, const char *id)
{
    int low = 0, high = (int)library->module_count - 1;
    while (low <= high) {
        int middle = (low + high) / 2;
        int order = strcmp(id, library->names + library->modules[middle].id);
        if (order == 0)
            return middle;
        if (order < 0)
            high = middle - 1;
        else
            low = middle + 1;
    }
    return -1;
}

static bool load(Realm *realm, int index)
{
    JSContext *ctx = realm->ctx;
    const Engine *engine = engine_of(ctx);
    const LibraryModule *entry = &engine->setup.library->modules[index];
    if (engine->loads_ahead && !entry->is_inert) {
        JS_Throw(ctx, JS_NULL);
        return false;
    }
    /* Threads take turns at interrupts, so those must not depend on when an inert module is loaded. */
    int until_interrupt = ctx->interrupt_counter;
    if (entry->is_inert)
        ctx->interrupt_counter = INT_MAX;
    JSValue script = bytecode_read(ctx, engine->setup.library->bytecode + entry->offset, entry->size);
    JSValue scope = JS_IsException(script) ? script : JS_EvalFunction(ctx, script);
    JSValue body = JS_IsException(scope) ? scope : JS_Call(ctx, scope, JS_UNDEFINED, 1, &realm->built_ins);
    JSValue module = JS_NewObject(ctx), exports = JS_NewObject(ctx), result = JS_EXCEPTION;
    if (!JS_IsException(body) && !JS_IsException(module) && !JS_IsException(exports) &&
        JS_DefinePropertyValueStr(ctx, module, "exports", JS_DupValue(ctx, exports), JS_PROP_C_W_E) > 0) {
        /* It counts as loaded while its body runs, so that a cycle sees the exports so far. */
        realm->modules[index] = module;
        result = JS_Call(ctx, body, exports, 4, (JSValue[]){exports, realm->require, module, engine->binding});
    }
    if (JS_IsException(result)) {
        realm->modules[index] = JS_UNDEFINED;
        JS_FreeValue(ctx, module);
    }
    if (entry->is_inert)
        ctx->interrupt_counter = until_interrupt;
    values_free(ctx, (JSValue[]){scope, body, exports, result}, 4);
    return !JS_IsException(result);
}

void library_load_ahead(Engine *engine, size_t index)
{
    const Library *library = engine->setup.library;
    if (JS_IsObject(engine->realm->modules[index]) || JS_HasException(engine->ctx))
        return;
    engine->loads_ahead = true;
    /* Loading makes promises, of which a hook would hear. */
    bool has_loaded = !JS_IsObject(engine->promise_listener) && load(engine->realm, (int)index);
    engine->loads_ahead = false;
    if (has_loaded)
        return;
    JS_FreeValue(engine->ctx, JS_GetException(engine->ctx));
    bytecode_read_ahead(engine, library->bytecode + library->modules[index].offset, library->modules[index].size);
}

static JSValue exports_of(Realm *realm, int index)
{
    if (!JS_IsObject(realm->modules[index]) && !load(realm, index))
        return JS_EXCEPTION;
    return JS_GetPropertyStr(realm->ctx, realm->modules[index], "exports");
}

static JSValue require_in(Realm *realm, const char *id)
{
    JSContext *ctx = realm->ctx;
    int index = library_find(engine_of(ctx)->setup.library, id);
    return index >= 0 ? exports_of(realm, index)
                      : values_throw(ctx, "Error", "ERR_RONDO_UNSUPPORTED", "%s is not part of rondo", id);
}

JSValue library_require(JSContext *ctx, const char *id)
{
    return require_in(engine_of(ctx)->realm, id);
}

/* Consumes `exports`. */
static JSValue take_export(JSContext *ctx, JSValue exports, const char *name)
{
    JSValue value = JS_IsException(exports) ? exports : JS_GetPropertyStr(ctx, exports, name);
    JS_FreeValue(ctx, exports);
    return value;
}

JSValue library_export(JSContext *ctx, const char *id, const char *name)
{
    return take_export(ctx, library_require(ctx, id), name);
}

JSValue library_call(JSContext *ctx, const char *id, const char *name, int argc, JSValueConst *argv)
{
    return library_call_in(engine_of(ctx)->realm, id, name, argc, argv);
}

JSValue library_call_in(Realm *realm, const char *id, const char *name, int argc, JSValueConst *argv)
{
    JSContext *ctx = realm->ctx;
    JSValue exports = require_in(realm, id);
    JSValue function = take_export(ctx, JS_DupValue(ctx, exports), name);
    JSValue result = JS_IsException(function) ? function : JS_Call(ctx, function, exports, argc, argv);
    values_free(ctx, (JSValue[]){exports, function}, 2);
    return result;
}

JSValue library_binding(JSContext *ctx, const char *name)
{
    Engine *engine = engine_of(ctx);
    for (size_t i = 0; i < engine->setup.library->binding_count; i++) {
        if (strcmp(engine->setup.library->bindings[i].name, name) != 0)
            continue;
        if (!JS_IsObject(engine->bindings[i])) {
            JSValue made = engine->setup.library->bindings[i].create(engine->ctx);
            if (JS_IsException(made))
                return made;
            /* Making it may have asked for it. */
            JS_FreeValue(ctx, engine->bindings[i]);
            engine->bindings[i] = made;
        }
        return JS_DupValue(ctx, engine->bindings[i]);
    }
    return JS_ThrowReferenceError(ctx, "there is no binding '%s'", name);
}

static JSValue look_up(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int is_binding)
{
    const char *name = JS_ToCString(ctx, argv[0]);
    if (!name)
        return JS_EXCEPTION;
    JSValue found = is_binding ? library_binding(ctx, name) : require_in(realm_of(ctx), name);
    JS_FreeCString(ctx, name);
    return found;
}

/* One function is both the getter and the setter, which halves the cost of defining the globals. */
static JSValue access_global(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int index)
{
    const Library *library = engine_of(ctx)->setup.library;
    const LibraryGlobal *entry = &library->globals[index];
    JSValue value = argc > 0 ? JS_DupValue(ctx, argv[0])
                             : take_export(ctx, exports_of(engine_of(ctx)->realm, entry->module),
                                           library->names + entry->export_name);
    /* An export is undefined while its module is still loading; the next reader gets the real one. */
    if (JS_IsException(value) || (argc == 0 && JS_IsUndefined(value)))
        return value;

    JSValue global = JS_GetGlobalObject(ctx);
    JSAtom name = JS_NewAtom(ctx, library->names + entry->name);
    JSPropertyDescriptor current;
    int status = JS_GetOwnProperty(ctx, &current, global, name);
    if (status > 0) {
        /* The program may have kept this getter, and put a value of its own in its place. */
        if (argc > 0 || (JS_IsObject(current.getter) && JS_SameValue(ctx, current.getter, current.setter))) {
            int flags = JS_PROP_CONFIGURABLE | JS_PROP_WRITABLE | (current.flags & JS_PROP_ENUMERABLE);
            flags |= JS_PROP_HAS_VALUE | JS_PROP_HAS_CONFIGURABLE | JS_PROP_HAS_WRITABLE | JS_PROP_HAS_ENUMERABLE;
            status = hook_JS_DefineProperty(ctx, global, name, value, JS_UNDEFINED, JS_UNDEFINED, flags);
        }
        values_free(ctx, (JSValue[]){current.value, current.getter, current.setter}, 3);
    }
    JS_FreeAtom(ctx, name);
    JS_FreeValue(ctx, global);
    if (status >= 0)
        return value;
    JS_FreeValue(ctx, value);
    return JS_EXCEPTION;
}

bool library_define_globals(JSContext *ctx, Scope scope)
{
    const Library *library = engine_of(ctx)->setup.library;
    JSValue global = JS_GetGlobalObject(ctx);
    bool defined = true;
    for (size_t i = 0; defined && i < library->global_count; i++) {
        const LibraryGlobal *entry = &library->globals[i];
        if (!(entry->scopes & scope))
            continue;
        const char *text = library->names + entry->name;
        JSAtom name = JS_NewAtom(ctx, text);
        JSValue access = JS_NewCFunctionMagic(ctx, access_global, text, 0, JS_CFUNC_generic_magic, (int)i);
        int flags = JS_PROP_CONFIGURABLE | (entry->enumerable ? JS_PROP_ENUMERABLE : 0);
        defined = !JS_IsException(access) &&
                  JS_DefinePropertyGetSet(ctx, global, name, JS_DupValue(ctx, access), access, flags) > 0;
        JS_FreeAtom(ctx, name);
    }
    JS_FreeValue(ctx, global);
    return defined;
}

bool library_install(Realm *realm)
{
    JSContext *ctx = realm->ctx;
    Engine *engine = engine_of(ctx);
    const Library *library = engine->setup.library;
    /* A module loads when it is first needed, and by then the program may have put its own `Promise` in place. */
    realm->built_ins = JS_NewObjectProto(ctx, JS_NULL);
    for (size_t i = 0; i < COUNT_OF(BUILT_INS); i++)
        values_set(ctx, &realm->built_ins, BUILT_INS[i], JS_GetPropertyStr(ctx, realm->own_globals, BUILT_INS[i]));
    realm->modules = js_mallocz(ctx, library->module_count * sizeof(JSValue));
    realm->require = JS_NewCFunctionMagic(ctx, look_up, "require", 1, JS_CFUNC_generic_magic, false);
    if (realm == engine->realm) {
        engine->bindings = js_mallocz(ctx, library->binding_count * sizeof(JSValue));
        engine->binding = JS_NewCFunctionMagic(ctx, look_up, "binding", 1, JS_CFUNC_generic_magic, true);
    }
    return realm->modules && engine->bindings && !JS_IsException(realm->built_ins) && !JS_IsException(realm->require) &&
           !JS_IsException(engine->binding);
}

void library_free(Engine *engine)
{
    if (engine->bindings)
        values_free(engine->ctx, engine->bindings, engine->setup.library->binding_count);
    js_free(engine->ctx, engine->bindings);
    JS_FreeValue(engine->ctx, engine->binding);
}

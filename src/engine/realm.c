#include "engine/realm.h"

#include "engine/insides.h"
#include "engine/library.h"
#include "engine/stacks.h"

static JSClassID realm_class;

#define VALUES_OF(realm)                                                                                               \
    {                                                                                                                  \
        (realm)->error, (realm)->set_stack, (realm)->own_globals, (realm)->sandbox, (realm)->built_ins,                \
            (realm)->require                                                                                           \
    }

static size_t module_count(JSRuntime *rt, const Realm *realm)
{
    return realm->modules ? ((Engine *)rt->user_opaque)->setup.library->module_count : 0;
}

static void realm_finalize(JSRuntime *rt, JSValue handle)
{
    Realm *realm = realm_from(handle);
    if (!realm)
        return;
    JSValue values[] = VALUES_OF(realm);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        JS_FreeValueRT(rt, values[i]);
    for (size_t i = 0; i < module_count(rt, realm); i++)
        JS_FreeValueRT(rt, realm->modules[i]);
    calls_free(rt, &realm->microtasks);
    js_free_rt(rt, realm->modules);
    js_free_rt(rt, realm);
}

static void realm_mark(JSRuntime *rt, JSValueConst handle, JS_MarkFunc *mark)
{
    const Realm *realm = realm_from(handle);
    if (!realm)
        return;
    JSValue values[] = VALUES_OF(realm);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        JS_MarkValue(rt, values[i], mark);
    for (size_t i = 0; i < module_count(rt, realm); i++)
        JS_MarkValue(rt, realm->modules[i], mark);
    calls_mark(rt, &realm->microtasks, mark);
}

Realm *realm_from(JSValueConst handle)
{
    return JS_GetOpaque(handle, realm_class);
}

/* Each context has a slot for each class's prototype, which the collector sees. This class needs none. */
Realm *realm_of(JSContext *ctx)
{
    return realm_from(ctx->class_proto[realm_class]);
}

static Realm *attach_realm(JSContext *ctx)
{
    JSValue handle = JS_NewObjectProtoClass(ctx, JS_NULL, realm_class);
    if (JS_IsException(handle))
        return NULL;
    JS_SetClassProto(ctx, realm_class, handle);
    Realm *realm = js_malloc(ctx, sizeof *realm);
    if (!realm)
        return NULL;
    *realm = (Realm){.ctx = ctx, .handle = handle, .own_globals = JS_GetGlobalObject(ctx), .sandbox = JS_UNDEFINED};
    realm->error = JS_GetProperty(ctx, ctx->global_obj, JS_ATOM_Error);
    JS_SetOpaque(handle, realm);
    return realm;
}

Realm *realm_new(Engine *engine)
{
    static const JSClassDef definition = {"Realm", realm_finalize, realm_mark};
    JSRuntime *rt = engine->rt;
    if (!engine->ctx && JS_NewClass(rt, JS_NewClassID(&realm_class), &definition) < 0)
        return NULL;
    /* A global object is exotic only once sandbox.c says so. */
    const JSClassExoticMethods *sandboxed = rt->class_array[JS_CLASS_GLOBAL_OBJECT].exotic;
    rt->class_array[JS_CLASS_GLOBAL_OBJECT].exotic = NULL;
    JSContext *ctx = JS_NewContext(rt);
    rt->class_array[JS_CLASS_GLOBAL_OBJECT].exotic = sandboxed;
    if (!ctx)
        return NULL;
    JS_SetContextOpaque(ctx, engine->setup.owner);
    Realm *realm = attach_realm(ctx);
    if (!engine->ctx) {
        engine->ctx = ctx;
        engine->realm = realm;
    }
    if (realm && JS_DeleteProperty(ctx, ctx->global_obj, JS_ATOM_InternalError, 0) > 0 && stacks_install(realm) &&
        last_match_install(ctx) && language_install(ctx) && engine->setup.extend_realm(ctx) && library_install(realm))
        return realm;
    if (ctx != engine->ctx)
        JS_FreeContext(ctx);
    return NULL;
}

/* Shows `screen_global` what script puts on the global object. An accessor there could do that too, but mocks would see
 * it, and `delete` would remove it. */
static JSValue screen(JSContext *ctx, JSValueConst object, JSAtom name, JSValueConst value, bool is_getter)
{
    const Engine *engine = engine_of(ctx);
    bool is_screened = engine->setup.screen_global && ctx == engine->ctx && JS_IsObject(object);
    return is_screened ? engine->setup.screen_global(ctx, name, value, is_getter) : JS_UNINITIALIZED;
}

/* `name = value` stores straight into a global's cell, unless the cell looks constant. It then sets the property. */
static void guard_cell(JSContext *ctx, JSAtom name, bool is_guarded)
{
    unsigned flags;
    const JSProperty *property = property_find(object_of(ctx->global_obj), name, &flags);
    if (property && (flags & JS_PROP_TMASK) == JS_PROP_VARREF)
        property->u.var_ref->is_const = is_guarded || !(flags & JS_PROP_WRITABLE);
}

int screening_set_global(JSContext *ctx, JSValueConst object, JSAtom name, JSValue value, JSValueConst receiver,
                         int flags)
{
    JSValue screened = screen(ctx, receiver, name, value, false);
    if (JS_IsUninitialized(screened))
        return JS_SetPropertyInternal(ctx, object, name, value, receiver, flags);
    JS_FreeValue(ctx, value);
    guard_cell(ctx, name, false);
    int status = JS_IsException(screened) ? -1 : JS_SetPropertyInternal(ctx, object, name, screened, receiver, flags);
    guard_cell(ctx, name, true);
    return status;
}

int hook_JS_DefineProperty(JSContext *ctx, JSValue object, JSAtom name, JSValue value, JSValue getter, JSValue setter,
                           int flags)
{
    bool is_getter = flags & JS_PROP_HAS_GET;
    JSValue screened = js_unlikely(screening_may_be_global(ctx, object))
                           ? screen(ctx, object, name, is_getter ? getter : value, is_getter)
                           : JS_UNINITIALIZED;
    if (js_likely(JS_IsUninitialized(screened)))
        return JS_DefineProperty(ctx, object, name, value, getter, setter, flags);
    guard_cell(ctx, name, false);
    int status = JS_IsException(screened) ? -1
                                          : JS_DefineProperty(ctx, object, name, is_getter ? value : screened,
                                                              is_getter ? screened : getter, setter, flags);
    guard_cell(ctx, name, true);
    JS_FreeValue(ctx, screened);
    return status;
}

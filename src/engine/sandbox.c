/* The engine binds a global variable straight to the global object's own property, and asks the object only for a name
 * that it lacks. So this global object has no properties: it answers from the sandbox, and then from `own_globals`. */
#include "engine/sandbox.h"

#include "engine/insides.h"
#include "engine/repairs/instruction.h"

int lre_check_stack_overflow(void *ctx, size_t size);

/* NULL, with an exception, if the stack is full: the sandbox may have the global object for its prototype. */
static const Realm *realm_behind(JSContext *ctx, JSValueConst global)
{
    if (lre_check_stack_overflow(ctx, 0)) {
        JS_ThrowInternalError(ctx, "stack overflow");
        return NULL;
    }
    JSValue handle = JS_GetProperty(ctx, global, JS_ATOM_Private_brand);
    JS_FreeValue(ctx, handle);
    return realm_from(handle);
}

static int get_own_property(JSContext *ctx, JSPropertyDescriptor *property, JSValueConst global, JSAtom name)
{
    const Realm *realm = realm_behind(ctx, global);
    if (!realm)
        return -1;
    int found = JS_GetOwnProperty(ctx, property, realm->sandbox, name);
    return found ? found : JS_GetOwnProperty(ctx, property, realm->own_globals, name);
}

/* Adds the keys of `object`, less those that `other` has. */
static bool add_keys(JSContext *ctx, JSPropertyEnum **list, uint32_t *count, JSValueConst object, JSValueConst other)
{
    JSPropertyEnum *keys;
    uint32_t length;
    if (JS_GetOwnPropertyNames(ctx, &keys, &length, object, JS_GPN_STRING_MASK | JS_GPN_SYMBOL_MASK) < 0)
        return false;
    JSPropertyEnum *grown = js_realloc(ctx, *list, (*count + length + 1) * sizeof *keys);
    *list = grown ? grown : *list;
    for (uint32_t i = 0; grown && i < length; i++) {
        if (JS_GetOwnProperty(ctx, NULL, other, keys[i].atom) == 0)
            grown[(*count)++] = (JSPropertyEnum){.atom = JS_DupAtom(ctx, keys[i].atom)};
    }
    JS_FreePropertyEnum(ctx, keys, length);
    return grown != NULL;
}

static int get_own_property_names(JSContext *ctx, JSPropertyEnum **list, uint32_t *count, JSValueConst global)
{
    const Realm *realm = realm_behind(ctx, global);
    if (!realm)
        return -1;
    *list = NULL;
    *count = 0;
    if (add_keys(ctx, list, count, realm->own_globals, realm->handle) &&
        add_keys(ctx, list, count, realm->sandbox, realm->own_globals))
        return 0;
    JS_FreePropertyEnum(ctx, *list, *count);
    return -1;
}

static int delete_property(JSContext *ctx, JSValueConst global, JSAtom name)
{
    const Realm *realm = realm_behind(ctx, global);
    if (!realm)
        return -1;
    /* A variable that a script has declared stays. */
    int deleted = JS_DeleteProperty(ctx, realm->own_globals, name, 0);
    return deleted <= 0 ? deleted : JS_DeleteProperty(ctx, realm->sandbox, name, 0);
}

static int define_own_property(JSContext *ctx, JSValueConst global, JSAtom name, JSValueConst value,
                               JSValueConst getter, JSValueConst setter, int flags)
{
    const Realm *realm = realm_behind(ctx, global);
    if (!realm)
        return -1;
    int is_shared = JS_GetOwnProperty(ctx, NULL, realm->sandbox, name);
    int is_own = is_shared ? 0 : JS_GetOwnProperty(ctx, NULL, realm->own_globals, name);
    if (is_shared < 0 || is_own < 0)
        return -1;
    /* A change of attributes alone must find the value. */
    bool stays = is_own && !(flags & (JS_PROP_HAS_VALUE | JS_PROP_HAS_GET | JS_PROP_HAS_SET));
    return JS_DefineProperty(ctx, stays ? realm->own_globals : realm->sandbox, name, value, getter, setter, flags);
}

static int has_property(JSContext *ctx, JSValueConst global, JSAtom name)
{
    const Realm *realm = realm_behind(ctx, global);
    if (!realm)
        return -1;
    int found = JS_HasProperty(ctx, realm->sandbox, name);
    return found ? found : JS_HasProperty(ctx, realm->own_globals, name);
}

/* The engine does not tell an exotic object whether a missing name is an error. */
static bool is_read_as_variable(JSContext *ctx, JSAtom name)
{
    const JSStackFrame *frame = ctx->rt->current_stack_frame;
    const JSFunctionBytecode *code = frame ? code_of(frame->cur_func) : NULL;
    const uint8_t *start = code ? instruction_running(frame) : NULL;
    return start && *start == OP_get_var && code->closure_var[instruction_operand(start)].var_name == name;
}

static JSValue get_property(JSContext *ctx, JSValueConst global, JSAtom name, JSValueConst receiver)
{
    const Realm *realm = realm_behind(ctx, global);
    if (!realm)
        return JS_EXCEPTION;
    /* A proxy is asked for every name, whatever its `has` says. */
    bool is_proxy = class_of(realm->sandbox) == JS_CLASS_PROXY;
    int found = is_proxy ? 1 : JS_HasProperty(ctx, realm->sandbox, name);
    JSValue value = found > 0 ? JS_GetProperty(ctx, realm->sandbox, name) : JS_UNDEFINED;
    if (is_proxy && JS_IsUndefined(value))
        found = JS_HasProperty(ctx, realm->sandbox, name);
    if (!found && (found = JS_HasProperty(ctx, realm->own_globals, name)) > 0)
        return JS_GetPropertyInternal(ctx, realm->own_globals, name, receiver, false);
    if (found < 0)
        return JS_EXCEPTION;
    if (!found && is_read_as_variable(ctx, name))
        return JS_GetPropertyInternal(ctx, realm->own_globals, name, receiver, true);
    if (!JS_IsObject(value) || object_of(value) != object_of(realm->sandbox))
        return value;
    JS_FreeValue(ctx, value);
    return JS_DupValue(ctx, global);
}

static int set_property(JSContext *ctx, JSValueConst global, JSAtom name, JSValueConst value, JSValueConst receiver,
                        int flags)
{
    const Realm *realm = realm_behind(ctx, global);
    if (!realm)
        return -1;
    bool is_direct = JS_IsObject(receiver) && object_of(receiver) == object_of(global);
    /* What the sandbox lacks, a setter or a constant of the realm's own may answer for. */
    int is_shared = JS_HasProperty(ctx, realm->sandbox, name);
    if (is_shared < 0)
        return -1;
    JSValueConst holder = is_shared ? realm->sandbox : realm->own_globals;
    if (is_direct && !is_shared) {
        JSPropertyDescriptor own = {0};
        int found = JS_GetOwnProperty(ctx, &own, holder, name);
        values_free(ctx, (JSValue[]){own.value, own.getter, own.setter}, 3);
        if (found ? own.flags & JS_PROP_WRITABLE : JS_HasProperty(ctx, holder, name) == 0)
            holder = realm->sandbox;
    }
    bool is_for_sandbox = is_direct && object_of(holder) == object_of(realm->sandbox);
    return JS_SetPropertyInternal(ctx, holder, name, JS_DupValue(ctx, value), is_for_sandbox ? holder : receiver,
                                  flags);
}

static JSValue get_prototype(JSContext *ctx, JSValueConst global)
{
    const Realm *realm = realm_behind(ctx, global);
    return realm ? JS_GetPrototype(ctx, realm->own_globals) : JS_EXCEPTION;
}

static int set_prototype(JSContext *ctx, JSValueConst global, JSValueConst prototype)
{
    const Realm *realm = realm_behind(ctx, global);
    if (JS_IsObject(prototype) && object_of(prototype) == object_of(global)) {
        JS_ThrowTypeError(ctx, "circular prototype chain");
        return -1;
    }
    return realm ? JS_SetPrototype(ctx, realm->own_globals, prototype) : -1;
}

static int prevent_extensions(JSContext *ctx, JSValueConst global)
{
    return false;
}

/* `undefined`, `NaN` and `Infinity` cannot be deleted, and stay where they are. */
static bool move_global(JSContext *ctx, JSValueConst to, JSAtom name)
{
    JSPropertyDescriptor property;
    if (JS_GetOwnProperty(ctx, &property, ctx->global_obj, name) <= 0)
        return false;
    int deleted = JS_DeleteProperty(ctx, ctx->global_obj, name, 0);
    bool moved = deleted == 0 || (deleted > 0 && JS_DefinePropertyValue(ctx, to, name, JS_DupValue(ctx, property.value),
                                                                        property.flags & JS_PROP_C_W_E) > 0);
    values_free(ctx, (JSValue[]){property.value, property.getter, property.setter}, 3);
    return moved;
}

bool sandbox_attach(Realm *realm, JSValueConst sandbox)
{
    static const JSClassExoticMethods methods = {
        get_own_property,   get_own_property_names, delete_property, define_own_property, has_property,
        get_property,       set_property,           get_prototype,   set_prototype,       NULL,
        prevent_extensions,
    };
    JSContext *ctx = realm->ctx;
    JSPropertyEnum *keys;
    uint32_t count;
    JS_FreeValue(ctx, realm->own_globals);
    realm->own_globals = JS_NewObject(ctx);
    realm->sandbox = JS_DupValue(ctx, sandbox);
    if (JS_IsException(realm->own_globals) ||
        JS_GetOwnPropertyNames(ctx, &keys, &count, ctx->global_obj, JS_GPN_STRING_MASK) < 0)
        return false;
    bool moved = JS_DeleteProperty(ctx, ctx->global_obj, JS_ATOM_Symbol_toStringTag, 0) >= 0;
    for (uint32_t i = 0; moved && i < count; i++)
        moved = move_global(ctx, realm->own_globals, keys[i].atom);
    JS_FreePropertyEnum(ctx, keys, count);
    if (!moved || JS_SetPrototype(ctx, ctx->global_obj, JS_NULL) < 0 ||
        JS_DefinePropertyValue(ctx, ctx->global_obj, JS_ATOM_Private_brand, JS_DupValue(ctx, realm->handle), 0) < 0)
        return false;
    ctx->rt->class_array[JS_CLASS_GLOBAL_OBJECT].exotic = &methods;
    object_of(ctx->global_obj)->is_exotic = true;
    return true;
}

static const Realm *sandboxed_realm(JSContext *ctx)
{
    const Realm *realm = realm_of(ctx);
    return realm && JS_IsObject(realm->sandbox) ? realm : NULL;
}

/* A script stores the functions that it declares straight into their variables. This makes them assignments. */
int hook_resolve_variables(JSContext *ctx, JSFunctionDef *function)
{
    int status = real_resolve_variables(ctx, function);
    if (status < 0 || !function->is_eval || !sandboxed_realm(ctx))
        return status;
    uint8_t *code = function->byte_code.buf;
    for (size_t at = 0; at < function->byte_code.size; at += real_opcode_info[code[at]].size) {
        if (code[at] != OP_put_var_ref)
            continue;
        const JSClosureVar *variable = &function->closure_var[instruction_operand(code + at)];
        if (variable->closure_type == JS_CLOSURE_GLOBAL_DECL && !variable->is_lexical)
            code[at] = OP_put_var;
    }
    return status;
}

static bool declare(JSContext *ctx, const Realm *realm, JSClosureVar *variable, bool is_eval)
{
    JSAtom name = variable->var_name;
    /* The engine declares what is lexical, and refuses a name that is so already. */
    if (variable->is_lexical || JS_GetOwnProperty(ctx, NULL, ctx->global_var_obj, name) != 0)
        return true;
    int found = JS_GetOwnProperty(ctx, NULL, realm->own_globals, name);
    variable->closure_type = JS_CLOSURE_GLOBAL;
    int flags = JS_PROP_WRITABLE | JS_PROP_ENUMERABLE | (is_eval ? JS_PROP_CONFIGURABLE : 0);
    return found ? found > 0 : JS_DefinePropertyValue(ctx, realm->own_globals, name, JS_UNDEFINED, flags) >= 0;
}

bool sandbox_declare(JSContext *ctx, JSValueConst script)
{
    const Realm *realm = JS_VALUE_GET_TAG(script) == JS_TAG_FUNCTION_BYTECODE ? sandboxed_realm(ctx) : NULL;
    JSFunctionBytecode *code = JS_VALUE_GET_PTR(script);
    for (int i = 0; realm && i < code->closure_var_count; i++) {
        JSClosureVar *variable = &code->closure_var[i];
        if (variable->closure_type == JS_CLOSURE_GLOBAL_DECL &&
            !declare(ctx, realm, variable, code->is_direct_or_indirect_eval))
            return false;
    }
    return true;
}

/* What `util.inspect` and `util.types` must know of a value, and script cannot find out unnoticed. */
#include "engine/insides.h"

static JSValue new_pair(JSContext *ctx, JSValueConst first, JSValueConst second)
{
    JSValue pair = JS_NewArray(ctx);
    values_set_item(ctx, &pair, 0, JS_DupValue(ctx, first));
    values_set_item(ctx, &pair, 1, JS_DupValue(ctx, second));
    return pair;
}

static JSValue class_number(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return JS_NewUint32(ctx, JS_GetClassID(argv[0]));
}

static JSValue promise_details(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    JSValue result = JS_PromiseResult(ctx, argv[0]);
    JSValue pair = new_pair(ctx, JS_NewInt32(ctx, JS_PromiseState(ctx, argv[0])), result);
    JS_FreeValue(ctx, result);
    return pair;
}

static JSValue proxy_details(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const JSProxyData *proxy = object_of(argv[0])->u.proxy_data;
    return proxy->is_revoked ? new_pair(ctx, JS_NULL, JS_NULL) : new_pair(ctx, proxy->target, proxy->handler);
}

static JSValue peek_iterator(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const JSMapIteratorData *iterator = object_of(argv[0])->u.map_iterator_data;
    const JSMapState *map = JS_IsObject(iterator->obj) ? object_of(iterator->obj)->u.map_state : NULL;
    uint32_t count = 0;
    JSValue list = JS_NewArray(ctx);
    values_set_item(ctx, &list, count++, JS_NewUint32(ctx, iterator->kind));
    struct list_head *link = !map ? NULL : iterator->cur_record ? iterator->cur_record->link.next : map->records.next;
    for (; map && link != &map->records; link = link->next) {
        const JSMapRecord *entry = CONTAINER_OF(link, JSMapRecord, link);
        if (!entry->empty)
            values_set_item(ctx, &list, count++, new_pair(ctx, entry->key, entry->value));
    }
    return list;
}

/* The engine keeps a small index in the atom itself, and one from 2^31 on as text. */
static bool is_index(JSContext *ctx, JSAtom key)
{
    if (key >> 31)
        return true;
    const JSString *name = ctx->rt->atom_array[key];
    if (name->atom_type != JS_ATOM_TYPE_STRING || name->is_wide_char || name->len != strlen("4294967294"))
        return false;
    const char *digits = (const char *)name->u.str8;
    return digits[0] != '0' && strspn(digits, "0123456789") == name->len && strcmp(digits, "4294967295") < 0;
}

static JSValue named_keys(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    JSPropertyEnum *keys;
    uint32_t length, count = 0;
    int flags = JS_GPN_STRING_MASK | JS_GPN_SYMBOL_MASK | (JS_ToBool(ctx, argv[1]) ? JS_GPN_ENUM_ONLY : 0);
    if (JS_GetOwnPropertyNames(ctx, &keys, &length, argv[0], flags) < 0)
        return JS_EXCEPTION;
    JSValue list = JS_NewArray(ctx);
    for (uint32_t at = 0; at < length; at++) {
        if (!is_index(ctx, keys[at].atom))
            values_set_item(ctx, &list, count++, JS_AtomToValue(ctx, keys[at].atom));
    }
    JS_FreePropertyEnum(ctx, keys, length);
    return list;
}

JSValue introspect_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry FUNCTIONS[] = {
        JS_CFUNC_DEF("classOf", 1, class_number),       JS_CFUNC_DEF("promiseDetails", 1, promise_details),
        JS_CFUNC_DEF("proxyDetails", 1, proxy_details), JS_CFUNC_DEF("peekIterator", 1, peek_iterator),
        JS_CFUNC_DEF("namedKeys", 2, named_keys),
    };
    return values_new_object(ctx, FUNCTIONS, COUNT_OF(FUNCTIONS));
}

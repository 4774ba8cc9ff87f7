/* Built-ins that the pinned engine gets wrong. Each names a known commit that mends it, in bellard/quickjs or in
 * quickjs-ng. tests/cli/engine.test.mjs fails for one that the engine no longer needs. */
#include "engine/insides.h"

/* The result is negative if its top bit is that of a limb. quickjs-ng b51e527 */
JSValue hook_js_bigint_asUintN(JSContext *ctx, JSValue self, int argc, JSValue *argv, int is_signed)
{
    uint64_t bits;
    if (JS_ToIndex(ctx, &bits, argv[0]) < 0)
        return JS_EXCEPTION;
    JSValue width = JS_NewInt64(ctx, (int64_t)bits);
    JSValue result = real_js_bigint_asUintN(ctx, self, 2, (JSValue[]){width, argv[1]}, is_signed);
    const JSBigInt *long_form = JS_VALUE_GET_TAG(result) == JS_TAG_BIG_INT ? JS_VALUE_GET_PTR(result) : NULL;
    bool is_negative = long_form ? (int64_t)long_form->tab[long_form->len - 1] < 0
                                 : JS_IsBigInt(ctx, result) && JS_VALUE_GET_SHORT_BIG_INT(result) < 0;
    if (is_signed || !is_negative)
        return result;
    /* result + (1n << bits), on a stack such as the interpreter's. */
    JSValue stack[] = {result, JS_NewBigInt64(ctx, 1), JS_NewBigInt64(ctx, (int64_t)bits)};
    if (real_js_binary_logic_slow(ctx, stack + 3, OP_shl) < 0) {
        JS_FreeValue(ctx, result);
        return JS_EXCEPTION;
    }
    return real_js_add_slow(ctx, stack + 2) < 0 ? JS_EXCEPTION : stack[0];
}

/* A negative fraction or large number is compared with a negative BigInt by size, with no regard to the sign. So both
 * are negated, and change sides. It consumes them. */
int hook_js_compare_bigint(JSContext *ctx, unsigned int operation, JSValue left, JSValue right)
{
    JSValue number = JS_VALUE_GET_TAG(left) == JS_TAG_FLOAT64 ? left : right;
    if (JS_VALUE_GET_TAG(number) != JS_TAG_FLOAT64 || !(JS_VALUE_GET_FLOAT64(number) < 0))
        return real_js_compare_bigint(ctx, operation, left, right);
    JSValue sides[] = {right, left};
    if (real_js_unary_arith_slow(ctx, sides + 1, OP_neg) < 0 || real_js_unary_arith_slow(ctx, sides + 2, OP_neg) < 0) {
        values_free(ctx, sides, COUNT_OF(sides));
        return false;
    }
    return real_js_compare_bigint(ctx, operation, sides[0], sides[1]);
}

/* `toSorted` and its kin let the collector see items that are not yet set. 4c722ce */
JSValue hook_js_allocate_fast_array(JSContext *ctx, int64_t length)
{
    JSValue array = real_js_allocate_fast_array(ctx, length);
    for (int64_t i = 0; !JS_IsException(array) && i < length; i++)
        object_of(array)->u.array.u.values[i] = JS_UNDEFINED;
    return array;
}

typedef JSValue Method(JSContext *ctx, JSValue self, int argc, JSValue *argv, int magic);

enum { MOST_ARGUMENTS = 4, HINT_NUMBER = 1 };

/* A `valueOf` may shrink a buffer after the engine has checked its bounds. So arguments are converted first.
 * 841dd03, 46bd985 */
static JSValue call_with_primitives(JSContext *ctx, Method *method, JSValue self, int first, int count, JSValue *argv,
                                    int magic)
{
    JSValue values[MOST_ARGUMENTS];
    for (int i = 0; i < count; i++) {
        values[i] = JS_DupValue(ctx, argv[i]);
        if (i >= first && JS_IsException(values[i] = real_JS_ToPrimitiveFree(ctx, values[i], HINT_NUMBER))) {
            values_free(ctx, values, (size_t)i);
            return JS_EXCEPTION;
        }
    }
    JSValue result = method(ctx, self, count, values, magic);
    values_free(ctx, values, (size_t)count);
    return result;
}

/* Any other array is refused before an argument is converted. */
static int first_to_convert(JSValueConst array)
{
    return class_of(array) >= JS_CLASS_INT8_ARRAY && class_of(array) <= JS_CLASS_BIG_UINT64_ARRAY ? 1 : MOST_ARGUMENTS;
}

JSValue hook_js_atomics_op(JSContext *ctx, JSValue self, int argc, JSValue *argv, int operation)
{
    int count = operation == ATOMICS_OP_LOAD ? 2 : operation == ATOMICS_OP_COMPARE_EXCHANGE ? 4 : 3;
    return call_with_primitives(ctx, real_js_atomics_op, self, first_to_convert(argv[0]), count, argv, operation);
}

static JSValue store(JSContext *ctx, JSValue self, int argc, JSValue *argv, int magic)
{
    return real_js_atomics_store(ctx, self, argc, argv);
}

JSValue hook_js_atomics_store(JSContext *ctx, JSValue self, int argc, JSValue *argv)
{
    return call_with_primitives(ctx, store, self, first_to_convert(argv[0]), 3, argv, 0);
}

static JSValue with(JSContext *ctx, JSValue self, int argc, JSValue *argv, int magic)
{
    return real_js_typed_array_with(ctx, self, argc, argv);
}

JSValue hook_js_typed_array_with(JSContext *ctx, JSValue self, int argc, JSValue *argv)
{
    return call_with_primitives(ctx, with, self, 0, 2, argv, 0);
}

/* So may the getter of `new.target.prototype`, which only a proxy or a bound function can have. 68caa5f */
JSValue hook_js_typed_array_constructor(JSContext *ctx, JSValue new_target, int argc, JSValue *argv, int class)
{
    if (js_likely(class_of(new_target) != JS_CLASS_PROXY && class_of(new_target) != JS_CLASS_BOUND_FUNCTION))
        return real_js_typed_array_constructor(ctx, new_target, argc, argv, class);
    JSValue prototype = JS_GetProperty(ctx, new_target, JS_ATOM_prototype);
    JSValue array =
        JS_IsException(prototype) ? prototype : real_js_typed_array_constructor(ctx, JS_UNDEFINED, argc, argv, class);
    if (JS_IsObject(array) && JS_IsObject(prototype) && JS_SetPrototype(ctx, array, prototype) < 0) {
        JS_FreeValue(ctx, array);
        array = JS_EXCEPTION;
    }
    JS_FreeValue(ctx, prototype);
    return array;
}

/* If the comparison shrinks the buffer, the engine drops the order. No fix is known upstream. */
JSValue hook_js_typed_array_sort(JSContext *ctx, JSValue self, int argc, JSValue *argv)
{
    bool is_view = class_of(self) >= JS_CLASS_UINT8C_ARRAY && class_of(self) < JS_CLASS_DATAVIEW;
    if (!is_view || object_of(self)->u.typed_array->buffer->u.array_buffer->max_byte_length < 0)
        return real_js_typed_array_sort(ctx, self, argc, argv);
    JSValue sorted = real_js_typed_array_toSorted(ctx, self, argc, argv);
    if (JS_IsException(sorted))
        return sorted;
    /* An item that is no longer there ignores its assignment. */
    int status = 0;
    for (uint32_t i = 0; status >= 0 && i < object_of(sorted)->u.array.count; i++)
        status = JS_SetPropertyUint32(ctx, self, i, JS_GetPropertyUint32(ctx, sorted, i));
    JS_FreeValue(ctx, sorted);
    return status < 0 ? JS_EXCEPTION : JS_DupValue(ctx, self);
}

/* An indent that was joined from long strings is read as if it were flat. quickjs-ng 35e195c */
JSValue hook_js_json_stringify(JSContext *ctx, JSValue self, int argc, JSValue *argv)
{
    if (JS_VALUE_GET_TAG(argv[2]) != JS_TAG_STRING_ROPE)
        return real_js_json_stringify(ctx, self, argc, argv);
    JSValue indent = JS_ToString(ctx, argv[2]);
    JSValue text =
        JS_IsException(indent) ? indent : real_js_json_stringify(ctx, self, 3, (JSValue[]){argv[0], argv[1], indent});
    JS_FreeValue(ctx, indent);
    return text;
}

/* Whether assigning through `object` ends at a writable value or at nothing, so that no script runs on the way. */
static bool leaves_it_to_receiver(JSContext *ctx, JSObject *object, JSAtom name)
{
    for (; object; object = object->shape->proto) {
        JSPropertyDescriptor property;
        int found = object->is_exotic ? -1 : JS_GetOwnProperty(ctx, &property, JS_MKPTR(JS_TAG_OBJECT, object), name);
        if (found > 0)
            values_free(ctx, (JSValue[]){property.value, property.getter, property.setter}, 3);
        if (found)
            return found > 0 && property.flags & JS_PROP_WRITABLE;
    }
    return true;
}

__attribute__((noinline)) static int set_on_closed_receiver(JSContext *ctx, JSValue object, JSAtom name, JSValue value,
                                                            JSValue receiver, int flags)
{
    JSObject *closed = object_of(receiver);
    if (!JS_IsObject(object) || closed->is_exotic || !leaves_it_to_receiver(ctx, object_of(object), name) ||
        JS_GetOwnProperty(ctx, NULL, receiver, name) <= 0 || !leaves_it_to_receiver(ctx, closed, name))
        return JS_SetPropertyInternal(ctx, object, name, value, receiver, flags);
    return JS_SetPropertyInternal(ctx, receiver, name, value, receiver, flags);
}

/* `super.name = …` and Reflect.set refuse a receiver that is not extensible, even if it has the property.
 * No fix is known upstream. */
int hook_JS_SetPropertyInternal(JSContext *ctx, JSValue object, JSAtom name, JSValue value, JSValue receiver, int flags)
{
    if (js_unlikely(object_of(object) != object_of(receiver)) && JS_IsObject(receiver) &&
        !object_of(receiver)->extensible)
        return set_on_closed_receiver(ctx, object, name, value, receiver, flags);
    if (js_unlikely(screening_may_be_global(ctx, receiver)))
        return screening_set_global(ctx, object, name, value, receiver, flags);
    return JS_SetPropertyInternal(ctx, object, name, value, receiver, flags);
}

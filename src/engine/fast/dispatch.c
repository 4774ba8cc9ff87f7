/* Runs the usual cases of the engine's instructions, in the engine's own frames.
 *
 * The released interpreter was compiled to move each value through a vector register just after writing its halves, and
 * stalls on most instructions. So all calls come here first. At anything unusual, and at every exception, the frame is
 * handed to that interpreter as if it were a generator being resumed, and ends there. Errors, coercions and unwinding
 * are thus only the engine's. Interrupts are counted at the same places as there. */
#include <alloca.h>

#include "engine/fast/activation.h"

enum {
    COPIES_ARGUMENTS = 2,
    RESUMES = 4,
    STRICT_MODE = 1,
    /* The engine's frames are this much larger. Script must recurse equally deep in both. */
    FRAME_PADDING = 1008,
};

/* What a suspended frame returns. */
enum { AWAITS, YIELDS };

ALWAYS_INLINE bool is_interrupted(JSContext *ctx)
{
    return js_unlikely(--ctx->interrupt_counter <= 0) && real___js_poll_interrupts(ctx);
}

/* The engine counts a call on entry, and must not be interrupted before it has taken the frame. */
static void uncount_call(JSContext *ctx)
{
    ctx->interrupt_counter = (ctx->interrupt_counter > 0 ? ctx->interrupt_counter : 1) + 1;
}

/* The engine frees a resumed frame's arguments, and expects them just ahead of its variables. */
static void own_arguments(JSStackFrame *frame, const JSFunctionBytecode *code)
{
    JSValue *borrowed = frame->arg_buf, *owned = frame->var_buf - code->arg_count;
    if (borrowed == owned || code->func_kind != JS_FUNC_NORMAL)
        return;
    for (int i = 0; i < code->arg_count; i++) {
        slot_put(&owned[i], slot_copy(&borrowed[i]));
        JSVarRef *reference = code->vardefs[i].is_captured ? frame->var_refs[code->vardefs[i].var_ref_idx] : NULL;
        if (reference)
            reference->pvalue = &owned[i];
    }
    frame->arg_buf = owned;
}

__attribute__((noinline)) static JSValue hand_over(JSContext *caller, const Activation *active, bool throws)
{
    JSAsyncFunctionState *state = CONTAINER_OF(active->frame, JSAsyncFunctionState, frame);
    own_arguments(active->frame, active->code);
    active->frame->cur_sp = active->sp;
    caller->rt->current_stack_frame = active->frame->prev_frame;
    state->throw_flag = throws;
    uncount_call(caller);
    JSValue result = real_JS_CallInternal(caller, JS_MKPTR(JS_TAG_INT, state), active->self, active->new_target,
                                          active->argc, active->argv, RESUMES);
    state->throw_flag = false;
    return result;
}

ALWAYS_INLINE bool is_number(const JSValue *slot)
{
    return slot->tag == JS_TAG_INT || slot->tag == JS_TAG_FLOAT64;
}

ALWAYS_INLINE double number_in(const JSValue *slot)
{
    return slot->tag == JS_TAG_INT ? slot->u.int32 : slot->u.float64;
}

ALWAYS_INLINE JSValue number_of(double number)
{
    JSValue value = JS_NewFloat64(NULL, number);
    return value.tag == JS_TAG_INT ? word_of(JS_TAG_INT, value.u.int32) : value;
}

ALWAYS_INLINE bool is_nullish(const JSValue *slot)
{
    return slot->tag == JS_TAG_UNDEFINED || slot->tag == JS_TAG_NULL;
}

/* Consumes the value. */
ALWAYS_INLINE bool is_truthy(JSContext *ctx, JSValue value)
{
    if (js_likely((uint64_t)value.tag <= JS_TAG_UNDEFINED))
        return value.u.int32 != 0;
    if (!JS_IsObject(value) || js_unlikely(object_of(value)->is_HTMLDDA))
        return real_JS_ToBoolFree(ctx, value);
    JS_FreeValue(ctx, value);
    return true;
}

ALWAYS_INLINE bool are_identical(JSContext *ctx, JSValue left, JSValue right)
{
    if (JS_IsObject(left) || JS_IsSymbol(left) || JS_IsObject(right))
        return left.tag == right.tag && left.u.ptr == right.u.ptr;
    if ((uint64_t)left.tag <= JS_TAG_UNDEFINED && right.tag != JS_TAG_FLOAT64)
        return left.tag == right.tag && (left.tag >= JS_TAG_NULL || left.u.int32 == right.u.int32);
    if (is_nullish(&right))
        return false;
    if (left.tag == JS_TAG_STRING && right.tag == JS_TAG_STRING) {
        const JSString *one = left.u.ptr, *other = right.u.ptr;
        bool are_interned = one->atom_type == JS_ATOM_TYPE_STRING && other->atom_type == JS_ATOM_TYPE_STRING;
        if (one == other || one->len != other->len || are_interned)
            return one == other;
    }
    return JS_StrictEq(ctx, left, right);
}

ALWAYS_INLINE JSAtom type_of(JSContext *ctx, JSValue value)
{
    return value.tag == JS_TAG_STRING                      ? JS_ATOM_string
           : value.tag == JS_TAG_INT                       ? JS_ATOM_number
           : value.tag == JS_TAG_UNDEFINED                 ? JS_ATOM_undefined
           : class_of(value) == JS_CLASS_OBJECT            ? JS_ATOM_object
           : class_of(value) == JS_CLASS_BYTECODE_FUNCTION ? JS_ATOM_function
                                                           : (JSAtom)real_js_operator_typeof(ctx, value);
}

/* The slot of a plain array's element, or NULL. */
ALWAYS_INLINE JSValue *element_at(const JSValue *array, const JSValue *index)
{
    bool is_plain = index->tag == JS_TAG_INT && class_of(slot_get(array)) == JS_CLASS_ARRAY;
    const JSObject *object = array->u.ptr;
    return is_plain && (uint32_t)index->u.int32 < object->u.array.count ? &object->u.array.u.values[index->u.int32]
                                                                        : NULL;
}

/* The name that a symbol is, or a plain string. Otherwise none. */
ALWAYS_INLINE JSAtom atom_in(JSRuntime *rt, const JSValue *key)
{
    if (key->tag == JS_TAG_SYMBOL)
        return atom_of_symbol(rt, slot_get(key));
    bool is_name = key->tag == JS_TAG_STRING && is_plain_name(key->u.ptr);
    return is_name ? real_js_get_atom_index(rt, key->u.ptr) : JS_ATOM_NULL;
}

/* Moves the value `from` places below the top to `to` places below it, and closes the gap. */
ALWAYS_INLINE void move_operand(JSValue *sp, int from, int to)
{
    JSValue moved = slot_get(sp - from);
    int direction = from > to ? -1 : 1;
#pragma GCC unroll 4
    for (int place = from; place != to; place += direction)
        slot_put(sp - place, slot_get(sp - place - direction));
    slot_put(sp - to, moved);
}

static JSValue run_script(JSContext *caller, JSValue function, JSValue self, JSValue new_target, int argc,
                          JSValue *argv, int flags);

enum {
    USUAL_NATIVES =
        1 << JS_CFUNC_generic | 1 << JS_CFUNC_generic_magic | 1 << JS_CFUNC_getter | 1 << JS_CFUNC_getter_magic,
};

/* Calls the usual kinds of C function itself, if they have all their arguments. */
static JSValue run_native(JSContext *caller, JSValue function, JSValue self, int argc, JSValue *argv, int flags)
{
    JSRuntime *rt = caller->rt;
    const JSObject *object = object_of(function);
    if (is_interrupted(caller))
        return JS_EXCEPTION;
    if (object->class_id != JS_CLASS_C_FUNCTION || !(USUAL_NATIVES >> object->u.cfunc.cproto & 1) ||
        argc < object->u.cfunc.length || (uintptr_t)__builtin_frame_address(0) < rt->stack_limit)
        return rt->class_array[object->class_id].call(caller, function, self, argc, argv, flags);
    struct {
        char padding[FRAME_PADDING];
        JSStackFrame frame;
    } padded;
    JSStackFrame *frame = &padded.frame;
    frame->prev_frame = rt->current_stack_frame;
    slot_put(&frame->cur_func, function);
    frame->arg_buf = argv;
    frame->arg_count = argc;
    frame->js_mode = 0;
    rt->current_stack_frame = frame;
    JSContext *ctx = object->u.cfunc.realm;
    JSCFunctionType native = object->u.cfunc.c_function;
    int kind = object->u.cfunc.cproto, magic = object->u.cfunc.magic;
    JSValue result = kind == JS_CFUNC_generic         ? native.generic(ctx, self, argc, argv)
                     : kind == JS_CFUNC_generic_magic ? native.generic_magic(ctx, self, argc, argv, magic)
                     : kind == JS_CFUNC_getter        ? native.getter(ctx, self)
                                                      : native.getter_magic(ctx, self, magic);
    rt->current_stack_frame = frame->prev_frame;
    return result;
}

ALWAYS_INLINE JSValue call_any(JSContext *caller, JSValue function, JSValue self, JSValue new_target, int argc,
                               JSValue *argv, int flags)
{
    int class = class_of(function);
    if (class != JS_CLASS_BYTECODE_FUNCTION && caller->rt->class_array[class].call)
        return run_native(caller, function, self, argc, argv, flags);
    return run_script(caller, function, self, new_target, argc, argv, flags);
}

JSValue hook_JS_CallInternal(JSContext *caller, JSValue function, JSValue self, JSValue new_target, int argc,
                             JSValue *argv, int flags)
{
    /* `new_target` is passed on the stack, and would be copied as a vector. */
    return call_any(caller, function, self, slot_get(&new_target), argc, argv, flags);
}

/* `pc` is at the running instruction's opcode. Each has a jump of its own, which the processor predicts apart. */
// clang-format off
#define NEXT(size) goto *TARGETS[*(pc += (size))] // NOLINT(bugprone-macro-parentheses)
#define PUSH(size, value) { JSValue pushed = (value); slot_put(sp++, pushed); NEXT(size); }
#define POP() slot_get(--sp)
#define DROP() JS_FreeValueRT(rt, POP())
#define INTEGER(number) word_of(JS_TAG_INT, number)
#define U16 operand_u16(pc + 1)
#define U32 operand_u32(pc + 1)
#define BOTH_INTEGERS js_likely((sp[-2].tag | sp[-1].tag) == JS_TAG_INT)
#define BOTH_NUMBERS (is_number(sp - 2) && is_number(sp - 1))
#define IS_UNSET(slot) js_unlikely((slot)->tag == JS_TAG_UNINITIALIZED)
/* From here on script may run, or throw. */
#define PASS(size) (frame->cur_pc = pc += (size))
#define JUMP(distance) { pc += (distance); if (is_interrupted(ctx)) goto threw; NEXT(0); }
/* Most tests are followed by a short branch, which then needs no value. */
#define DECIDE(test) { bool holds = (test); \
    if (pc[1] == OP_if_false8) { if (holds) JUMP(3) else JUMP(2 + (int8_t)pc[2]) } \
    if (pc[1] == OP_if_true8) { if (holds) JUMP(2 + (int8_t)pc[2]) else JUMP(3) } \
    PUSH(1, word_of(JS_TAG_BOOL, holds)) }
#define TEST_TOP(test) { bool is_so = (test); DROP(); DECIDE(is_so) }
#define SHORT_CIRCUIT(test) { if (test) JUMP(2 + (int8_t)pc[2]) DROP(); JUMP(4) }
#define BRANCH(wanted, size, distance) { if (is_truthy(ctx, POP()) == (wanted)) JUMP(1 + (distance)) else JUMP(size) }

#define VARIABLE(suffix, size, slot) \
    get_##suffix: PUSH(size, slot_copy(slot)) \
    put_##suffix: slot_replace(rt, slot, POP()); NEXT(size); \
    set_##suffix: slot_replace(rt, slot, slot_copy(sp - 1)); NEXT(size);
#define NUMBERED(n) VARIABLE(loc##n, 1, &locals[n]) VARIABLE(arg##n, 1, &frame->arg_buf[n]) VARIABLE(var_ref##n, 1, active.captured[n]->pvalue)
#define CHECKED(suffix, slot) \
    get_##suffix##_check: { const JSValue *variable = (slot); if (IS_UNSET(variable)) goto decline; PUSH(3, slot_copy(variable)) } \
    put_##suffix##_check: if (IS_UNSET(slot)) goto decline; goto put_##suffix; \
    put_##suffix##_check_init: if (!IS_UNSET(slot)) goto decline; goto put_##suffix;
#define ARITHMETIC(operator, fits) { int32_t exact; \
    if (BOTH_INTEGERS && (fits)) { sp -= 2; PUSH(1, INTEGER(exact)) } \
    if (!BOTH_NUMBERS) goto step; \
    sp -= 2; PUSH(1, number_of(number_in(sp) operator number_in(sp + 1))) }
#define OVERFLOWS(name) __builtin_##name##_overflow(sp[-2].u.int32, sp[-1].u.int32, &exact)
#define BITWISE(result) { if (!BOTH_INTEGERS) goto step; \
    sp -= 2; int32_t left = sp[0].u.int32, right = sp[1].u.int32; PUSH(1, result) }
#define COMPARE(operator) { \
    if (BOTH_INTEGERS) { sp -= 2; DECIDE(sp[0].u.int32 operator sp[1].u.int32) } \
    if (!BOTH_NUMBERS) goto step; \
    sp -= 2; DECIDE(number_in(sp) operator number_in(sp + 1)) }
#define COUNT(slot, change, size) { JSValue *counter = (slot); int32_t exact; \
    if (counter->tag != JS_TAG_INT || __builtin_add_overflow(counter->u.int32, change, &exact)) goto step; \
    slot_put(counter, INTEGER(exact)); NEXT(size); }
#define COUNT_AFTER(change) { int32_t exact; \
    if (sp[-1].tag != JS_TAG_INT || __builtin_add_overflow(sp[-1].u.int32, change, &exact)) goto step; \
    PUSH(1, INTEGER(exact)) }
/* The callee lies under the arguments, and under it the receiver if `below` is 2. */
#define CALL(count, below, size, is_tail) { int given = (count); JSValue *first = sp - given; \
    PASS(size); \
    result = call_any(ctx, slot_get(first - 1), (below) == 2 ? slot_get(first - 2) : JS_UNDEFINED, JS_UNDEFINED, given, first, 0); \
    if (js_unlikely(JS_IsException(result))) goto threw; \
    if (is_tail) goto finish; \
    slots_free(rt, first - (below), sp); \
    sp = first - (below); \
    if (*pc == OP_drop) { JS_FreeValueRT(rt, result); NEXT(1); } \
    PUSH(0, result) }
#define READ(name, size, operands) { JSAtom key = (name); \
    PASS(size); \
    result = property_get(ctx, slot_get(sp - 1), key); \
    if (js_unlikely(JS_IsException(result))) goto threw; \
    if (operands) DROP(); \
    if ((operands) && *pc == OP_if_false8) { if (is_truthy(ctx, result)) JUMP(2) else JUMP(1 + (int8_t)pc[1]) } \
    PUSH(0, result) }

#define TARGET(name) [OP_##name] = &&name // NOLINT(bugprone-macro-parentheses)
#define TARGETS_OF(suffix) TARGET(get_##suffix), TARGET(put_##suffix), TARGET(set_##suffix)
#define NUMBERED_TARGETS(n) TARGETS_OF(loc##n), TARGETS_OF(arg##n), TARGETS_OF(var_ref##n)
#define CHECKED_TARGETS(suffix) TARGET(get_##suffix##_check), TARGET(put_##suffix##_check), TARGET(put_##suffix##_check_init)

#pragma GCC diagnostic ignored "-Woverride-init"

// NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity)
static JSValue run_script(JSContext *caller, JSValue function, JSValue self, JSValue new_target, int argc, JSValue *argv, int flags)
{
    static const void *const TARGETS[256] = {
        [0 ... 255] = &&step,
        [OP_push_minus1 ... OP_push_7] = &&push_small, TARGET(push_i8), TARGET(push_i16), TARGET(push_i32),
        TARGET(push_const), TARGET(push_const8), TARGET(push_atom_value), TARGET(undefined), TARGET(null),
        TARGET(push_false), TARGET(push_true), TARGET(push_this),
        TARGET(nop), TARGET(drop), TARGET(nip), TARGET(dup), TARGET(dup1), TARGET(dup2), TARGET(insert2), TARGET(insert3),
        TARGET(perm3), TARGET(perm4), TARGET(swap), TARGET(rot3l), TARGET(rot3r),
        TARGETS_OF(loc), TARGETS_OF(loc8), TARGETS_OF(arg), TARGETS_OF(var_ref),
        NUMBERED_TARGETS(0), NUMBERED_TARGETS(1), NUMBERED_TARGETS(2), NUMBERED_TARGETS(3),
        CHECKED_TARGETS(loc), CHECKED_TARGETS(var_ref), [OP_get_loc_checkthis] = &&get_loc_check, TARGET(set_loc_check),
        TARGET(set_loc_uninitialized), TARGET(get_var), [OP_get_var_undef] = &&get_var, TARGET(put_var), TARGET(put_var_init),
        TARGET(get_field), TARGET(get_field2), TARGET(get_length), TARGET(put_field), TARGET(define_field),
        TARGET(get_private_field), TARGET(put_private_field), TARGET(get_array_el), TARGET(put_array_el),
        TARGET(to_object), TARGET(to_propkey),
        TARGET(call0), TARGET(call1), TARGET(call2), TARGET(call3), TARGET(call), TARGET(call_method), TARGET(tail_call),
        TARGET(tail_call_method), [OP_return] = &&return_value, TARGET(return_undef), TARGET(return_async), TARGET(await), TARGET(yield),
        [OP_goto] = &&goto32, TARGET(goto16), TARGET(goto8), TARGET(if_false), TARGET(if_true), TARGET(if_false8), TARGET(if_true8),
        [OP_catch] = &&enter_try, TARGET(nip_catch), TARGET(gosub), TARGET(ret),
        TARGET(add), TARGET(sub), TARGET(mul), TARGET(div), TARGET(mod), TARGET(inc), TARGET(dec), TARGET(post_inc),
        TARGET(post_dec), TARGET(inc_loc), TARGET(dec_loc), TARGET(add_loc),
        [OP_and] = &&bit_and, [OP_or] = &&bit_or, [OP_xor] = &&bit_xor, TARGET(shl), TARGET(sar), TARGET(shr),
        TARGET(lt), TARGET(lte), TARGET(gt), TARGET(gte), TARGET(eq), [OP_neq] = &&eq, TARGET(strict_eq), TARGET(strict_neq),
        TARGET(lnot), TARGET(is_undefined), TARGET(is_null), TARGET(is_undefined_or_null), [OP_typeof] = &&name_type,
        TARGET(typeof_is_undefined), TARGET(typeof_is_function),
    };
    // clang-format on
    JSRuntime *rt = caller->rt;
    JSAsyncFunctionState own_state;
    JSStackFrame *frame = &own_state.frame;
    JSFunctionBytecode *code;
    JSValue *sp, *owned, result;
    const uint8_t *pc;

    if (js_likely(class_of(function) == JS_CLASS_BYTECODE_FUNCTION)) {
        code = object_of(function)->u.func.function_bytecode;
        size_t slots = (size_t)code->arg_count + code->var_count + code->stack_size;
        size_t size = FRAME_PADDING + slots * sizeof(JSValue) + code->var_ref_count * sizeof(JSVarRef *);
        if (js_unlikely((uintptr_t)__builtin_frame_address(0) - size < rt->stack_limit))
            return js_unlikely(is_interrupted(caller)) ? JS_EXCEPTION : JS_ThrowInternalError(caller, "stack overflow");
        if (is_interrupted(caller))
            return JS_EXCEPTION;
        sp = owned = alloca(size);
        frame->arg_buf = argv;
        frame->arg_count = argc;
        if (argc < code->arg_count || (flags & COPIES_ARGUMENTS && code->arg_count)) {
            for (int i = 0; i < code->arg_count; i++)
                slot_put(sp++, i < argc ? slot_copy(&argv[i]) : word_of(JS_TAG_UNDEFINED, 0));
            frame->arg_buf = owned;
            frame->arg_count = code->arg_count;
        } else {
            sp = owned += code->arg_count;
        }
        frame->var_buf = sp;
        for (const JSValue *end = sp + code->var_count; sp < end; sp++)
            slot_put(sp, word_of(JS_TAG_UNDEFINED, 0));
        frame->var_refs = (JSVarRef **)(sp + code->stack_size);
        for (int i = 0; i < code->var_ref_count; i++)
            frame->var_refs[i] = NULL;
        frame->js_mode = code->js_mode;
        slot_put(&frame->cur_func, function);
        frame->cur_pc = pc = code->byte_code_buf;
    } else if (flags & RESUMES && !((JSAsyncFunctionState *)function.u.ptr)->throw_flag) {
        if (is_interrupted(caller))
            return JS_EXCEPTION;
        frame = &((JSAsyncFunctionState *)function.u.ptr)->frame;
        code = object_of(frame->cur_func)->u.func.function_bytecode;
        owned = frame->arg_buf;
        sp = frame->cur_sp;
        frame->cur_sp = NULL;
        pc = frame->cur_pc;
    } else {
        return real_JS_CallInternal(caller, function, self, new_target, argc, argv, flags);
    }
    frame->prev_frame = rt->current_stack_frame;
    rt->current_stack_frame = frame;
    JSContext *ctx = code->realm;
    JSValue *locals = frame->var_buf;
    Activation active;
    active.ctx = ctx;
    active.code = code;
    active.frame = frame;
    active.captured = object_of(frame->cur_func)->u.func.var_refs;
    slot_put(&active.self, self);
    slot_put(&active.new_target, new_target);
    active.argv = argv;
    active.argc = argc;
    NEXT(0);

    // clang-format off
push_small: PUSH(1, INTEGER(*pc - OP_push_0))
push_i8: PUSH(2, INTEGER((int8_t)pc[1]))
push_i16: PUSH(3, INTEGER((int16_t)U16))
push_i32: PUSH(5, INTEGER((int32_t)U32))
push_const: PUSH(5, slot_copy(&code->cpool[U32]))
push_const8: PUSH(2, slot_copy(&code->cpool[pc[1]]))
undefined: /* A pattern starts by asking whether this is undefined. */
    slot_put(sp++, word_of(JS_TAG_UNDEFINED, 0));
    if (pc[1] == OP_dup && pc[2] == OP_is_undefined && pc[3] == OP_if_true8) JUMP(4 + (int8_t)pc[4])
    NEXT(1);
null: PUSH(1, word_of(JS_TAG_NULL, 0))
push_false: PUSH(1, word_of(JS_TAG_BOOL, false))
push_true: PUSH(1, word_of(JS_TAG_BOOL, true))
push_atom_value:
    if (js_unlikely(atom_is_index(U32) || rt->atom_array[U32]->atom_type != JS_ATOM_TYPE_STRING))
        goto step;
    if (pc[5] == OP_strict_eq || pc[5] == OP_strict_neq) {
        JSValue literal = JS_MKPTR(JS_TAG_STRING, rt->atom_array[U32]);
        pc += 5;
        TEST_TOP(are_identical(ctx, slot_get(sp - 1), literal) == (*pc == OP_strict_eq))
    }
    PUSH(5, JS_DupValue(ctx, JS_MKPTR(JS_TAG_STRING, rt->atom_array[U32])))
push_this:
    if (js_likely(JS_IsObject(active.self) || code->js_mode & STRICT_MODE))
        PUSH(1, slot_copy(&active.self))
    if (!is_nullish(&active.self))
        goto decline;
    PUSH(1, slot_copy(&ctx->global_obj))

nop: NEXT(1);
drop: DROP(); NEXT(1);
nip: sp--; slot_replace(rt, sp - 1, slot_get(sp)); NEXT(1);
dup: /* `||`, `&&`, `?.` and `??` test a copy. */
    if (pc[1] == OP_if_true8 && pc[3] == OP_drop) SHORT_CIRCUIT(is_truthy(ctx, slot_copy(sp - 1)))
    if (pc[1] == OP_if_false8 && pc[3] == OP_drop) SHORT_CIRCUIT(!is_truthy(ctx, slot_copy(sp - 1)))
    if (pc[1] == OP_is_undefined_or_null) { pc++; DECIDE(is_nullish(sp - 1)) }
    PUSH(1, slot_copy(sp - 1))
dup1: slot_put(sp, slot_copy(sp - 2)); move_operand(++sp, 1, 2); NEXT(1);
dup2: slot_put(sp, slot_copy(sp - 2)); sp++; PUSH(1, slot_copy(sp - 2))
insert2: slot_put(sp, slot_copy(sp - 1)); move_operand(sp++, 1, 2); NEXT(1);
insert3: slot_put(sp, slot_copy(sp - 1)); move_operand(sp++, 1, 3); NEXT(1);
perm3: move_operand(sp, 2, 3); NEXT(1);
perm4: move_operand(sp, 2, 4); NEXT(1);
swap: move_operand(sp, 1, 2); NEXT(1);
rot3l: move_operand(sp, 3, 1); NEXT(1);
rot3r: move_operand(sp, 1, 3); NEXT(1);

    VARIABLE(loc, 3, &locals[U16])
    VARIABLE(loc8, 2, &locals[pc[1]])
    VARIABLE(arg, 3, &frame->arg_buf[U16])
    VARIABLE(var_ref, 3, active.captured[U16]->pvalue)
    NUMBERED(0) NUMBERED(1) NUMBERED(2) NUMBERED(3)
    CHECKED(loc, &locals[U16])
    CHECKED(var_ref, active.captured[U16]->pvalue)
set_loc_check: if (IS_UNSET(&locals[U16])) goto decline; goto set_loc;
set_loc_uninitialized:
    do
        slot_replace(rt, &locals[U16], word_of(JS_TAG_UNINITIALIZED, 0));
    while (*(pc += 3) == OP_set_loc_uninitialized);
    NEXT(0);
get_var: {
    /* A global that is unset here may be an accessor, or inherited. */
    if (!IS_UNSET(active.captured[U16]->pvalue))
        goto get_var_ref;
    const JSClosureVar *global = &code->closure_var[U16];
    if (global->is_lexical)
        goto decline;
    bool must_exist = *pc == OP_get_var;
    PASS(3);
    result = JS_GetPropertyInternal(ctx, ctx->global_obj, global->var_name, ctx->global_obj, must_exist);
    if (JS_IsException(result))
        goto threw;
    PUSH(0, result)
}
put_var_init: if (active.captured[U16]->is_lexical) goto put_var_ref;
put_var: if (IS_UNSET(active.captured[U16]->pvalue) || active.captured[U16]->is_const) goto decline; goto put_var_ref;

get_field: READ(U32, 5, 1)
get_field2: READ(U32, 5, 0)
get_length:
    if (sp[-1].tag == JS_TAG_STRING) {
        slot_replace(rt, sp - 1, INTEGER(((const JSString *)sp[-1].u.ptr)->len));
        NEXT(1);
    }
    READ(JS_ATOM_length, 1, 1)
put_field: {
    JSAtom name = U32;
    JSValue *slot = writable_at(sp - 2, name);
    PASS(5);
    sp--;
    if (slot)
        slot_replace(rt, slot, slot_get(sp));
    else if (property_set(ctx, slot_get(sp - 1), name, slot_get(sp), JS_PROP_THROW_STRICT) < 0)
        goto threw;
    DROP();
    NEXT(0);
}
define_field: {
    JSAtom name = U32;
    PASS(5);
    sp--;
    if (hook_JS_DefinePropertyValue(ctx, slot_get(sp - 1), name, slot_get(sp), JS_PROP_C_W_E | JS_PROP_THROW) < 0)
        goto threw;
    NEXT(0);
}
get_private_field: {
    const JSValue *slot = JS_IsSymbol(sp[-1]) ? writable_at(sp - 2, atom_of_symbol(rt, sp[-1])) : NULL;
    if (!slot)
        goto decline;
    DROP();
    slot_replace(rt, sp - 1, slot_copy(slot));
    NEXT(1);
}
put_private_field: {
    JSValue *slot = JS_IsSymbol(sp[-1]) ? writable_at(sp - 3, atom_of_symbol(rt, sp[-1])) : NULL;
    if (!slot)
        goto decline;
    DROP();
    slot_replace(rt, slot, POP());
    DROP();
    NEXT(1);
}
get_array_el: {
    const JSValue *slot = element_at(sp - 2, sp - 1);
    if (slot) {
        sp--;
        slot_replace(rt, sp - 1, slot_copy(slot));
        NEXT(1);
    }
    JSAtom name = atom_in(rt, sp - 1);
    if (!name || !JS_IsObject(sp[-2]))
        goto step;
    PASS(1);
    result = property_get(ctx, slot_get(sp - 2), name);
    if (JS_IsException(result))
        goto threw;
    DROP();
    DROP();
    PUSH(0, result)
}
put_array_el: {
    JSAtom name = JS_IsObject(sp[-3]) ? atom_in(rt, sp - 2) : JS_ATOM_NULL;
    JSValue *slot = name ? writable_at(sp - 3, name) : element_at(sp - 3, sp - 2);
    if (!slot && !name)
        goto step;
    PASS(1);
    sp--;
    if (slot)
        slot_replace(rt, slot, slot_get(sp));
    else if (property_set(ctx, slot_get(sp - 2), name, slot_get(sp), JS_PROP_THROW_STRICT) < 0)
        goto threw;
    DROP();
    DROP();
    NEXT(0);
}
to_object: if (!JS_IsObject(sp[-1])) goto decline; NEXT(1);
to_propkey: if (sp[-1].tag != JS_TAG_INT && sp[-1].tag != JS_TAG_STRING && !JS_IsSymbol(sp[-1])) goto decline; NEXT(1);

call0: CALL(0, 1, 1, false)
call1: CALL(1, 1, 1, false)
call2: CALL(2, 1, 1, false)
call3: CALL(3, 1, 1, false)
call: CALL(U16, 1, 3, false)
call_method: CALL(U16, 2, 3, false)
tail_call: CALL(U16, 1, 3, true)
tail_call_method: CALL(U16, 2, 3, true)

goto32: JUMP(1 + (int32_t)U32)
goto16: JUMP(1 + (int16_t)U16)
goto8: JUMP(1 + (int8_t)pc[1])
if_false: BRANCH(false, 5, (int32_t)U32)
if_true: BRANCH(true, 5, (int32_t)U32)
if_false8: BRANCH(false, 2, (int8_t)pc[1])
if_true8: BRANCH(true, 2, (int8_t)pc[1])
enter_try: PUSH(5, word_of(JS_TAG_CATCH_OFFSET, (int32_t)(pc + 1 + (int32_t)U32 - code->byte_code_buf)))
nip_catch:
    result = POP();
    while (sp[-1].tag != JS_TAG_CATCH_OFFSET)
        DROP();
    slot_put(sp - 1, result);
    NEXT(1);
gosub: PUSH(1 + (int32_t)U32, INTEGER((int32_t)(pc + 5 - code->byte_code_buf)))
ret: pc = code->byte_code_buf + POP().u.int32; NEXT(0);

add: ARITHMETIC(+, !OVERFLOWS(add))
sub: ARITHMETIC(-, !OVERFLOWS(sub))
mul: ARITHMETIC(*, !OVERFLOWS(mul) && exact != 0) /* A zero may be negative. */
div: ARITHMETIC(/, (exact = 0))
mod: if (sp[-2].u.int32 < 0 || sp[-1].u.int32 <= 0) goto step; BITWISE(INTEGER(left % right))
bit_and: BITWISE(INTEGER(left & right))
bit_or: BITWISE(INTEGER(left | right))
bit_xor: BITWISE(INTEGER(left ^ right))
shl: BITWISE(INTEGER((int32_t)((uint32_t)left << (right & 31))))
sar: BITWISE(INTEGER(left >> (right & 31)))
shr: BITWISE(number_of((uint32_t)left >> (right & 31)))
inc: COUNT(sp - 1, 1, 1)
dec: COUNT(sp - 1, -1, 1)
inc_loc: COUNT(&locals[pc[1]], 1, 2)
dec_loc: COUNT(&locals[pc[1]], -1, 2)
post_inc: COUNT_AFTER(1)
post_dec: COUNT_AFTER(-1)
add_loc:
    if (!is_number(&locals[pc[1]]) || !is_number(sp - 1))
        goto step;
    slot_put(&locals[pc[1]], number_of(number_in(&locals[pc[1]]) + number_in(--sp)));
    NEXT(2);

lt: COMPARE(<)
lte: COMPARE(<=)
gt: COMPARE(>)
gte: COMPARE(>=)
eq:
    if (!is_nullish(sp - 1) || (JS_IsObject(sp[-2]) && object_of(sp[-2])->is_HTMLDDA))
        goto step;
    sp--;
    TEST_TOP(is_nullish(sp - 1) == (*pc == OP_eq))
strict_eq: { bool is_same = are_identical(ctx, slot_get(sp - 2), slot_get(sp - 1)); DROP(); TEST_TOP(is_same) }
strict_neq: { bool is_same = are_identical(ctx, slot_get(sp - 2), slot_get(sp - 1)); DROP(); TEST_TOP(!is_same) }
lnot: DECIDE(!is_truthy(ctx, POP()))
is_undefined: TEST_TOP(JS_IsUndefined(sp[-1]))
is_null: TEST_TOP(JS_IsNull(sp[-1]))
is_undefined_or_null: TEST_TOP(is_nullish(sp - 1))
typeof_is_undefined: TEST_TOP(type_of(ctx, slot_get(sp - 1)) == JS_ATOM_undefined)
typeof_is_function: TEST_TOP(type_of(ctx, slot_get(sp - 1)) == JS_ATOM_function)
name_type:
    if (pc[1] == OP_push_atom_value && (pc[6] == OP_strict_eq || pc[6] == OP_strict_neq)) {
        JSAtom wanted = operand_u32(pc + 2);
        pc += 6;
        TEST_TOP((type_of(ctx, slot_get(sp - 1)) == wanted) == (*pc == OP_strict_eq))
    }
    slot_replace(rt, sp - 1, JS_DupValue(ctx, JS_MKPTR(JS_TAG_STRING, rt->atom_array[type_of(ctx, slot_get(sp - 1))])));
    NEXT(1);

await: result = INTEGER(AWAITS); goto suspend;
yield: result = INTEGER(YIELDS); goto suspend;
return_async: result = JS_UNDEFINED; goto suspend;
return_undef: result = JS_UNDEFINED; goto finish;
return_value: result = POP(); goto finish;
    // clang-format on

step:
    active.sp = sp;
    switch (activation_step(&active, pc)) {
    case STEP_DONE:
        sp = active.sp;
        pc = frame->cur_pc;
        NEXT(0);
    case STEP_THREW:
        return hand_over(caller, &active, true);
    case STEP_DECLINED:
        break;
    }
decline:
    active.sp = sp;
    frame->cur_pc = pc;
    return hand_over(caller, &active, false);
threw:
    active.sp = sp;
    frame->cur_pc = pc;
    return hand_over(caller, &active, true);
suspend:
    frame->cur_pc = pc + 1;
    frame->cur_sp = sp;
    rt->current_stack_frame = frame->prev_frame;
    return result;
finish:
    if (code->var_ref_count)
        real_close_var_refs(rt, code, frame);
    slots_free(rt, owned, sp);
    rt->current_stack_frame = frame->prev_frame;
    return result;
}

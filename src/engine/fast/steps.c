/* Instructions that hand their operands to a function of the engine. They are here so that a function which has one
 * stays in dispatch.c. */
#include "engine/fast/activation.h"

/* The compiler has dropped their constant parameters. */
int real_JS_DefineObjectName(JSContext *ctx, JSValueConst object, JSAtom name);
JSValue real_JS_IteratorNext(JSContext *ctx, JSValueConst iterator, JSValueConst next, int *is_done);

/* Drops operands, and pushes the result. If that is an exception they stay, for the unwinding to free. */
static StepResult give(Activation *active, int operands, JSValue result)
{
    if (JS_IsException(result))
        return STEP_THREW;
    slots_free(active->ctx->rt, active->sp - operands, active->sp);
    active->sp -= operands;
    slot_put(active->sp++, result);
    return STEP_DONE;
}

static StepResult give_truth(Activation *active, int operands, int truth)
{
    return truth < 0 ? STEP_THREW : give(active, operands, word_of(JS_TAG_BOOL, truth != 0));
}

/* For the engine's functions that work on the stack itself. */
static StepResult move_unless(Activation *active, int status, int change)
{
    if (status < 0)
        return STEP_THREW;
    active->sp += change;
    return STEP_DONE;
}

static StepResult drop_unless(Activation *active, int status, int operands)
{
    if (status >= 0)
        slots_free(active->ctx->rt, active->sp - operands, active->sp);
    return move_unless(active, status, -operands);
}

static JSValue take(JSValue *slot)
{
    JSValue value = slot_get(slot);
    slot_put(slot, JS_UNDEFINED);
    return value;
}

static StepResult push_special(Activation *active, int kind)
{
    JSContext *ctx = active->ctx;
    int argc = active->argc, named = argc < active->code->arg_count ? argc : active->code->arg_count;
    JSObject *home = object_of(active->frame->cur_func)->u.func.home_object;
    switch (kind) {
    case OP_SPECIAL_OBJECT_ARGUMENTS:
        return give(active, 0, real_js_build_arguments(ctx, argc, active->argv));
    case OP_SPECIAL_OBJECT_MAPPED_ARGUMENTS:
        return give(active, 0, real_js_build_mapped_arguments(ctx, argc, active->argv, active->frame, named));
    case OP_SPECIAL_OBJECT_THIS_FUNC:
        return give(active, 0, slot_copy(&active->frame->cur_func));
    case OP_SPECIAL_OBJECT_NEW_TARGET:
        return give(active, 0, slot_copy(&active->new_target));
    case OP_SPECIAL_OBJECT_HOME_OBJECT:
        return give(active, 0, home ? JS_DupValue(ctx, JS_MKPTR(JS_TAG_OBJECT, home)) : JS_UNDEFINED);
    default:
        return STEP_DECLINED;
    }
}

static StepResult construct_base(Activation *active)
{
    JSContext *ctx = active->ctx;
    if (JS_IsUndefined(active->new_target))
        return STEP_DECLINED;
    JSValue base = JS_GetPrototype(ctx, active->frame->cur_func);
    if (JS_IsException(base))
        return STEP_THREW;
    JSValue object = JS_CallConstructor2(ctx, base, active->new_target, active->argc, active->argv);
    JS_FreeValue(ctx, base);
    return give(active, 0, object);
}

static StepResult make_pattern(Activation *active)
{
    JSContext *ctx = active->ctx;
    ctx->regexp_shape->header.ref_count++;
    JSProperty last_index = {.u.value = JS_NewInt32(ctx, 0)};
    JSValue pattern = real_JS_NewObjectFromShape(ctx, ctx->regexp_shape, JS_CLASS_REGEXP, &last_index);
    if (!JS_IsException(pattern)) {
        object_of(pattern)->u.regexp.pattern = JS_VALUE_GET_PTR(take(active->sp - 2));
        object_of(pattern)->u.regexp.bytecode = JS_VALUE_GET_PTR(take(active->sp - 1));
    }
    return give(active, 2, pattern);
}

static StepResult define_method(Activation *active, JSAtom name, int kind)
{
    enum { GETTER = 1, SETTER = 2, ENUMERABLE = 4 };
    JSContext *ctx = active->ctx;
    JSValue home = active->sp[-2], method = active->sp[-1];
    if (kind & (GETTER | SETTER))
        return STEP_DECLINED;
    JSValue text = real_js_get_function_name(ctx, name);
    if (JS_IsException(text) || hook_JS_DefinePropertyValue(ctx, method, JS_ATOM_name, text, JS_PROP_CONFIGURABLE) < 0)
        return STEP_THREW;
    real_js_method_set_home_object(ctx, method, home);
    int flags = JS_PROP_CONFIGURABLE | JS_PROP_WRITABLE | JS_PROP_THROW | (kind & ENUMERABLE ? JS_PROP_ENUMERABLE : 0);
    return move_unless(active, hook_JS_DefinePropertyValue(ctx, home, name, take(active->sp - 1), flags), -1);
}

static StepResult define_private(Activation *active)
{
    JSValue *sp = active->sp;
    unsigned flags;
    if (!JS_IsObject(sp[-3]) || !JS_IsSymbol(sp[-2]) || !object_of(sp[-3])->extensible ||
        property_find(object_of(sp[-3]), atom_of_symbol(active->ctx->rt, sp[-2]), &flags))
        return STEP_DECLINED;
    JSProperty *property =
        hook_add_property(active->ctx, object_of(sp[-3]), atom_of_symbol(active->ctx->rt, sp[-2]), JS_PROP_C_W_E);
    if (property)
        slot_put(&property->u.value, take(sp - 1));
    return drop_unless(active, property ? 0 : -1, 2);
}

static StepResult use_key(Activation *active, int opcode)
{
    JSContext *ctx = active->ctx;
    const JSValue *sp = active->sp;
    JSAtom name = JS_ValueToAtom(ctx, opcode == OP_in ? sp[-2] : sp[-1]);
    if (name == JS_ATOM_NULL)
        return STEP_THREW;
    StepResult result = opcode == OP_in ? give_truth(active, 2, JS_HasProperty(ctx, sp[-1], name))
                        : opcode == OP_delete
                            ? give_truth(active, 2, JS_DeleteProperty(ctx, sp[-2], name, JS_PROP_THROW_STRICT))
                            : give(active, 3, JS_GetPropertyInternal(ctx, sp[-2], name, sp[-3], false));
    JS_FreeAtom(ctx, name);
    return result;
}

/* Gives a loop's closures a variable of their own, by closing a frame that has only that one. */
static StepResult close_variable(Activation *active, int variable)
{
    static JSFunctionBytecode const HAS_ONE = {.var_ref_count = 1};
    JSVarRef **all = active->frame->var_refs;
    JSVarRef **open = all + active->code->vardefs[active->code->arg_count + variable].var_ref_idx;
    active->frame->var_refs = open;
    real_close_var_refs(active->ctx->rt, (JSFunctionBytecode *)&HAS_ONE, active->frame);
    active->frame->var_refs = all;
    *open = NULL;
    return STEP_DONE;
}

static StepResult iterate(Activation *active, JSValue *iterator)
{
    int is_done = true;
    JSValue value = JS_UNDEFINED;
    if (!JS_IsUndefined(*iterator))
        value = real_JS_IteratorNext(active->ctx, slot_get(iterator), slot_get(iterator + 1), &is_done);
    if (is_done || JS_IsException(value))
        JS_FreeValue(active->ctx, take(iterator));
    if (give(active, 0, value) == STEP_THREW)
        return STEP_THREW;
    if (is_done)
        JS_FreeValue(active->ctx, take(active->sp - 1));
    return give_truth(active, 0, is_done);
}

static StepResult close_iterator(Activation *active)
{
    drop_unless(active, 0, 2);
    JSValue iterator = slot_get(active->sp - 1);
    return drop_unless(active, JS_IsUndefined(iterator) ? 0 : real_JS_IteratorClose(active->ctx, iterator, false), 1);
}

static StepResult update_variable(Activation *active, int opcode, JSValue *variable)
{
    JSContext *ctx = active->ctx;
    const JSValue *sp = active->sp;
    if (opcode == OP_add_loc && variable->tag == JS_TAG_STRING && sp[-1].tag == JS_TAG_STRING &&
        real_JS_ConcatStringInPlace(ctx, JS_VALUE_GET_PTR(*variable), sp[-1]))
        return drop_unless(active, 0, 1);
    JSValue operands[] = {slot_copy(variable), opcode == OP_add_loc ? slot_get(--active->sp) : JS_UNDEFINED};
    if (opcode == OP_add_loc ? real_js_add_slow(ctx, operands + 2)
                             : real_js_unary_arith_slow(ctx, operands + 1, opcode == OP_inc_loc ? OP_inc : OP_dec))
        return STEP_THREW;
    slot_replace(ctx->rt, variable, slot_get(operands));
    return STEP_DONE;
}

static StepResult run_operator(Activation *active, int opcode)
{
    JSContext *ctx = active->ctx;
    JSValue *sp = active->sp;
    switch (opcode) {
    case OP_add:
        return move_unless(active, real_js_add_slow(ctx, sp), -1);
    case OP_sub:
    case OP_mul:
    case OP_div:
    case OP_mod:
    case OP_pow:
        return move_unless(active, real_js_binary_arith_slow(ctx, sp, opcode), -1);
    case OP_shl:
    case OP_sar:
    case OP_and:
    case OP_or:
    case OP_xor:
        return move_unless(active, real_js_binary_logic_slow(ctx, sp, opcode), -1);
    case OP_shr:
        return move_unless(active, real_js_shr_slow(ctx, sp), -1);
    case OP_lt:
    case OP_lte:
    case OP_gt:
    case OP_gte:
        return move_unless(active, real_js_relational_slow(ctx, sp, opcode), -1);
    case OP_eq:
    case OP_neq:
        return move_unless(active, real_js_eq_slow(ctx, sp, opcode == OP_neq), -1);
    case OP_neg:
    case OP_plus:
    case OP_inc:
    case OP_dec:
        return move_unless(active, real_js_unary_arith_slow(ctx, sp, opcode), 0);
    case OP_post_inc:
    case OP_post_dec:
        return move_unless(active, real_js_post_inc_slow(ctx, sp, opcode), 1);
    case OP_not:
        return move_unless(active, real_js_not_slow(ctx, sp), 0);
    case OP_instanceof:
        return give_truth(active, 2, JS_IsInstanceOf(ctx, slot_get(sp - 2), slot_get(sp - 1)));
    case OP_in:
        return JS_IsObject(sp[-1]) ? use_key(active, opcode) : STEP_DECLINED;
    case OP_delete:
    case OP_get_super_value:
        return use_key(active, opcode);
    default:
        return STEP_DECLINED;
    }
}

StepResult activation_step(Activation *active, const uint8_t *instruction)
{
    JSContext *ctx = active->ctx;
    JSStackFrame *frame = active->frame;
    JSValue *sp = active->sp;
    const uint8_t *operand = instruction + 1;
    frame->cur_pc = instruction + instruction_info(instruction)->size;
    switch (*instruction) {
    case OP_special_object:
        return push_special(active, *operand);
    case OP_rest: {
        int first = operand_u16(operand) < active->argc ? operand_u16(operand) : active->argc;
        return give(active, 0,
                    real_js_create_array(ctx, active->argc - first, first ? active->argv + first : active->argv));
    }
    case OP_object:
        return give(active, 0, JS_NewObject(ctx));
    case OP_array_from:
        return give(active, operand_u16(operand),
                    real_js_create_array(ctx, operand_u16(operand), sp - operand_u16(operand)));
    case OP_regexp:
        return make_pattern(active);
    case OP_push_empty_string:
        return give(active, 0, JS_AtomToString(ctx, JS_ATOM_empty_string));
    case OP_push_atom_value:
        return give(active, 0, JS_AtomToValue(ctx, operand_u32(operand)));
    case OP_fclosure:
    case OP_fclosure8: {
        JSValue code = slot_copy(&active->code->cpool[*instruction == OP_fclosure ? operand_u32(operand) : *operand]);
        return give(active, 0, real_js_closure(ctx, code, active->captured, frame, false));
    }
    case OP_set_name:
        return move_unless(active, real_JS_DefineObjectName(ctx, slot_get(sp - 1), operand_u32(operand)), 0);
    case OP_close_loc:
        return close_variable(active, operand_u16(operand));

    case OP_call_constructor: {
        int argc = operand_u16(operand);
        JSValue *argv = sp - argc;
        return give(active, argc + 2,
                    real_JS_CallConstructorInternal(ctx, slot_get(argv - 2), slot_get(argv - 1), argc, argv, 0));
    }
    case OP_apply:
        return give(active, 3, real_js_function_apply(ctx, slot_get(sp - 3), 2, sp - 2, operand_u16(operand)));
    case OP_init_ctor:
        return construct_base(active);
    case OP_check_ctor:
        return JS_IsUndefined(active->new_target) ? STEP_DECLINED : STEP_DONE;
    case OP_check_ctor_return:
        return JS_IsObject(sp[-1]) || JS_IsUndefined(sp[-1]) ? give_truth(active, 0, !JS_IsObject(sp[-1]))
                                                             : STEP_DECLINED;
    case OP_get_super:
        return give(active, 1, JS_GetPrototype(ctx, slot_get(sp - 1)));
    case OP_check_brand: {
        int is_branded = real_JS_CheckBrand(ctx, slot_get(sp - 2), slot_get(sp - 1));
        return is_branded ? move_unless(active, is_branded, 0) : STEP_DECLINED;
    }
    case OP_add_brand:
        return drop_unless(active, real_JS_AddBrand(ctx, slot_get(sp - 2), slot_get(sp - 1)), 2);
    case OP_private_in: {
        unsigned flags;
        return JS_IsObject(sp[-2]) && JS_IsSymbol(sp[-1])
                   ? give_truth(active, 2,
                                property_find(object_of(sp[-2]), atom_of_symbol(active->ctx->rt, sp[-1]), &flags) !=
                                    NULL)
                   : STEP_DECLINED;
    }
    case OP_define_private_field:
        return define_private(active);
    case OP_define_method:
        return define_method(active, operand_u32(operand), operand[4]);
    case OP_set_home_object:
        real_js_method_set_home_object(ctx, slot_get(sp - 1), slot_get(sp - 2));
        return STEP_DONE;
    case OP_define_class:
        return move_unless(
            active, real_js_op_define_class(ctx, sp, operand_u32(operand), operand[4], active->captured, frame, false),
            0);

    case OP_get_array_el:
        return give(active, 2, real_JS_GetPropertyValue(ctx, slot_get(sp - 2), slot_copy(sp - 1)));
    case OP_get_array_el2:
        return give(active, 1, real_JS_GetPropertyValue(ctx, slot_get(sp - 2), slot_copy(sp - 1)));
    case OP_get_array_el3:
        return JS_IsObject(sp[-2]) && (sp[-1].tag == JS_TAG_INT || sp[-1].tag == JS_TAG_STRING || JS_IsSymbol(sp[-1]))
                   ? give(active, 0, real_JS_GetPropertyValue(ctx, slot_get(sp - 2), slot_copy(sp - 1)))
                   : STEP_DECLINED;
    case OP_put_array_el:
        return drop_unless(
            active,
            real_JS_SetPropertyValue(ctx, slot_get(sp - 3), slot_copy(sp - 2), take(sp - 1), JS_PROP_THROW_STRICT), 3);
    case OP_define_array_el:
        return move_unless(active,
                           real_JS_DefinePropertyValueValue(ctx, slot_get(sp - 3), slot_copy(sp - 2), take(sp - 1),
                                                            JS_PROP_C_W_E | JS_PROP_THROW),
                           -1);
    case OP_append:
        return drop_unless(active, real_js_append_enumerate(ctx, sp), 1);
    case OP_copy_data_properties:
        return move_unless(active,
                           real_JS_CopyDataProperties(ctx, sp[-1 - (*operand & 3)], sp[-1 - (*operand >> 2 & 7)],
                                                      sp[-1 - (*operand >> 5)], false),
                           0);

    case OP_for_in_start:
        return give(active, 1, real_build_for_in_iterator(ctx, take(sp - 1)));
    case OP_for_in_next:
        return move_unless(active, real_js_for_in_next(ctx, sp), 2);
    case OP_for_of_start:
        if (real_js_for_of_start(ctx, sp, false))
            return STEP_THREW;
        active->sp++;
        return give(active, 0, word_of(JS_TAG_CATCH_OFFSET, 0));
    case OP_for_of_next:
        return iterate(active, sp - 3 - *operand);
    case OP_iterator_close:
        return close_iterator(active);

    case OP_add_loc:
    case OP_inc_loc:
    case OP_dec_loc:
        return update_variable(active, *instruction, &frame->var_buf[*operand]);
    default:
        return run_operator(active, *instruction);
    }
}

#include "engine/repairs/instruction.h"

#include <stdlib.h>

enum { LONGEST_CHAIN = 16 };

const uint8_t *instruction_running(const JSStackFrame *frame)
{
    const JSFunctionBytecode *code = code_of(frame->cur_func);
    const uint8_t *found = NULL, *end = code->byte_code_buf + code->byte_code_len;
    if (frame->cur_pc > end)
        return NULL;
    for (const uint8_t *at = code->byte_code_buf; at < frame->cur_pc; at += instruction_info(at)->size)
        found = at;
    return found;
}

int instruction_operand(const uint8_t *instruction)
{
    uint16_t half;
    int32_t word;
    switch (instruction_info(instruction)->fmt) {
    case OP_FMT_none_int:
        return *instruction - OP_push_0;
    case OP_FMT_none_loc:
    case OP_FMT_none_arg:
    case OP_FMT_none_var_ref:
        return (*instruction - OP_get_loc0) % 4;
    case OP_FMT_npopx:
        return *instruction - OP_call0;
    case OP_FMT_loc8:
        return instruction[1];
    case OP_FMT_i8:
    case OP_FMT_label8:
        return (int8_t)instruction[1];
    case OP_FMT_i16:
    case OP_FMT_label16:
        memcpy(&half, instruction + 1, sizeof half);
        return (int16_t)half;
    case OP_FMT_npop:
    case OP_FMT_npop_u16:
    case OP_FMT_loc:
    case OP_FMT_arg:
    case OP_FMT_var_ref:
        memcpy(&half, instruction + 1, sizeof half);
        return half;
    default:
        memcpy(&word, instruction + 1, sizeof word);
        return word;
    }
}

static int pops_of(const uint8_t *instruction)
{
    int format = instruction_info(instruction)->fmt;
    bool has_count = format == OP_FMT_npop || format == OP_FMT_npop_u16 || format == OP_FMT_npopx;
    return instruction_info(instruction)->n_pop + (has_count ? instruction_operand(instruction) : 0);
}

/* Whether the depth after it tells nothing of the next instruction. The code behind `nip_catch` stays unknown. */
static bool ends_path(int opcode)
{
    static const uint8_t ENDS[] = {
        OP_tail_call, OP_tail_call_method, OP_return, OP_return_undef, OP_return_async, OP_throw, OP_throw_error,
        OP_ret,       OP_nip_catch,        OP_goto,   OP_goto8,        OP_goto16};
    return memchr(ENDS, opcode, sizeof ENDS) != NULL;
}

/* How the code comes to an instruction. */
typedef struct Step {
    const uint8_t *previous;
    int depth; /* Of the operand stack. */
    bool is_reached;
} Step;

static bool follow_paths(const JSFunctionBytecode *code, Step *steps)
{
    typedef struct Path {
        int at;
        Step step;
    } Path;
    Bytes open = {0};
    bytes_append(&open, &(Path){0, {.is_reached = true}}, sizeof(Path));
    while (open.length) {
        open.length -= sizeof(Path);
        Path path = BYTES_ITEMS(&open, Path)[BYTES_COUNT(&open, Path)];
        /* A pattern is compiled ahead of its value, which then jumps back to it. */
        int opcode = code->byte_code_buf[path.at];
        if (steps[path.at].is_reached && (opcode == OP_to_object || opcode == OP_for_of_start))
            steps[path.at].previous = path.step.previous;
        while (path.at < code->byte_code_len && !steps[path.at].is_reached) {
            const uint8_t *instruction = code->byte_code_buf + path.at;
            const JSOpCode *info = instruction_info(instruction);
            steps[path.at] = path.step;
            path.step.previous = instruction;
            path.step.depth += info->n_push - pops_of(instruction);
            if (info->fmt == OP_FMT_label || info->fmt == OP_FMT_label8 || info->fmt == OP_FMT_label16) {
                Path jump = {path.at + 1 + instruction_operand(instruction), path.step};
                jump.step.depth += *instruction == OP_gosub;
                bytes_append(&open, &jump, sizeof jump);
            }
            if (ends_path(*instruction))
                break;
            path.at += info->size;
        }
    }
    bool is_whole = !open.failed;
    bytes_free(&open);
    return is_whole;
}

static const Step *step_at(const Operation *operation, const uint8_t *instruction)
{
    return &operation->steps[instruction - operation->code->byte_code_buf];
}

bool operation_init(Operation *operation, JSContext *ctx, const JSStackFrame *frame)
{
    const JSFunctionBytecode *code = code_of(frame->cur_func);
    *operation = (Operation){ctx, code, instruction_running(frame), frame};
    if (!operation->start || !(operation->steps = calloc((size_t)code->byte_code_len, sizeof(Step))) ||
        !follow_paths(code, operation->steps))
        return false;
    operation->depth = step_at(operation, operation->start)->depth;
    return step_at(operation, operation->start)->is_reached;
}

void operation_free(Operation *operation)
{
    free(operation->steps);
}

static int base_of(const Operation *operation, const uint8_t *instruction)
{
    return step_at(operation, instruction)->depth - pops_of(instruction);
}

/* The last instruction ahead of `user` that put a value of its own in the slot, or NULL. */
static const uint8_t *maker_of(const Operation *operation, const uint8_t *user, int slot)
{
    const uint8_t *at = user;
    for (int left = operation->code->byte_code_len; left > 0 && (at = step_at(operation, at)->previous); left--) {
        int base = base_of(operation, at);
        bool keeps_first = *at == OP_get_field2 || *at == OP_get_array_el2 || *at == OP_dup;
        if (slot < base + keeps_first || slot >= base + instruction_info(at)->n_push)
            continue;
        if (*at == OP_dup)
            slot--;
        else if (*at == OP_perm3 || *at == OP_swap)
            slot = slot == base ? base + 1 : slot == base + 1 ? base : slot;
        else
            return at;
    }
    return NULL;
}

/* The name of the variable that an instruction reads or sets, if it does. */
static JSAtom variable_of(const JSFunctionBytecode *code, const uint8_t *instruction)
{
    switch (instruction_info(instruction)->fmt) {
    case OP_FMT_none_loc:
    case OP_FMT_loc8:
    case OP_FMT_loc:
        return code->vardefs ? code->vardefs[code->arg_count + instruction_operand(instruction)].var_name
                             : JS_ATOM_NULL;
    case OP_FMT_none_arg:
    case OP_FMT_arg:
        return code->vardefs ? code->vardefs[instruction_operand(instruction)].var_name : JS_ATOM_NULL;
    case OP_FMT_none_var_ref:
    case OP_FMT_var_ref:
        return code->closure_var[instruction_operand(instruction)].var_name;
    default:
        return JS_ATOM_NULL;
    }
}

static void print_atom(JSContext *ctx, const char *format, JSAtom atom, Bytes *text)
{
    const char *name = JS_AtomToCString(ctx, atom);
    bytes_format(text, format, name ? name : "");
    JS_FreeCString(ctx, name);
}

static bool is_optional(const Operation *operation, const uint8_t *access)
{
    const uint8_t *jump = step_at(operation, access)->previous,
                  *test = jump ? step_at(operation, jump)->previous : NULL;
    return test && *test == OP_is_undefined_or_null;
}

static void print(const Operation *operation, const uint8_t *user, int slot, int links, Bytes *text)
{
    JSContext *ctx = operation->ctx;
    const uint8_t *maker = links < LONGEST_CHAIN ? maker_of(operation, user, slot) : NULL;
    JSAtom variable = maker ? variable_of(operation->code, maker) : JS_ATOM_NULL;
    if (variable) {
        print_atom(ctx, "%s", variable, text);
        return;
    }
    int base = maker ? base_of(operation, maker) : 0;
    switch (maker ? *maker : OP_invalid) {
    case OP_get_field:
    case OP_get_field2:
    case OP_get_length:
        print(operation, maker, base, links + 1, text);
        print_atom(ctx, is_optional(operation, maker) ? "?.%s" : ".%s",
                   *maker == OP_get_length ? JS_ATOM_length : (JSAtom)instruction_operand(maker), text);
        break;
    case OP_get_private_field:
    case OP_get_array_el:
    case OP_get_array_el2:
        print(operation, maker, base, links + 1, text);
        const uint8_t *key = maker_of(operation, maker, base + 1);
        if (key && *key == OP_push_atom_value) {
            print_atom(ctx, ".%s", (JSAtom)instruction_operand(key), text);
            break;
        }
        bytes_append_text(text, "[");
        print(operation, maker, base + 1, links + 1, text);
        bytes_append_text(text, "]");
        break;
    case OP_call:
    case OP_call0:
    case OP_call1:
    case OP_call2:
    case OP_call3:
    case OP_call_method:
        print(operation, maker, base + (*maker == OP_call_method), links + 1, text);
        bytes_append_text(text, "(...)");
        break;
    case OP_push_atom_value:
        print_atom(ctx, "\"%s\"", (JSAtom)instruction_operand(maker), text);
        break;
    case OP_undefined:
    case OP_null:
        bytes_append_text(text, *maker == OP_null ? "null" : "undefined");
        break;
    default:
        if (maker && (*maker == OP_push_i32 || (*maker >= OP_push_minus1 && *maker <= OP_push_i16)))
            bytes_format(text, "%d", instruction_operand(maker));
        else
            bytes_append_text(text, "(intermediate value)");
    }
}

void operation_print(const Operation *operation, int operand, Bytes *text)
{
    int slot = operation->depth - operand, opcode = *operation->start;
    const uint8_t *maker = maker_of(operation, operation->start, slot);
    /* Compilers call an import as `(0, module.name)()`. */
    bool is_unbound = maker && *maker == OP_get_field &&
                      (opcode == OP_call || opcode == OP_tail_call || (opcode >= OP_call0 && opcode <= OP_call3));
    bytes_append_text(text, is_unbound ? "(0 , " : "");
    print(operation, operation->start, slot, 0, text);
    bytes_append_text(text, is_unbound ? ")" : "");
}

JSValue operation_value(const Operation *operation, int operand)
{
    const JSStackFrame *frame = operation->frame;
    int slot = operation->depth - operand;
    JSValue value = slot < 0 ? JS_UNINITIALIZED : frame->var_buf[operation->code->var_count + slot];
    if (!JS_VALUE_HAS_REF_COUNT(value))
        return value;
    const uint8_t *maker = maker_of(operation, operation->start, slot);
    int index = maker && (*maker == OP_push_atom_value || variable_of(operation->code, maker))
                    ? instruction_operand(maker)
                    : -1;
    switch (index < 0 ? OP_FMT_none : instruction_info(maker)->fmt) {
    case OP_FMT_none:
        return JS_UNINITIALIZED;
    case OP_FMT_atom:
        return JS_MKPTR(JS_TAG_STRING, operation->ctx->rt->atom_array[index]);
    case OP_FMT_none_arg:
    case OP_FMT_arg:
        return frame->arg_buf[index];
    case OP_FMT_none_var_ref:
    case OP_FMT_var_ref:
        return *object_of(frame->cur_func)->u.func.var_refs[index]->pvalue;
    default:
        return frame->var_buf[index];
    }
}

JSAtom operation_next_field(const Operation *operation)
{
    const uint8_t *at = operation->start, *end = operation->code->byte_code_buf + operation->code->byte_code_len;
    for (int left = 4; left > 0 && at < end; left--, at += instruction_info(at)->size) {
        if (*at == OP_get_field || *at == OP_get_field2)
            return (JSAtom)instruction_operand(at);
    }
    return JS_ATOM_NULL;
}

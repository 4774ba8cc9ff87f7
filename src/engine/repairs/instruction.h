/* Reads bytecode, to tell what a failing instruction was working on. */
#pragma once

#include "engine/insides.h"

/* The start of the instruction that a frame of script is in, or NULL if it has not begun. */
const uint8_t *instruction_running(const JSStackFrame *frame);

/* Its first operand, be that an index, an atom, a count or a distance, written out or part of the opcode. */
int instruction_operand(const uint8_t *instruction);

/* An instruction with the operand stack that it found. */
typedef struct Operation {
    JSContext *ctx;
    const JSFunctionBytecode *code;
    const uint8_t *start;
    const JSStackFrame *frame;
    int depth;
    struct Step *steps; /* By offset in the function's code. */
} Operation;

/* False if it cannot be told. Call operation_free in any case. */
bool operation_init(Operation *operation, JSContext *ctx, const JSStackFrame *frame);
void operation_free(Operation *operation);

/* Operands count from the top of the stack, which is 1. */

/* Appends the expression that gave an operand, as V8 prints it: `shapes[0].draw`. */
void operation_print(const Operation *operation, int operand, Bytes *text);

/* Borrowed. The instruction may have let go of it by now, so what no variable holds is JS_UNINITIALIZED. */
JSValue operation_value(const Operation *operation, int operand);

/* The key that the code goes on to read, within a few instructions, or JS_ATOM_NULL. */
JSAtom operation_next_field(const Operation *operation);

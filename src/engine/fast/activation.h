/* A running function, as dispatch.c and steps.c share it. */
#pragma once

#include "engine/fast/properties.h"

typedef struct Activation {
    JSContext *ctx;
    JSFunctionBytecode *code;
    JSStackFrame *frame;
    JSVarRef **captured;
    JSValue self, new_target, *argv;
    int argc;
    JSValue *sp; /* Only around activation_step. */
} Activation;

typedef enum StepResult {
    STEP_DONE,
    STEP_THREW,
    STEP_DECLINED, /* Nothing has happened yet, and the engine must take over. */
} StepResult;

/* Runs an instruction whose work is a function of the engine. It leaves the frame's `cur_pc` behind the instruction. */
StepResult activation_step(Activation *active, const uint8_t *instruction);

ALWAYS_INLINE uint16_t operand_u16(const uint8_t *at)
{
    uint16_t operand;
    memcpy(&operand, at, sizeof operand);
    return operand;
}

ALWAYS_INLINE uint32_t operand_u32(const uint8_t *at)
{
    uint32_t operand;
    memcpy(&operand, at, sizeof operand);
    return operand;
}

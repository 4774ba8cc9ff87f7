/* Reads compiled scripts, now or ahead of time. */
#pragma once

#include "engine/engine.h"

/* As JS_ReadObject. The bytes stay where they are, unchanged, for as long as the engine lives. */
JSValue bytecode_read(JSContext *ctx, const uint8_t *bytes, size_t length);

/* Spares the next bytecode_read of them in the program's own realm its work. No script runs, and none can tell. */
void bytecode_read_ahead(Engine *engine, const uint8_t *bytes, size_t length);

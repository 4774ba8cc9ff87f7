/* What the runtime installs before any script runs, and checks that the scheduling functions share. */
#pragma once

#include "loop/loop.h"

bool shared_memory_install(JSContext *ctx);

/* Makes Date and Math.random ask the world. The engine's own ask the system, as the real world would. */
bool virtual_time_install(JSContext *ctx);

/* In a simulation: what npm/index.js calls. */
bool chance_install(JSContext *ctx);

/* In a search or a replay: see EngineSetup. */
JSValue mocks_screen_global(JSContext *ctx, JSAtom name, JSValueConst value, bool is_getter);

/* Always throws. */
bool natives_refuse_callback(Loop *loop, JSValueConst value);

/* Throws the host's TypeError unless the value is a function. */
static inline bool natives_check_callback(Loop *loop, JSValueConst value)
{
    return js_likely(JS_IsFunction(loop->ctx, value)) || natives_refuse_callback(loop, value);
}

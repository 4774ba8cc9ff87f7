/* The one path from text to code: for scripts, modules, `eval` and `Function`, in every realm. */
#pragma once

#include "engine/engine.h"

/* Compiles a script or a module, whose imports it leaves open. */
JSValue compile_text(JSContext *ctx, JSValueConst source, JSValueConst name, bool is_module);

/* Takes over a compiled script or module, and runs it. */
JSValue compile_run(JSContext *ctx, JSValue code);

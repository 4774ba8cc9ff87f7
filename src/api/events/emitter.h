#pragma once

#include "engine/values.h"

/* Calls the object's `emit`, by a shorter way if that is EventEmitter's own. `type` is `argv[0]`. */
JSValue emitter_invoke(JSContext *ctx, JSValueConst self, JSAtom type, int argc, JSValueConst *argv);

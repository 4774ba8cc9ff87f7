/* The engine counts references, so a WeakRef would lose its target at once. V8's keeps it until a collection. */
#pragma once

#include "engine/engine.h"

/* Ahead of a collection: lets go of the targets that have not been used since the last checkpoint ended. */
void weak_release_targets(Engine *engine);

/* A WeakRef that never keeps its target, and that target or undefined. */
JSValue weak_new(JSContext *ctx, JSValueConst target);
JSValue weak_get(JSContext *ctx, JSValueConst reference);

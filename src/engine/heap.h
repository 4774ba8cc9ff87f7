#pragma once

#include "engine/engine.h"

/* Reference counts free nearly everything, so the cycle collector can wait for this much. */
#define FIRST_COLLECTION ((size_t)4 << 20)

/* Their opaque is the Engine. */
extern const JSMallocFunctions heap_functions;

/* Lets go of the shapes that fast/objects.c keeps, and so of their prototypes. */
void heap_forget_shapes(Engine *engine);

/* Gives back the blocks that wait to be used again. For after JS_FreeRuntime. */
void heap_free_spares(Engine *engine);

/* For a process that is rondo's own, before its first engine. */
void heap_prepare_process(void);

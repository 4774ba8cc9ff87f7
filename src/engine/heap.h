#pragma once

#include "engine/engine.h"

/* Reference counts free nearly everything, so the cycle collector can wait for this much. */
#define FIRST_COLLECTION ((size_t)4 << 20)

/* Their opaque is the Engine. */
extern const JSMallocFunctions heap_functions;

/* For a process that is rondo's own, before its first engine. */
void heap_prepare_process(void);

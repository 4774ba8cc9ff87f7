/* The call stack, as the probes that lib/trace/instrument.ts adds to the program report it. */
#pragma once

#include "trace/recorder.h"

/* Defines the probes, unless the trace is by task. */
bool frames_init(Recorder *recorder);

/* The runtime is about to report something that it does for the program, which counts as a step. */
void frames_refresh(Recorder *recorder);

/* A task, a tick or a microtask is over, so no frame is on the stack. */
void frames_end_operation(Recorder *recorder);

/* A stack that runs in turns with others on one real thread. Unlike threads, fibers survive a fork. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <ucontext.h>

/* Zeroed, it stands for the real thread's own stack. */
typedef struct Fiber {
    ucontext_t context;
    void *stack;
    size_t size;
    void (*main)(struct Fiber *fiber);
    struct Fiber *previous; /* The one that last switched to it. */
} Fiber;

/* `main` never returns: it ends by switching away. A fiber that has ended keeps its stack for this. False if there is
 * no room for the stack. */
bool fiber_init(Fiber *fiber, size_t stack_size, void (*main)(Fiber *fiber));
void fiber_switch(Fiber *from, Fiber *to);
void fiber_free(Fiber *fiber);

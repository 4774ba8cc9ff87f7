#include "world/simulated/fiber.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define announce_leaving(saved, to) __sanitizer_start_switch_fiber(saved, (to)->stack, (to)->size)
#define announce_arrival(saved, from)                                                                                  \
    __sanitizer_finish_switch_fiber(saved, (const void **)&(from)->stack, &(from)->size)
#define announce_freeing(fiber) __asan_unpoison_memory_region((fiber)->stack, (fiber)->size)
#else
#define announce_leaving(saved, to) (void)(saved)
#define announce_arrival(saved, from) (void)(saved)
#define announce_freeing(fiber)
#endif

/* makecontext passes only ints. */
static void enter(unsigned high, unsigned low)
{
    Fiber *fiber = (Fiber *)(uintptr_t)((uint64_t)high << 32 | low);
    announce_arrival(NULL, fiber->previous);
    fiber->main(fiber);
}

bool fiber_init(Fiber *fiber, size_t stack_size, void (*main)(Fiber *fiber))
{
    if (fiber->stack) {
        announce_freeing(fiber);
    } else {
        void *stack = mmap(NULL, stack_size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
        if (stack == MAP_FAILED)
            return false;
        mprotect(stack, (size_t)sysconf(_SC_PAGESIZE), PROT_NONE);
        fiber->stack = stack;
        fiber->size = stack_size;
    }
    fiber->main = main;
    getcontext(&fiber->context);
    fiber->context.uc_stack = (stack_t){.ss_sp = fiber->stack, .ss_size = fiber->size};
    uint64_t address = (uintptr_t)fiber;
    makecontext(&fiber->context, (void (*)(void))enter, 2, (unsigned)(address >> 32), (unsigned)address);
    return true;
}

/* Not swapcontext, of which AddressSanitizer prints a warning. */
void fiber_switch(Fiber *from, Fiber *to)
{
    volatile bool is_back = false;
    void *saved = NULL;
    getcontext(&from->context);
    if (is_back) {
        announce_arrival(saved, from->previous);
        return;
    }
    is_back = true;
    to->previous = from;
    announce_leaving(&saved, to);
    setcontext(&to->context);
}

void fiber_free(Fiber *fiber)
{
    if (!fiber->main)
        return;
    announce_freeing(fiber);
    munmap(fiber->stack, fiber->size);
}

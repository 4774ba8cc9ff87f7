#include "base/pages.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

/* A sanitizer's allocator does not grow upwards. */
#if defined(MADV_POPULATE_WRITE) && !defined(RONDO_SYSTEM_MALLOC)
enum { STEP = 4 << 20, LEAST_HEAP = 6 * STEP, STACK_SIZE = 256 << 10 };

/* It changes no contents, so it does no harm where the guess is wrong. */
static void *populate(void *start)
{
    madvise(start, STEP, MADV_POPULATE_WRITE);
    return NULL;
}

void pages_prepare(PagesAhead *pages, uintptr_t top, size_t heap_size)
{
    if (heap_size < LEAST_HEAP || heap_size < pages->heap_size + STEP / 4 || top + STEP < pages->ready_until)
        return;
    uintptr_t start = top < pages->ready_until ? pages->ready_until : top / STEP * STEP + STEP;
    *pages = (PagesAhead){start + STEP, heap_size};

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_t thread;
    pthread_create(&thread, &attributes, populate, (void *)start);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
}
#else
void pages_prepare(PagesAhead *pages, uintptr_t top, size_t heap_size)
{
}
#endif

#include "explore/jobs/rewind.h"

/* A sanitizer's shadow memory is too large to follow. */
#if defined(__linux__) && !defined(RONDO_SYSTEM_MALLOC)
#include <assert.h>
#include <fcntl.h>
#include <malloc.h>
#include <mimalloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum { MOST_REGIONS = 1024, MOST_PAGES = 1 << 16, ENTRIES_PER_READ = 4096, MALLOC_RESERVE = 8 << 20 };

/* https://docs.kernel.org/admin-guide/mm/pagemap.html */
#define PAGE_PRESENT ((uint64_t)1 << 63)
#define PAGE_SWAPPED ((uint64_t)1 << 62)
#define PAGE_EXCLUSIVE ((uint64_t)1 << 56)

typedef struct Region {
    char *start, *end;
    bool is_own; /* Private and writable. */
    bool has_file, is_stack;
} Region;

typedef struct Layout {
    Region regions[MOST_REGIONS];
    size_t count;
} Layout;

/* A page that has changed. Its original is NULL if that was all zeros. */
typedef struct Change {
    char *page;
    const char *original;
} Change;

/* It lives in a shared mapping, which is what keeps it from being rewound itself. */
typedef struct Mark {
    ucontext_t marked, rewinder, failed;
    size_t page_size;
    int pagemap, statm;
    long faults, mapped_pages, program_break;
    Layout layout, now;
    size_t saved_count, change_count;
    char *saved[MOST_PAGES]; /* By address. The copy of each is at the same index in `copies`. */
    char *copies;
    Change changes[MOST_PAGES];
    uint64_t entries[ENTRIES_PER_READ];
    char text[MOST_REGIONS * 256];
    _Alignas(16) char stack[64 << 10];
} Mark;

/* A process has one address space, and so one mark. */
static Mark *mark;

/* Only a rewind clears it, which shows that changes are seen. */
static volatile bool has_run;

void rewind_prepare(void)
{
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    mi_option_set(mi_option_purge_delay, -1);
    mi_option_set(mi_option_arena_reserve, 32 << 10);
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    void *volatile reserve = malloc(MALLOC_RESERVE);
    free(reserve);
}

static long count_faults(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt + usage.ru_majflt;
}

static long count_mapped_pages(void)
{
    char text[32] = "";
    return pread(mark->statm, text, sizeof text - 1, 0) > 0 ? strtol(text, NULL, 10) : -1;
}

static bool read_layout(Layout *layout)
{
    int file = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    size_t length = 0;
    for (ssize_t got; (got = read(file, mark->text + length, sizeof mark->text - 1 - length)) > 0;)
        length += (size_t)got;
    close(file);
    mark->text[length] = '\0';

    /* A line is "start-end perms offset device inode name". */
    layout->count = 0;
    char *line = mark->text;
    for (char *end, *at; layout->count < MOST_REGIONS && (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        Region *region = &layout->regions[layout->count++];
        region->start = (char *)strtoul(line, &at, 16);
        region->end = (char *)strtoul(at + 1, &at, 16);
        region->is_own = at[2] == 'w' && at[4] == 'p';
        region->has_file = strchr(at, '/') != NULL;
        region->is_stack = strstr(at, "[stack]") != NULL;
    }
    return length > 0 && length < sizeof mark->text - 1 && !*line;
}

/* Calls `visit` for each page of the marked layout that is the process's own, by address. */
static bool visit_pages(bool (*visit)(char *page, uint64_t entry, const Region *region, size_t *cursor))
{
    size_t cursor = 0;
    for (const Region *region = mark->layout.regions; region < mark->layout.regions + mark->layout.count; region++) {
        for (char *page = region->start; region->is_own && page < region->end;) {
            size_t left = (size_t)(region->end - page) / mark->page_size;
            size_t size = (left < ENTRIES_PER_READ ? left : ENTRIES_PER_READ) * sizeof(uint64_t);
            if (pread(mark->pagemap, mark->entries, size,
                      (off_t)((uintptr_t)page / mark->page_size * sizeof(uint64_t))) != (ssize_t)size)
                return false;
            for (size_t i = 0; i < size / sizeof(uint64_t); i++, page += mark->page_size) {
                bool has_contents = region->has_file || mark->entries[i] & (PAGE_PRESENT | PAGE_SWAPPED);
                if (has_contents && !visit(page, mark->entries[i], region, &cursor))
                    return false;
            }
        }
    }
    return true;
}

static bool save_page(char *page, uint64_t entry, const Region *region, size_t *cursor)
{
    if (mark->saved_count == MOST_PAGES)
        return false;
    /* note_change walks the copies and the pages side by side. */
    assert(mark->saved_count == 0 || mark->saved[mark->saved_count - 1] < page);
    memcpy(mark->copies + mark->saved_count * mark->page_size, page, mark->page_size);
    mark->saved[mark->saved_count++] = page;
    return true;
}

static bool note_change(char *page, uint64_t entry, const Region *region, size_t *cursor)
{
    if (!(entry & (PAGE_EXCLUSIVE | PAGE_SWAPPED)))
        return true;
    if (mark->change_count == MOST_PAGES)
        return false;
    while (*cursor < mark->saved_count && mark->saved[*cursor] < page)
        ++*cursor;
    bool was_saved = *cursor < mark->saved_count && mark->saved[*cursor] == page;
    mark->changes[mark->change_count++] = (Change){page, was_saved ? mark->copies + *cursor * mark->page_size : NULL};
    return true;
}

/* Unmaps what the run has mapped. False if some of the marked layout has gone or changed. */
static bool restore_layout(void)
{
    syscall(SYS_brk, mark->program_break);
    if (!read_layout(&mark->now))
        return false;
    const Region *old = mark->layout.regions, *last = old + mark->layout.count;
    size_t missing = 0;
    for (const Region *region = old; region < last; region++)
        missing += (size_t)(region->end - region->start);
    for (const Region *region = mark->now.regions; region < mark->now.regions + mark->now.count; region++) {
        for (char *at = region->start, *end; at < region->end; at = end) {
            while (old < last && old->end <= at)
                old++;
            bool is_old = old < last && old->start <= at;
            end = old == last ? region->end : is_old ? old->end : old->start;
            end = end < region->end ? end : region->end;
            if (is_old && old->is_own == region->is_own)
                missing -= (size_t)(end - at);
            else if (!is_old && !region->is_stack)
                munmap(at, (size_t)(end - at));
        }
    }
    return missing == 0;
}

/* Both run on the mark's own stack. */
static void save(void)
{
    mark->program_break = syscall(SYS_brk, 0);
    if (!read_layout(&mark->layout) || !visit_pages(save_page))
        mark->layout.count = 0;
    mark->mapped_pages = count_mapped_pages();
}

static void restore(void)
{
    bool has_strayed = count_mapped_pages() != mark->mapped_pages;
    if (has_strayed && !restore_layout())
        setcontext(&mark->failed);
    if (count_faults() != mark->faults) {
        mark->change_count = 0;
        if (!visit_pages(note_change))
            setcontext(&mark->failed);
    }
    for (const Change *change = mark->changes; change < mark->changes + mark->change_count; change++) {
        if (change->original)
            memcpy(change->page, change->original, mark->page_size);
        else
            memset(change->page, 0, mark->page_size);
    }
    /* On any other stack this function would have overwritten its own frame. */
    assert((char *)&has_strayed > mark->stack && (char *)&has_strayed < mark->stack + sizeof mark->stack);
    if (has_strayed)
        mark->mapped_pages = count_mapped_pages();
    mark->faults = count_faults();
    assert(!has_run);
}

/* When `function` returns, the process goes on from the mark. */
static void run_apart(void (*function)(void), ucontext_t *from)
{
    mark->rewinder.uc_stack = (stack_t){.ss_sp = mark->stack, .ss_size = sizeof mark->stack};
    mark->rewinder.uc_link = &mark->marked;
    makecontext(&mark->rewinder, function, 0);
    swapcontext(from, &mark->rewinder);
}

static void *map_shared(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

/* Some sandboxes offer these files but count nothing. Setting `mark` has written a page, which must show. */
static bool system_tells_of_changes(long faults_before)
{
    uint64_t entry = 0;
    return pread(mark->pagemap, &entry, sizeof entry, (off_t)((uintptr_t)&mark / mark->page_size * sizeof entry)) > 0 &&
           entry & PAGE_EXCLUSIVE && count_faults() > faults_before && count_mapped_pages() > 0;
}

void rewind_mark(void)
{
    assert(!mark);
    long faults = count_faults();
    if (!(mark = map_shared(sizeof(Mark))))
        return;
    mark->page_size = (size_t)sysconf(_SC_PAGESIZE);
    mark->copies = map_shared(MOST_PAGES * mark->page_size);
    mark->pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    mark->statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (mark->copies && system_tells_of_changes(faults) && getcontext(&mark->rewinder) == 0)
        run_apart(save, &mark->marked);
}

void rewind_to_mark(void)
{
    has_run = true;
    if (mark && mark->layout.count)
        run_apart(restore, &mark->failed);
}
#else
void rewind_prepare(void)
{
}

void rewind_mark(void)
{
}

void rewind_to_mark(void)
{
}
#endif

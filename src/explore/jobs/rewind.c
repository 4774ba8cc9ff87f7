#include "explore/jobs/rewind.h"

/* A sanitizer's shadow memory is too large to follow. */
#if defined(__linux__) && !defined(RONDO_SYSTEM_MALLOC)
#include <assert.h>
#include <malloc.h>
#include <mimalloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "explore/jobs/layout.h"

enum { MOST_PAGES = 1 << 16, MOST_ADDED = 64, MALLOC_RESERVE = 8 << 20, ROOM_FOR_POINTS = 128 << 20 };

/* A page that has changed. Its original is NULL if that was all zeros. */
typedef struct Change {
    char *page;
    const char *original;
} Change;

/* A page as a point has it. Copies are numbered from 1, and form lists: one for each point, and one of the unused. */
typedef struct Copy {
    char *page;
    uint32_t next;
} Copy;

typedef struct Point {
    ucontext_t context;
    bool is_saved;
    uint32_t first_copy;
    size_t added_count;
    Region added[MOST_ADDED]; /* What has been mapped since the mark, such as a thread's stack. */
} Point;

/* It lives in a shared mapping, which is what keeps it from being rewound itself. */
typedef struct Mark {
    ucontext_t rewinder, failed;
    Survey survey;
    long faults, mapped_pages, program_break;
    Layout layout, now, added;
    size_t saved_count, change_count;
    char *saved[MOST_PAGES]; /* By address. The original of each is at the same index in `originals`. */
    char *originals, *contents;
    Change changes[MOST_PAGES];
    Point points[MOST_POINTS], *point; /* The latter is being saved or restored. */
    Saving saving;
    Copy copies[MOST_PAGES];
    uint32_t copy_count, first_unused, *last_link;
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

static bool save_original(char *page, bool is_changed, size_t *cursor)
{
    if (mark->saved_count == MOST_PAGES)
        return false;
    /* note_change walks the originals and the pages side by side. */
    assert(mark->saved_count == 0 || mark->saved[mark->saved_count - 1] < page);
    memcpy(mark->originals + mark->saved_count * mark->survey.page_size, page, mark->survey.page_size);
    mark->saved[mark->saved_count++] = page;
    return true;
}

static bool note_change(char *page, bool is_changed, size_t *cursor)
{
    if (!is_changed)
        return true;
    if (mark->change_count == MOST_PAGES)
        return false;
    while (*cursor < mark->saved_count && mark->saved[*cursor] < page)
        ++*cursor;
    bool was_saved = *cursor < mark->saved_count && mark->saved[*cursor] == page;
    mark->changes[mark->change_count++] =
        (Change){page, was_saved ? mark->originals + *cursor * mark->survey.page_size : NULL};
    return true;
}

/* No page changes for the first time without a fault. */
static bool find_changes(void)
{
    if (survey_faults() == mark->faults)
        return true;
    mark->change_count = 0;
    return survey_pages(&mark->survey, mark->layout.regions, mark->layout.count, note_change);
}

static bool has_strayed(void)
{
    return survey_mapped_pages(&mark->survey) != mark->mapped_pages;
}

static bool find_added(void)
{
    return survey_layout(&mark->survey, &mark->now) && layout_find_added(&mark->layout, &mark->now, &mark->added);
}

static char *contents_of(uint32_t copy)
{
    return mark->contents + (copy - 1) * mark->survey.page_size;
}

static bool copy_page(char *page, bool is_changed, size_t *cursor)
{
    uint32_t copy = mark->first_unused;
    if (copy)
        mark->first_unused = mark->copies[copy].next;
    else if (mark->copy_count < ROOM_FOR_POINTS / mark->survey.page_size)
        copy = ++mark->copy_count;
    else
        return false;
    mark->copies[copy] = (Copy){page};
    memcpy(contents_of(copy), page, mark->survey.page_size);
    *mark->last_link = copy;
    mark->last_link = &mark->copies[copy].next;
    return true;
}

static bool keep_added(Point *point)
{
    if (syscall(SYS_brk, 0) != mark->program_break || !find_added() || mark->added.count > MOST_ADDED)
        return false;
    for (; point->added_count < mark->added.count; point->added_count++) {
        point->added[point->added_count] = mark->added.regions[point->added_count];
        if (!point->added[point->added_count].is_plain)
            return false;
    }
    return true;
}

static bool differs(const Change *change)
{
    size_t size = mark->survey.page_size;
    return change->original ? memcmp(change->page, change->original, size) != 0
                            : change->page[0] || memcmp(change->page, change->page + 1, size - 1) != 0;
}

static bool copy_changes(Point *point)
{
    mark->last_link = &point->first_copy;
    for (const Change *change = mark->changes; change < mark->changes + mark->change_count; change++) {
        if (differs(change) && !copy_page(change->page, true, NULL))
            return false;
    }
    return survey_pages(&mark->survey, point->added, point->added_count, copy_page);
}

/* Unmaps what the run has mapped. */
static bool restore_layout(void)
{
    syscall(SYS_brk, mark->program_break);
    if (!find_added())
        return false;
    for (const Region *region = mark->added.regions; region < mark->added.regions + mark->added.count; region++)
        munmap(region->start, (size_t)(region->end - region->start));
    mark->mapped_pages = survey_mapped_pages(&mark->survey);
    return true;
}

static bool map_added(const Point *point)
{
    for (const Region *region = point->added; region < point->added + point->added_count; region++) {
        if (mmap(region->start, (size_t)(region->end - region->start), region->protection,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0) != region->start)
            return false;
    }
    return true;
}

/* These three run on the mark's own stack. On any other they would copy or overwrite their own frames. */
static void save_mark(void)
{
    mark->program_break = syscall(SYS_brk, 0);
    mark->point->is_saved = survey_layout(&mark->survey, &mark->layout) &&
                            survey_pages(&mark->survey, mark->layout.regions, mark->layout.count, save_original);
    mark->mapped_pages = survey_mapped_pages(&mark->survey);
}

static void save_point(void)
{
    Point *point = mark->point;
    mark->saving = SAVING_REFUSED;
    if ((has_strayed() && !keep_added(point)) || !find_changes())
        return;
    point->is_saved = copy_changes(point);
    mark->saving = point->is_saved ? SAVING_DONE : SAVING_FULL;
    mark->faults = survey_faults();
}

static void restore(void)
{
    if ((has_strayed() && !restore_layout()) || !find_changes() || !map_added(mark->point))
        setcontext(&mark->failed);
    size_t page_size = mark->survey.page_size;
    uint32_t copy = mark->point->first_copy;
    for (const Change *change = mark->changes; change < mark->changes + mark->change_count; change++) {
        const char *contents = change->original;
        if (copy && mark->copies[copy].page == change->page) {
            contents = contents_of(copy);
            copy = mark->copies[copy].next;
        }
        if (contents)
            memcpy(change->page, contents, page_size);
        else
            memset(change->page, 0, page_size);
    }
    for (; copy; copy = mark->copies[copy].next)
        memcpy(mark->copies[copy].page, contents_of(copy), page_size);
    mark->faults = survey_faults();
    mark->saving = SAVING_RESUMED;
    assert(!has_run);
}

/* When `function` returns, the process goes on from the point. */
static void run_apart(void (*function)(void), size_t point, ucontext_t *from)
{
    mark->point = &mark->points[point];
    mark->rewinder.uc_stack = (stack_t){.ss_sp = mark->stack, .ss_size = sizeof mark->stack};
    mark->rewinder.uc_link = &mark->point->context;
    makecontext(&mark->rewinder, function, 0);
    swapcontext(from, &mark->rewinder);
}

static void *map_shared(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void rewind_mark(void)
{
    assert(!mark);
    long faults = survey_faults();
    if (!(mark = map_shared(sizeof(Mark))) || !survey_open(&mark->survey, (const void *)&mark, faults))
        return;
    mark->originals = map_shared(MOST_PAGES * mark->survey.page_size);
    mark->contents = map_shared(ROOM_FOR_POINTS);
    if (mark->originals && mark->contents && getcontext(&mark->rewinder) == 0)
        run_apart(save_mark, 0, &mark->points[0].context);
}

Saving rewind_save(size_t point)
{
    assert(point > 0 && rewind_has(0));
    rewind_forget(point);
    run_apart(save_point, point, &mark->points[point].context);
    if (!rewind_has(point))
        rewind_forget(point);
    return mark->saving;
}

void rewind_forget(size_t point)
{
    Point *forgotten = &mark->points[point];
    uint32_t *link = &forgotten->first_copy;
    while (*link)
        link = &mark->copies[*link].next;
    *link = mark->first_unused;
    mark->first_unused = forgotten->first_copy;
    forgotten->first_copy = 0;
    forgotten->added_count = 0;
    forgotten->is_saved = false;
}

bool rewind_has(size_t point)
{
    return mark && mark->points[point].is_saved;
}

size_t rewind_size(void)
{
    return mark ? mark->change_count * mark->survey.page_size : 0;
}

void rewind_to(size_t point)
{
    has_run = true;
    if (rewind_has(point))
        run_apart(restore, point, &mark->failed);
}
#else
void rewind_prepare(void)
{
}

void rewind_mark(void)
{
}

Saving rewind_save(size_t point)
{
    return SAVING_REFUSED;
}

void rewind_forget(size_t point)
{
}

bool rewind_has(size_t point)
{
    return false;
}

size_t rewind_size(void)
{
    return 0;
}

void rewind_to(size_t point)
{
}
#endif

#include "loop/timers.h"

#include <math.h>

#include "loop/door.h"

static TimerList **heap_of(const Timers *timers)
{
    return BYTES_ITEMS(&timers->heap, TimerList *);
}

static size_t heap_count(const Timers *timers)
{
    return BYTES_COUNT(&timers->heap, TimerList *);
}

static bool expires_before(const TimerList *list, const TimerList *other)
{
    return list->expiry != other->expiry ? list->expiry < other->expiry : list->order < other->order;
}

/* Moves `list` up or down from the free place `index` to where it belongs. */
static void heap_place(Timers *timers, TimerList *list, size_t index)
{
    TimerList **heap = heap_of(timers);
    for (size_t parent; index > 0 && expires_before(list, heap[parent = (index - 1) / 2]); index = parent)
        (heap[index] = heap[parent])->heap_index = index;
    for (size_t child, count = heap_count(timers); (child = 2 * index + 1) < count; index = child) {
        child += child + 1 < count && expires_before(heap[child + 1], heap[child]);
        if (!expires_before(heap[child], list))
            break;
        (heap[index] = heap[child])->heap_index = index;
    }
    (heap[index] = list)->heap_index = index;
}

static uint64_t key_of(double delay)
{
    uint64_t key;
    memcpy(&key, &delay, sizeof key);
    return key;
}

static TimerList *add_list(Loop *loop, double delay, int64_t expiry, bool alone)
{
    Timers *timers = &loop->timers;
    TimerList *list = js_malloc(loop->ctx, sizeof(TimerList));
    if (!list)
        return NULL;
    *list = (TimerList){.delay = delay, .expiry = expiry, .order = timers->next_order++, .alone = alone};
    list_init(&list->timers);
    TableEntry *entry = alone ? NULL : table_put(&timers->by_delay, key_of(delay));
    if ((!alone && !entry) || !bytes_extend(&timers->heap, sizeof(TimerList *))) {
        if (entry)
            table_remove(&timers->by_delay, key_of(delay));
        js_free(loop->ctx, list);
        JS_ThrowOutOfMemory(loop->ctx);
        return NULL;
    }
    if (entry)
        entry->pointer = list;
    heap_place(timers, list, heap_count(timers) - 1);
    return list;
}

void timers_release(Timers *timers, TimerList *list)
{
    assert(heap_of(timers)[list->heap_index] == list);
    list->running = false;
    if (!list_is_empty(&list->timers))
        return;
    TimerList *last = heap_of(timers)[heap_count(timers) - 1];
    timers->heap.length -= sizeof(TimerList *);
    if (last != list)
        heap_place(timers, last, list->heap_index);
    if (!list->alone)
        table_remove(&timers->by_delay, key_of(list->delay));
    js_free(CONTAINER_OF(timers, Loop, timers)->ctx, list);
}

void timers_rearm(Timers *timers, TimerList *list, int64_t expiry, uint64_t order)
{
    list->expiry = expiry;
    list->order = order;
    heap_place(timers, list, list->heap_index);
}

int64_t timers_read_clock(Loop *loop, Reading reading, double delay)
{
    int64_t now = loop->world->core->loop_time(loop->world, reading, delay);
    assert(now >= loop->timers.last_reading);
    return loop->timers.last_reading = now;
}

bool timers_has_list(const Timers *timers, double delay)
{
    return table_find(&timers->by_delay, key_of(delay)) != NULL;
}

static void take(Loop *loop, Timer *timer)
{
    assert(timer->list && loop->timers.referenced >= timer->referenced);
    list_remove(&timer->link);
    timer->list = NULL;
    loop->timers.referenced -= timer->referenced;
}

void timers_take_head(Loop *loop, TimerList *list)
{
    take(loop, timer_list_head(list));
}

/* Takes it out of a list that the host is perhaps not looking at. Returns true if that freed the list. */
static bool withdraw(Loop *loop, Timer *timer)
{
    TimerList *list = timer->list;
    take(loop, timer);
    if (list->running || !list_is_empty(&list->timers))
        return false;
    timers_release(&loop->timers, list);
    return true;
}

static void join(Loop *loop, Timer *timer, TimerList *list)
{
    if (timer->list == list)
        take(loop, timer);
    else if (timer->list)
        withdraw(loop, timer);
    else
        JS_DupValue(loop->ctx, TIMER_OBJECT(timer));
    list_append(&list->timers, &timer->link);
    timer->list = list;
    loop->timers.referenced += timer->referenced;
}

bool timers_start_for(Loop *loop, Timer *timer, int64_t start, double delay)
{
    if (loop->rules->whole_delays)
        delay = (double)(int64_t)delay;
    int64_t expiry = start + (int64_t)delay;
    TimerList *list = timer->alone ? NULL : table_get(&loop->timers.by_delay, key_of(delay));
    if (!list && !(list = add_list(loop, delay, expiry, timer->alone)))
        return false;
    join(loop, timer, list);
    timer->start = start;
    timer->finished = false;
    if (js_unlikely(loop->observed))
        timer_announce(loop, timer, expiry);
    return true;
}

void timers_clear(Loop *loop, Timer *timer)
{
    if (js_unlikely(loop->observer != NULL) && !timer->finished)
        loop->observer->cancelled(loop, timer->cause);
    timer->cleared = timer->finished = true;
    loop->engine.in_interval &= !timer->running;
    if (timer->list) {
        loop->timers.closed_a_list |= withdraw(loop, timer);
        JS_FreeValue(loop->ctx, TIMER_OBJECT(timer));
    }
}

bool timers_set_referenced(Loop *loop, Timer *timer, bool referenced)
{
    if (timer->list)
        loop->timers.referenced += (size_t)(referenced - timer->referenced);
    timer->referenced = referenced;
    if (referenced || timer->alone || !loop->rules->unref_leaves_list)
        return true;
    timer->alone = true;
    if (!timer->list)
        return true;
    int64_t now = timers_read_clock(loop, READING_LIST, 0), due = timer->start + (int64_t)timer->delay;
    TimerList *list = add_list(loop, (double)(int64_t)timer->delay, due > now ? due : now, true);
    if (list)
        join(loop, timer, list);
    return list != NULL;
}

bool timers_has_any_but_watchdogs(const Timers *timers)
{
    for (size_t i = 0; i < BYTES_COUNT(&timers->heap, TimerList *); i++) {
        const Timer *head = timer_list_head(BYTES_ITEMS(&timers->heap, TimerList *)[i]);
        if (!head || !head->is_watchdog)
            return true;
    }
    return false;
}

int64_t timers_next_deadline(const Timers *timers)
{
    TimerList *first = timers_first(timers);
    if (!first)
        return NEVER;
    return first->expiry > timers->earliest_phase ? first->expiry : timers->earliest_phase;
}

bool timers_has_timeout_set_before(const Timers *timers, double longest, int64_t time)
{
    for (size_t i = 0; i < heap_count(timers); i++) {
        const Timer *head = timer_list_head(heap_of(timers)[i]);
        if (head && head->referenced && !head->repeats && head->start < time && head->delay <= longest)
            return true;
    }
    return false;
}

bool timers_has_referenced(const Timers *timers, double longest)
{
    for (size_t i = 0; i < heap_count(timers); i++) {
        const TimerList *list = heap_of(timers)[i];
        for (Link *link = list->timers.next; list->delay <= longest && link != &list->timers; link = link->next) {
            if (CONTAINER_OF(link, Timer, link)->referenced)
                return true;
        }
    }
    return false;
}

static int64_t first_under(const Timers *timers, size_t index, int64_t time)
{
    if (index >= heap_count(timers))
        return NEVER;
    if (heap_of(timers)[index]->expiry > time)
        return heap_of(timers)[index]->expiry;
    int64_t left = first_under(timers, 2 * index + 1, time), right = first_under(timers, 2 * index + 2, time);
    return left < right ? left : right;
}

int64_t timers_first_after(const Timers *timers, int64_t time)
{
    return first_under(timers, 0, time);
}

/* Walks only the top of the heap, where the lists expire by `last`. `effort` bounds the work on very many timers. */
static uint64_t deadlines_under(const Timers *timers, size_t index, int64_t first, int64_t last, int *effort)
{
    const TimerList *list = index < heap_count(timers) ? heap_of(timers)[index] : NULL;
    if (!list || list->expiry > last || *effort <= 0)
        return 0;
    uint64_t deadlines = 0;
    int looked_at = 0;
    LIST_EACH (link, &list->timers) {
        int64_t deadline = CONTAINER_OF(link, Timer, link)->start + (int64_t)ceil(list->delay);
        deadline = deadline > list->expiry ? deadline : list->expiry;
        deadline = deadline > timers->earliest_phase ? deadline : timers->earliest_phase;
        if (deadline > last || ++looked_at > *effort / 2)
            break;
        if (deadline >= first)
            deadlines |= (uint64_t)1 << (deadline - first);
    }
    *effort -= 1 + looked_at / 8;
    deadlines |= deadlines_under(timers, 2 * index + 1, first, last, effort);
    return deadlines | deadlines_under(timers, 2 * index + 2, first, last, effort);
}

uint64_t timers_deadlines_from(const Timers *timers, int64_t from, uint64_t most)
{
    int effort = 128;
    return deadlines_under(timers, 0, from, from + (int64_t)most, &effort);
}

void timers_free(Loop *loop)
{
    Timers *timers = &loop->timers;
    for (TimerList *list; (list = timers_first(timers));) {
        list->running = true;
        for (Timer *timer; (timer = timer_list_head(list));)
            timers_clear(loop, timer);
        timers_release(timers, list);
    }
    assert(timers->referenced == 0);
    bytes_free(&timers->heap);
    table_free(&timers->by_delay);
    table_free(&timers->by_id);
    JS_FreeValue(loop->ctx, timers->timeout_prototype);
    JS_FreeValue(loop->ctx, timers->immediate_prototype);
}

#include "api/messaging/thread.h"

typedef struct Place {
    Thread *thread;
    /* Used on the main thread only. */
    Thread main;
    ThreadGroup group;
} Place;

static void close_place(void *part)
{
    Place *place = part;
    if (place->thread == &place->main)
        place->main.world->threads->silence(&place->group.quiet);
}

static void free_place(void *part)
{
    Place *place = part;
    if (place->thread != &place->main)
        return;
    table_free(&place->group.workers);
    table_free(&place->group.broadcasts);
    pthread_mutex_destroy(&place->group.lock);
}

static const PartType place_type = {sizeof(Place), close_place, free_place};

static void let_page_end(Thread *page)
{
    if (!page->is_busy || atomic_load(&page->group->activity) > 0)
        return;
    page->is_busy = false;
    if (page->world->loop)
        loop_unref(page->world->loop);
}

static void hear_quiet(Bell *bell, size_t rings)
{
    let_page_end(CONTAINER_OF(bell, ThreadGroup, quiet)->main);
}

Thread *thread_of(JSContext *ctx)
{
    Loop *loop = loop_of(ctx);
    Place *place = parts_get(&loop->world->parts, &place_type);
    if (!place) {
        JS_ThrowOutOfMemory(ctx);
        return NULL;
    }
    if (!place->thread) {
        ThreadGroup *group = &place->group;
        place->main = (Thread){loop->world, group};
        place->thread = group->main = &place->main;
        pthread_mutex_init(&group->lock, NULL);
        list_init(&group->waiters);
        group->counts_activity = loop->rules->idle_workers_wait;
        group->quiet = (Bell){loop->world, hear_quiet};
    }
    return place->thread;
}

static void add_activity(Thread *thread)
{
    atomic_fetch_add(&thread->group->activity, 1);
    if (thread->parent || thread->is_busy)
        return;
    thread->is_busy = true;
    loop_ref(thread->world->loop);
}

static void end_activity(Thread *thread, size_t count)
{
    ThreadGroup *group = thread->group;
    if (count == 0 || atomic_fetch_sub(&group->activity, count) > count)
        return;
    if (thread->parent)
        thread->world->threads->ring(thread->world, &group->quiet, thread->last_rest = cause_next(thread->last_rest),
                                     true);
    else
        let_page_end(thread);
}

void thread_init_worker(Thread *thread, Thread *parent, Cause cause)
{
    ThreadGroup *group = parent->group;
    *thread = (Thread){NULL, group, parent, .is_busy = group->counts_activity, .last_rest = cause};
    if (thread->is_busy)
        add_activity(parent);
}

bool thread_enrol(Thread *thread, uint32_t id)
{
    thread->id = id;
    pthread_mutex_lock(&thread->group->lock);
    TableEntry *entry = table_put(&thread->group->workers, id);
    if (entry)
        entry->pointer = thread;
    pthread_mutex_unlock(&thread->group->lock);
    return entry != NULL;
}

void thread_strike_off(Thread *thread)
{
    pthread_mutex_lock(&thread->group->lock);
    table_remove(&thread->group->workers, thread->id);
    pthread_mutex_unlock(&thread->group->lock);
}

uint32_t thread_child_towards(Thread *thread, uint32_t id)
{
    pthread_mutex_lock(&thread->group->lock);
    const Thread *step = id ? table_get(&thread->group->workers, id) : NULL;
    while (step && step->parent != thread)
        step = step->parent;
    uint32_t child = step ? step->id : 0;
    pthread_mutex_unlock(&thread->group->lock);
    return child;
}

void thread_forget_worker(Thread *thread)
{
    end_activity(thread->parent, thread->is_busy);
}

bool thread_enter(Thread *thread, World *world)
{
    thread->world = world;
    Place *place = parts_get(&world->parts, &place_type);
    if (place)
        place->thread = thread;
    return place != NULL;
}

void thread_work(Thread *thread)
{
    if (thread->is_busy || !thread->parent || !thread->group->counts_activity)
        return;
    thread->is_busy = true;
    add_activity(thread);
}

void thread_rest(Thread *thread)
{
    if (!thread->is_busy)
        return;
    thread->is_busy = false;
    end_activity(thread, 1);
}

void thread_look_around(Thread *thread)
{
    World *world = thread->world;
    if (world->threads->yield && thread->group->last_id)
        world->threads->yield(world);
    world->threads->collect(world);
}

static void hear(Bell *bell, size_t rings)
{
    Doorbell *doorbell = CONTAINER_OF(bell, Doorbell, bell);
    Thread *thread = doorbell->thread;
    if (thread->group->counts_activity) {
        thread_work(thread);
        atomic_fetch_sub(&doorbell->unheard, rings);
        end_activity(thread, rings);
    }
    doorbell->heard(doorbell, rings);
}

void doorbell_init(Doorbell *doorbell, Thread *thread, void (*heard)(Doorbell *doorbell, size_t rings))
{
    *doorbell = (Doorbell){{thread->world, hear}, thread, heard};
}

void doorbell_ring(Doorbell *doorbell, Thread *from, Cause cause, bool listens)
{
    if (from == doorbell->thread) {
        doorbell->heard(doorbell, 1);
        return;
    }
    if (from->group->counts_activity) {
        atomic_fetch_add(&doorbell->unheard, 1);
        add_activity(from);
    }
    from->world->threads->ring(from->world, &doorbell->bell, cause, listens);
}

void doorbell_silence(Doorbell *doorbell)
{
    Thread *thread = doorbell->thread;
    thread->world->threads->silence(&doorbell->bell);
    end_activity(thread, atomic_exchange(&doorbell->unheard, 0));
}

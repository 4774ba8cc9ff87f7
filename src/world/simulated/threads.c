/* CHOICE: how far another thread has got. Its rings to this one are heard in order, each as an event of its own, so
 * any prefix of what it has sent can be visible. */
#include "world/threads.h"

#include <errno.h>
#include <stdlib.h>

#include "world/simulated/simulation.h"

typedef struct Ring {
    Link link;
    Bell *bell;
    Cause cause;
    uint64_t stamp; /* When it was rung. */
    bool listens;
} Ring;

/* The rings from one thread that another has yet to hear. It is freed when it is empty. */
typedef struct Wire {
    Link link;
    World *from, *to;
    Link rings;
    SimEvent event; /* Named after the first ring that somebody listens for, and ready if there is one. */
} Wire;

static void free_wire(Wire *wire)
{
    sim_event_cancel(&wire->event);
    list_remove(&wire->link);
    free(wire);
}

static const PartType wires_type = {sizeof(Link)};

/* The wires to this thread, oldest first. */
static Link *wires_of(World *world)
{
    Link *wires = parts_get(&world->parts, &wires_type);
    if (wires && !list_is_linked(wires))
        list_init(wires);
    return wires;
}

static Wire *find_wire(World *to, World *from)
{
    Link *wires = wires_of(to);
    if (!wires)
        return NULL;
    LIST_EACH (link, wires) {
        if (CONTAINER_OF(link, Wire, link)->from == from)
            return CONTAINER_OF(link, Wire, link);
    }
    return NULL;
}

static void offer_next(Wire *wire)
{
    LIST_EACH (link, &wire->rings) {
        Ring *ring = CONTAINER_OF(link, Ring, link);
        if (!ring->listens)
            continue;
        if (wire->event.cause != ring->cause)
            sim_event_cancel(&wire->event);
        wire->event.cause = ring->cause;
        /* The event is as old as its ring, however long it has stood behind others. */
        sim_event_ready_since(wire->to, &wire->event, ring->stamp);
        return;
    }
    if (list_is_empty(&wire->rings))
        free_wire(wire);
    else
        sim_event_cancel(&wire->event);
}

/* Hears the rings up to the first that somebody listens for. Hearing one can silence a bell, and so free the wire. */
static void hear_next(Wire *wire)
{
    World *world = wire->to, *from = wire->from;
    for (bool more = true; more;) {
        Ring *first = CONTAINER_OF(list_shift(&wire->rings), Ring, link);
        Ring ring = *first;
        free(first);
        more = !ring.listens && !list_is_empty(&wire->rings);
        offer_next(wire);
        ring.bell->rings--;
        ring.bell->heard(ring.bell, 1);
        more = more && (wire = find_wire(world, from));
    }
}

static void deliver(SimEvent *event)
{
    hear_next(CONTAINER_OF(event, Wire, event));
}

static Wire *add_wire(World *to, World *from)
{
    Link *wires = wires_of(to);
    Wire *wire = wires ? calloc(1, sizeof(Wire)) : NULL;
    if (!wire)
        return NULL;
    /* A port that is a handle also takes what arrives while it is being served. */
    bool joins_poll = sim_process(to)->main->loop->rules->ports_are_handles;
    *wire = (Wire){.from = from, .to = to, .event = {.deliver = deliver, .joins_poll = joins_poll}};
    list_init(&wire->rings);
    list_append(wires, &wire->link);
    return wire;
}

static void ring(World *world, Bell *bell, Cause cause, bool listens)
{
    Ring *ring = malloc(sizeof(Ring));
    Wire *wire = ring ? find_wire(bell->owner, world) : NULL;
    if (!wire && !(ring && (wire = add_wire(bell->owner, world)))) {
        free(ring);
        sim_refuse(world, "out of memory for the messages between threads");
        return;
    }
    *ring = (Ring){.bell = bell, .cause = cause, .stamp = schedule_stamp(world->schedule), .listens = listens};
    list_append(&wire->rings, &ring->link);
    bell->rings++;
    offer_next(wire);
}

static void silence_on(Wire *wire, Bell *bell)
{
    for (Link *link = wire->rings.next; link != &wire->rings;) {
        Ring *ring = CONTAINER_OF(link, Ring, link);
        link = link->next;
        if (ring->bell == bell) {
            list_remove(&ring->link);
            free(ring);
        }
    }
    offer_next(wire);
}

static void silence(Bell *bell)
{
    if (atomic_exchange(&bell->rings, 0) == 0)
        return;
    Link *wires = wires_of(bell->owner);
    for (Link *link = wires->next; link != wires;) {
        Wire *wire = CONTAINER_OF(link, Wire, link);
        link = link->next;
        silence_on(wire, bell);
    }
}

static void collect(World *world)
{
    Link *wires = wires_of(world);
    while (wires && !list_is_empty(wires))
        hear_next(CONTAINER_OF(wires->next, Wire, link));
}

static int start(World *parent, Cause cause, size_t stack_size, void (*main)(World *world, void *data), void *data,
                 World **thread)
{
    *thread = sim_thread_start(parent, cause, stack_size, main, data);
    return *thread ? 0 : -ENOMEM;
}

static void join(World *parent, World *thread)
{
    sim_thread_join(parent, thread);
    thread->core->free(thread);
}

const WorldThreads simulated_threads = {
    start, join, ring, silence, collect, sim_thread_block, sim_thread_wake, sim_thread_yield, sim_note_shared_memory,
};

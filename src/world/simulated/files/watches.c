#include "world/simulated/files/watches.h"

#include <errno.h>
#include <stdlib.h>

#include "loop/loop.h"
#include "world/simulated/simulated.h"

enum {
    /* Linux's max_queued_events. What comes after is lost, and libuv says nothing of that. */
    MOST_QUEUED = 16384,
    /* libuv reads until nothing is left. Stopping now and then lets the limit on callbacks end a flood. */
    MOST_READS = 1000,
};

typedef struct Notice {
    Link link;
    uint64_t target;
    uint32_t mask;
    char name[]; /* Empty if it is about the watched file itself. */
} Notice;

typedef struct Notifier {
    World *world;
    Link watches, notices;
    size_t queued;
    uint64_t serials;
    bool is_reading;
    SimEvent event;
} Notifier;

struct SimWatch {
    FileWatch *given;
    Notifier *notifier;
    Link link;
    Inode *inode;   /* NULL once that is gone. */
    SimWatch *next; /* Of the same inode. */
    /* A thread's watches of one file share a target, which is the serial number of the first, and a name. */
    uint64_t serial, target;
    bool has_begun;
    char name[];
};

static void free_notices(Link *notices)
{
    for (Link *link; list_is_linked(notices) && (link = list_shift(notices));)
        free(CONTAINER_OF(link, Notice, link));
}

static void free_notifier(void *part)
{
    free_notices(&((Notifier *)part)->notices);
}

static const PartType notifier_type = {sizeof(Notifier), .free = free_notifier};

static SimWatch *next_listener(Notifier *notifier, const Notice *notice, uint64_t after)
{
    LIST_EACH (link, &notifier->watches) {
        SimWatch *watch = CONTAINER_OF(link, SimWatch, link);
        if (watch->target == notice->target && watch->serial > after && watch->has_begun)
            return watch;
    }
    return NULL;
}

/* The event is named as the callback that it will run first. */
static void offer(Notifier *notifier)
{
    LIST_EACH (link, &notifier->notices) {
        const Notice *notice = CONTAINER_OF(link, Notice, link);
        const SimWatch *watch = next_listener(notifier, notice, 0);
        if (!watch)
            continue;
        Names *names = &notifier->world->schedule->names;
        notifier->event.cause = cause_next(watch->given->cause);
        names_introduce(names, notifier->event.cause, NULL, watch->given->cause, NULL);
        Description *description = names_description(names, notifier->event.cause);
        if (description) {
            description->title = "the watcher's event";
            description->operand = names_text(names, "for %s", *notice->name ? notice->name : watch->name);
        }
        sim_event_ready(notifier->world, &notifier->event);
        return;
    }
}

/* A callback may start and end watches. */
static void report(Notifier *notifier, const Notice *notice)
{
    uint64_t last = notifier->serials;
    SimWatch *watch;
    for (uint64_t after = 0; (watch = next_listener(notifier, notice, after)) && (after = watch->serial) <= last;)
        watch->given->changed(watch->given, *notice->name ? notice->name : watch->name,
                              notice->mask & ~(uint32_t)(IN_ATTRIB | IN_MODIFY));
}

static void read_notices(SimEvent *event)
{
    Notifier *notifier = CONTAINER_OF(event, Notifier, event);
    notifier->is_reading = true;
    for (int reads = 0; reads < MOST_READS && notifier->queued; reads++) {
        Link taken;
        list_init(&taken);
        list_splice(&taken, &notifier->notices);
        reads += (int)notifier->queued - 1;
        notifier->queued = 0;
        LIST_EACH (link, &taken)
            report(notifier, CONTAINER_OF(link, Notice, link));
        free_notices(&taken);
    }
    notifier->is_reading = false;
    offer(notifier);
}

int watches_add(Overlay *overlay, FileWatch *given, Inode *inode, const char *path)
{
    Notifier *notifier = parts_get(&overlay->world->parts, &notifier_type);
    if (!notifier)
        return -ENOMEM;
    if (!notifier->world) {
        *notifier = (Notifier){overlay->world, .event = {.deliver = read_notices, .joins_poll = true}};
        list_init(&notifier->watches);
        list_init(&notifier->notices);
    }
    const SimWatch *twin = inode->watches;
    while (twin && twin->notifier != notifier)
        twin = twin->next;
    const char *name = twin ? twin->name : file_base_name(path);
    SimWatch *watch = malloc(sizeof *watch + strlen(name) + 1);
    if (!watch)
        return -ENOMEM;
    uint64_t serial = ++notifier->serials;
    *watch = (SimWatch){given, notifier, .inode = inode, inode->watches, serial, twin ? twin->target : serial};
    memcpy(watch->name, name, strlen(name) + 1);
    list_append(&notifier->watches, &watch->link);
    given->handle = inode->watches = watch;
    overlay->has_watches = true;
    return 0;
}

void watches_begin(FileWatch *watch)
{
    ((SimWatch *)watch->handle)->has_begun = true;
}

void watches_remove(FileWatch *given)
{
    SimWatch *watch = given->handle;
    for (SimWatch **at = watch->inode ? &watch->inode->watches : NULL; at; at = &(*at)->next) {
        if (*at == watch) {
            *at = watch->next;
            break;
        }
    }
    list_remove(&watch->link);
    if (list_is_empty(&watch->notifier->watches))
        sim_event_cancel(&watch->notifier->event);
    free(watch);
}

/* The kernel merges an event with the last in the queue if they are the same. */
static void enqueue(Overlay *overlay, const SimWatch *watch, uint32_t mask, const char *name)
{
    Notifier *notifier = watch->notifier;
    const Notice *last = CONTAINER_OF(notifier->notices.previous, Notice, link);
    if (notifier->queued == MOST_QUEUED ||
        (notifier->queued && last->target == watch->target && last->mask == mask && strcmp(last->name, name) == 0))
        return;
    Notice *notice = malloc(sizeof *notice + strlen(name) + 1);
    if (!notice) {
        sim_refuse(overlay->world, "out of memory for a watcher's events");
        return;
    }
    *notice = (Notice){.target = watch->target, .mask = mask};
    memcpy(notice->name, name, strlen(name) + 1);
    list_append(&notifier->notices, &notice->link);
    notifier->queued++;
    if (!notifier->is_reading && !list_is_linked(&notifier->event.link))
        offer(notifier);
}

static void tell(Overlay *overlay, const Inode *inode, uint32_t mask, const char *name)
{
    for (const SimWatch *watch = inode->watches; watch; watch = watch->next) {
        if (watch->has_begun)
            enqueue(overlay, watch, mask, name);
    }
}

static uint32_t with_kind(const Inode *inode, uint32_t mask)
{
    return mask | (inode && inode_is_directory(inode) ? IN_ISDIR : 0);
}

void watches_tell_self(Overlay *overlay, Inode *inode, uint32_t mask)
{
    tell(overlay, inode, with_kind(inode, mask), "");
}

void watches_tell_name(Overlay *overlay, const Place *place, uint32_t mask)
{
    tell(overlay, place->directory, with_kind(place->inode, mask), place->entry->name);
}

void watches_tell_change(Overlay *overlay, Inode *inode, uint32_t mask)
{
    overlay_mark_changed(inode);
    if (inode->entry)
        tell(overlay, inode->parent, with_kind(inode, mask), inode->entry->name);
    watches_tell_self(overlay, inode, mask);
}

void watches_tell_gone(Overlay *overlay, Inode *inode)
{
    tell(overlay, inode, IN_DELETE_SELF, "");
    tell(overlay, inode, IN_IGNORED, "");
    for (; inode->watches; inode->watches = inode->watches->next)
        inode->watches->inode = NULL;
}

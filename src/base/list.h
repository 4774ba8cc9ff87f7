/* An intrusive, circular, doubly linked list. A head is a link that belongs to no item. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Link {
    struct Link *previous, *next;
} Link;

#define CONTAINER_OF(pointer, Type, member) ((Type *)(void *)((char *)(pointer)-offsetof(Type, member)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The body must not remove `link`. */
#define LIST_EACH(link, head) for (Link * (link) = (head)->next; (link) != (head); (link) = (link)->next)

static inline void list_init(Link *head)
{
    head->previous = head->next = head;
}

static inline bool list_is_empty(const Link *head)
{
    return head->next == head;
}

/* A zeroed link, like a removed one, is in no list. */
static inline bool list_is_linked(const Link *link)
{
    return link->next != NULL;
}

/* Puts `link` just ahead of `position`, which is the tail if `position` is the head. */
static inline void list_append(Link *position, Link *link)
{
    link->previous = position->previous;
    link->next = position;
    position->previous->next = link;
    position->previous = link;
}

static inline void list_remove(Link *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    link->previous = link->next = NULL;
}

/* Removes and returns the first link, or NULL. */
static inline Link *list_shift(Link *head)
{
    Link *first = head->next;
    if (first == head)
        return NULL;
    head->next = first->next;
    first->next->previous = head;
    first->previous = first->next = NULL;
    return first;
}

/* Moves every item of `from` to the tail of `to`. */
static inline void list_splice(Link *to, Link *from)
{
    if (list_is_empty(from))
        return;
    from->next->previous = to->previous;
    to->previous->next = from->next;
    from->previous->next = to;
    to->previous = from->previous;
    list_init(from);
}

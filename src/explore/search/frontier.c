#include "explore/search/frontier.h"

#include <stdlib.h>

enum {
    MOST_LATER = 1 << 15,
    MOST_NODES = 1 << 20,
    /* Every shard runs the top of the tree, until it has fanned out to this many parts for each. */
    PARTS_PER_SHARD = 64,
};

struct Node {
    Node *parent;
    Pick pick;
    uint32_t references, departures;
    uint32_t fan_out; /* About how many nodes there are at its depth; 0 once its subtree is one shard's. */
    uint32_t lot;     /* Says which shard that is. */
};

static void release(Frontier *frontier, Node *node)
{
    while (node && --node->references == 0) {
        Node *parent = node->parent;
        free(node);
        frontier->nodes--;
        node = parent;
    }
}

static void release_all(Frontier *frontier, Bytes *nodes)
{
    for (size_t i = 0; i < BYTES_COUNT(nodes, Node *); i++)
        release(frontier, BYTES_ITEMS(nodes, Node *)[i]);
    nodes->length = 0;
}

static void add(Frontier *frontier, Node made)
{
    bool is_later = made.departures > frontier->level;
    if (is_later && BYTES_COUNT(&frontier->later, Node *) >= MOST_LATER) {
        release_all(frontier, &frontier->later);
        frontier->dropped_later = true;
    }
    if (is_later && frontier->dropped_later)
        return;
    Node *node = frontier->nodes < MOST_NODES ? malloc(sizeof(Node)) : NULL;
    if (!node || !bytes_append(is_later ? &frontier->later : &frontier->current, &node, sizeof(Node *))) {
        free(node);
        frontier->lost_orders = true;
        return;
    }
    *node = made;
    node->references = 1;
    frontier->nodes++;
    if (node->parent)
        node->parent->references++;
}

static void add_root(Frontier *frontier)
{
    add(frontier, (Node){.fan_out = frontier->shards > 1});
}

void frontier_init(Frontier *frontier, uint32_t shard, uint32_t shards)
{
    *frontier = (Frontier){.shard = shard, .shards = shards};
    add_root(frontier);
}

void frontier_free(Frontier *frontier)
{
    release_all(frontier, &frontier->current);
    release_all(frontier, &frontier->later);
    bytes_free(&frontier->current);
    bytes_free(&frontier->later);
    bytes_free(&frontier->picks);
}

static void start_next_level(Frontier *frontier)
{
    frontier->level++;
    if (frontier->dropped_later) {
        frontier->dropped_later = false;
        add_root(frontier);
        return;
    }
    Node **later = BYTES_ITEMS(&frontier->later, Node *);
    size_t kept = 0;
    for (size_t i = 0; i < BYTES_COUNT(&frontier->later, Node *); i++) {
        if (later[i]->departures > frontier->level || !bytes_append(&frontier->current, &later[i], sizeof(Node *)))
            later[kept++] = later[i];
    }
    frontier->later.length = kept * sizeof(Node *);
}

bool frontier_is_done(const Frontier *frontier)
{
    return !frontier->in_flight && !frontier_size(frontier) && !frontier->dropped_later;
}

size_t frontier_size(const Frontier *frontier)
{
    return BYTES_COUNT(&frontier->current, Node *) + BYTES_COUNT(&frontier->later, Node *);
}

Node *frontier_take(Frontier *frontier, Order *order)
{
    if (!frontier->current.length)
        return NULL;
    frontier->current.length -= sizeof(Node *);
    Node *taken = BYTES_ITEMS(&frontier->current, Node *)[BYTES_COUNT(&frontier->current, Node *)];
    size_t depth = 0;
    for (const Node *node = taken; node->parent; node = node->parent)
        depth++;
    Bytes *picks = &frontier->picks;
    picks->length = 0;
    Pick *list = bytes_extend(picks, depth * sizeof(Pick));
    frontier->lost_orders |= !list;
    for (const Node *node = taken; list && node->parent; node = node->parent)
        list[--depth] = node->pick;
    order->kind = ORDER_PICKS;
    order->payload = span_of(picks);
    order->shared_choices = taken->pick.choice;
    frontier->in_flight++;
    return taken;
}

static void add_children(Frontier *frontier, Node *node, const Branch *branches, size_t count)
{
    uint64_t children = 0;
    for (size_t i = 0; i < count; i++)
        children += branches[i].options - 1;
    uint64_t fan_out = node->fan_out * children;
    bool splits = fan_out >= (uint64_t)PARTS_PER_SHARD * frontier->shards;

    /* The last to be added is the first to be run. */
    uint32_t first_choice = node->parent ? node->pick.choice + 1 : 0;
    for (uint32_t added = 0; added < count; added++) {
        uint32_t i = frontier->starts_late ? added : (uint32_t)count - 1 - added;
        for (uint32_t option = branches[i].options; --option > 0;) {
            Pick pick = {first_choice + i, option};
            uint32_t lot = (uint32_t)hash_combine(hash_combine(node->lot, pick.choice), option);
            uint32_t departures = (uint32_t)__builtin_popcount(~branches[i].free_options & ((1U << option) - 1));
            if (!(branches[i].barred >> option & 1) && (!splits || lot % frontier->shards == frontier->shard))
                add(frontier,
                    (Node){node, pick, 0, node->departures + departures, splits ? 0 : (uint32_t)fan_out, lot});
        }
    }
}

bool frontier_expand(Frontier *frontier, Node *node, Span branches)
{
    bool counts =
        node->departures == frontier->level && (!node->fan_out || node->lot % frontier->shards == frontier->shard);
    add_children(frontier, node, branches.data, SPAN_COUNT(branches, Branch));
    release(frontier, node);
    frontier->in_flight--;
    while (!frontier->in_flight && !frontier->current.length && !frontier_is_done(frontier) &&
           !frontier->current.failed)
        start_next_level(frontier);
    return counts;
}

void frontier_abandon(Frontier *frontier, Node *node)
{
    release(frontier, node);
}

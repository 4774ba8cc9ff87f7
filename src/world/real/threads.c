#include "world/threads.h"

#include <errno.h>

#include "engine/engine.h"
#include "world/real/internal.h"

/* A thread that has just rung another often gets an answer sooner than it could go to sleep and be woken. So it first
 * lingers for this many nanoseconds. After some answers in a row it lets libuv look for I/O. */
enum { LINGER_TIME = 40000, LONGEST_STREAK = 64, MOST_MISSES = 8 };

typedef enum Lingering { NOT_LINGERING, LINGERING, ANSWERED } Lingering;

/* What other threads touch of a world. */
typedef struct Inbox {
    /* The world's `threads` points here. That is how other threads find this, since only its own may read its parts. */
    WorldThreads functions;
    bool has_async;
    uv_async_t async;
    uv_mutex_t lock;
    uv_cond_t woken_up;
    bool woken;
    Link bells;              /* Those that have been rung. */
    atomic_int lingering;    /* A Lingering. */
    bool expects_answer;     /* It has rung since it last waited. */
    unsigned streak, misses; /* How often it has lingered, and how often in a row for nothing. */
    unsigned pause;          /* How many times it will not linger, after a miss. */
    size_t peers;            /* Its parent and its children. With none, nobody can ring, and the poll need not watch. */

    uv_thread_t thread;
    void (*main)(World *world, void *data);
    void *data;
} Inbox;

static void close_inbox(void *part)
{
    Inbox *inbox = part;
    if (inbox->has_async)
        uv_close((uv_handle_t *)&inbox->async, NULL);
}

static void free_inbox(void *part)
{
    Inbox *inbox = part;
    if (!inbox->functions.start)
        return;
    uv_cond_destroy(&inbox->woken_up);
    uv_mutex_destroy(&inbox->lock);
}

static const PartType inbox_type = {sizeof(Inbox), close_inbox, free_inbox};

static Inbox *inbox_of(World *world)
{
    return world->threads == &real_threads ? NULL : CONTAINER_OF(world->threads, Inbox, functions);
}

/* On the world's own thread, or before that starts. */
static Inbox *open_inbox(World *world)
{
    Inbox *inbox = parts_get(&world->parts, &inbox_type);
    if (!inbox || inbox->functions.start)
        return inbox;
    if (uv_cond_init(&inbox->woken_up) < 0)
        return NULL;
    uv_mutex_init(&inbox->lock);
    list_init(&inbox->bells);
    inbox->functions = real_threads;
    world->threads = &inbox->functions;
    return inbox;
}

static void collect(World *world)
{
    Inbox *inbox = inbox_of(world);
    if (!inbox)
        return;
    Link batch;
    list_init(&batch);
    uv_mutex_lock(&inbox->lock);
    list_splice(&batch, &inbox->bells);
    uv_mutex_unlock(&inbox->lock);
    /* Until its count is back at 0, no other thread touches a bell's link. */
    for (Link *link; (link = list_shift(&batch));) {
        Bell *bell = CONTAINER_OF(link, Bell, link);
        bell->heard(bell, atomic_exchange(&bell->rings, 0));
    }
}

static void on_async(uv_async_t *async)
{
    collect(async->loop->data);
}

static int add_peer(World *world)
{
    Inbox *inbox = open_inbox(world);
    if (!inbox)
        return -ENOMEM;
    if (!inbox->has_async) {
        uv_loop_t *uv = real_uv(world);
        int status = uv ? uv_async_init(uv, &inbox->async, on_async) : -errno;
        if (status < 0)
            return status;
        uv_mutex_lock(&inbox->lock);
        inbox->has_async = true;
        uv_mutex_unlock(&inbox->lock);
    }
    inbox->peers++;
    uv_ref((uv_handle_t *)&inbox->async);
    return 0;
}

static void remove_peer(World *world)
{
    if (--inbox_of(world)->peers > 0)
        return;
    uv_unref((uv_handle_t *)&inbox_of(world)->async);
    collect(world);
}

static void run_thread(void *data)
{
    World *world = data;
    inbox_of(world)->main(world, inbox_of(world)->data);
}

static int start(World *parent, Cause cause, size_t stack_size, void (*main)(World *world, void *data), void *data,
                 World **thread)
{
    int status = add_peer(parent);
    if (status < 0)
        return status;
    World *world = *thread = real_world_new_child(parent);
    status = world ? add_peer(world) : -ENOMEM;
    if (status == 0) {
        inbox_of(world)->main = main;
        inbox_of(world)->data = data;
        uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, stack_size + ENGINE_STACK_SPARE};
        status = uv_thread_create_ex(&inbox_of(world)->thread, &options, run_thread, world);
    }
    if (status < 0) {
        if (world)
            world->core->free(world);
        remove_peer(parent);
    }
    return status;
}

static void join(World *parent, World *thread)
{
    uv_thread_join(&inbox_of(thread)->thread);
    thread->core->free(thread);
    remove_peer(parent);
}

/* Only the first of a run of rings costs a lock and a wake-up. */
static void ring(World *world, Bell *bell, Cause cause, bool listens)
{
    if (atomic_fetch_add(&bell->rings, 1) > 0)
        return;
    inbox_of(world)->expects_answer = true;
    Inbox *inbox = inbox_of(bell->owner);
    uv_mutex_lock(&inbox->lock);
    list_append(&inbox->bells, &bell->link);
    uv_mutex_unlock(&inbox->lock);
    if (!atomic_compare_exchange_strong(&inbox->lingering, &(int){LINGERING}, ANSWERED))
        uv_async_send(&inbox->async);
}

static bool has_rung_bells(Inbox *inbox)
{
    uv_mutex_lock(&inbox->lock);
    bool has_any = !list_is_empty(&inbox->bells);
    uv_mutex_unlock(&inbox->lock);
    return has_any;
}

static bool linger(Inbox *inbox)
{
    atomic_store(&inbox->lingering, LINGERING);
    bool is_answered = has_rung_bells(inbox);
    uint64_t deadline = uv_hrtime() + LINGER_TIME;
    while (!is_answered && atomic_load(&inbox->lingering) == LINGERING && uv_hrtime() < deadline) {
    }
    return atomic_exchange(&inbox->lingering, NOT_LINGERING) == ANSWERED || is_answered;
}

bool real_threads_linger(World *world)
{
    Inbox *inbox = inbox_of(world);
    if (!inbox || !inbox->expects_answer)
        return false;
    inbox->expects_answer = false;
    if (inbox->pause > 0) {
        inbox->pause--;
        return false;
    }
    if (++inbox->streak % LONGEST_STREAK == 0)
        return false;
    /* Misses mean slow answers, or no free core, and then it tries ever more rarely. */
    if (!linger(inbox)) {
        inbox->misses += inbox->misses < MOST_MISSES;
        inbox->pause = (1U << inbox->misses) / 4;
        return false;
    }
    inbox->misses = 0;
    collect(world);
    return true;
}

static void silence(Bell *bell)
{
    if (atomic_exchange(&bell->rings, 0) == 0)
        return;
    uv_mutex_lock(&inbox_of(bell->owner)->lock);
    list_remove(&bell->link);
    uv_mutex_unlock(&inbox_of(bell->owner)->lock);
}

static bool block(World *world, int64_t timeout)
{
    Inbox *inbox = open_inbox(world);
    if (!inbox)
        return true;
    real_flush(world);
    uv_mutex_lock(&inbox->lock);
    bool in_time = true;
    if (!inbox->woken && timeout == NEVER)
        uv_cond_wait(&inbox->woken_up, &inbox->lock);
    else if (!inbox->woken)
        in_time = uv_cond_timedwait(&inbox->woken_up, &inbox->lock, (uint64_t)timeout) == 0;
    inbox->woken = false;
    uv_mutex_unlock(&inbox->lock);
    return in_time;
}

static void wake(World *thread)
{
    Inbox *inbox = inbox_of(thread);
    uv_mutex_lock(&inbox->lock);
    inbox->woken = true;
    bool has_async = inbox->has_async;
    uv_mutex_unlock(&inbox->lock);
    uv_cond_signal(&inbox->woken_up);
    if (has_async)
        uv_async_send(&inbox->async);
}

static int admit_outsiders(World *world, bool polls)
{
    return polls ? add_peer(world) : open_inbox(world) ? 0 : -ENOMEM;
}

const WorldThreads real_threads = {start, join, ring, silence, collect, block, wake, NULL, NULL, admit_outsiders};

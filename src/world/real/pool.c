/* The thread pool: pieces of work start in order, so many at once, and come back in the order that they finish.
 *
 * It is not libuv's, because that wakes a thread for each piece and the loop for each result, which costs more than
 * reading a small file. Here no more threads work than there are spare cores, until pieces turn out to be slow or to
 * block, and each side looks out for the other for a moment before it sleeps. */
#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "world/pool_size.h"
#include "world/real/internal.h"

enum {
    LINGER_TIME = 50 * 1000, /* Nanoseconds, like the next. */
    /* If fewer than BRISK_PACE pieces start in this time while others wait, one more thread joins in. */
    PATIENCE = 500 * 1000,
    BRISK_PACE = 8,
    MOST_MISSES = 10,
    LOCK_ATTEMPTS = 200,
};

/* Lingering in vain means slow work or no free core, so it is then tried ever more rarely. */
typedef struct Lingerer {
    unsigned misses, pause;
} Lingerer;

struct Pool {
    /* The loop's own. */
    uv_async_t bell;
    size_t in_flight;
    Lingerer loop_lingerer;

    uv_mutex_t lock; /* Guards the rest. The two flags are also read without it. */
    uv_cond_t wake_up;
    atomic_bool has_queued, has_finished;
    Link queued, finished;
    uv_thread_t threads[LARGEST_POOL];
    int size, thread_count, sleeping, running, spare_cores, limit;
    uint64_t started;
    bool is_waking, is_lingering; /* Some thread is about to look at the queue. */
    bool is_watched;              /* Some thread will notice if the queue stands still. */
    bool wants_bell, is_closing;
};

/* The lock is held so briefly that going to sleep on it would be the larger cost. */
static void lock(Pool *pool)
{
    for (int i = 0; i < LOCK_ATTEMPTS; i++) {
        if (uv_mutex_trylock(&pool->lock) == 0)
            return;
    }
    uv_mutex_lock(&pool->lock);
}

/* Waits briefly for the flag. It yields meanwhile, since the other thread may need this very core. */
static void linger(Lingerer *lingerer, const atomic_bool *flag)
{
    if (*flag || (lingerer->pause > 0 && lingerer->pause--))
        return;
    uint64_t start = uv_hrtime(), waited = 0;
    for (; !*flag && waited < LINGER_TIME; waited = uv_hrtime() - start)
        sched_yield();
    lingerer->misses = waited < LINGER_TIME ? 0 : lingerer->misses + (lingerer->misses < MOST_MISSES);
    lingerer->pause = (1U << lingerer->misses) / 4;
}

/* --- The threads. These are called with the lock held. --- */

static void serve(void *data);

/* Sees to it that the head of the queue will start, or that someone is watching it. Fails only with no thread at all.
 */
static int attend_queue(Pool *pool)
{
    bool has_room = pool->running < pool->limit;
    if (!pool->has_queued || pool->is_waking || pool->is_lingering || (!has_room && pool->is_watched))
        return 0;
    if (pool->sleeping > 0) {
        pool->is_waking = true;
        uv_cond_signal(&pool->wake_up);
    } else if (pool->thread_count < pool->size) {
        int status = uv_thread_create(&pool->threads[pool->thread_count], serve, pool);
        if (status < 0)
            return pool->thread_count == 0 ? status : 0;
        pool->is_waking = true;
        pool->thread_count++;
    }
    return 0;
}

static void run_next(Pool *pool)
{
    WorldWork *work = CONTAINER_OF(list_shift(&pool->queued), WorldWork, link);
    pool->has_queued = !list_is_empty(&pool->queued);
    pool->running++;
    pool->started++;
    attend_queue(pool);
    uv_mutex_unlock(&pool->lock);
    work->run(work);
    lock(pool);
    if (--pool->running == 0 && !pool->has_queued)
        pool->limit = pool->spare_cores;
    list_append(&pool->finished, &work->link);
    pool->has_finished = true;
    if (pool->wants_bell)
        uv_async_send(&pool->bell);
    pool->wants_bell = false;
}

static void rest(Pool *pool)
{
    pool->sleeping++;
    if (pool->has_queued && !pool->is_watched) {
        uint64_t started = pool->started;
        pool->is_watched = true;
        bool is_due = uv_cond_timedwait(&pool->wake_up, &pool->lock, PATIENCE) == UV_ETIMEDOUT;
        pool->is_watched = false;
        if (is_due && pool->has_queued && pool->running >= pool->limit && pool->started - started < BRISK_PACE)
            pool->limit = pool->running + 1;
    } else {
        uv_cond_wait(&pool->wake_up, &pool->lock);
    }
    pool->sleeping--;
    pool->is_waking = false;
}

static void serve(void *data)
{
    Pool *pool = data;
    Lingerer lingerer = {0};
    lock(pool);
    pool->is_waking = false;
    for (bool has_worked = false; !pool->is_closing;) {
        bool may_work = pool->has_queued && pool->running < pool->limit;
        if (may_work) {
            run_next(pool);
        } else if (has_worked && !pool->has_queued && !pool->is_lingering) {
            pool->is_lingering = true;
            uv_mutex_unlock(&pool->lock);
            linger(&lingerer, &pool->has_queued);
            lock(pool);
            pool->is_lingering = false;
        } else {
            rest(pool);
        }
        has_worked = may_work;
    }
    uv_mutex_unlock(&pool->lock);
}

/* --- The loop's side --- */

/* What these callbacks submit waits for a later poll, however soon it is done. */
static void deliver(uv_async_t *bell)
{
    Pool *pool = CONTAINER_OF(bell, Pool, bell);
    Link batch;
    list_init(&batch);
    lock(pool);
    list_splice(&batch, &pool->finished);
    pool->has_finished = pool->wants_bell = false;
    uv_mutex_unlock(&pool->lock);
    uv_unref((uv_handle_t *)bell);
    for (Link *link; (link = list_shift(&batch));) {
        WorldWork *work = CONTAINER_OF(link, WorldWork, link);
        pool->in_flight--;
        work->done(work);
    }
}

bool pool_poll(RealWorld *real, bool may_wait)
{
    Pool *pool = real->pool;
    if (!pool || pool->in_flight == 0)
        return false;
    uv_unref((uv_handle_t *)&pool->bell);
    if (!uv_loop_alive(&real->uv)) {
        if (may_wait)
            linger(&pool->loop_lingerer, &pool->has_finished);
        bool has_finished = pool->has_finished;
        if (has_finished)
            deliver(&pool->bell);
        if (has_finished || !may_wait)
            return true;
    }
    uv_ref((uv_handle_t *)&pool->bell);
    lock(pool);
    pool->wants_bell = !pool->has_finished;
    if (pool->has_finished)
        uv_async_send(&pool->bell);
    uv_mutex_unlock(&pool->lock);
    return false;
}

void pool_settle(RealWorld *real)
{
    while (real->pool && real->pool->in_flight > 0) {
        if (!pool_poll(real, true))
            uv_run(&real->uv, UV_RUN_ONCE);
    }
}

static int start_pool(RealWorld *real)
{
    uv_loop_t *uv = real_uv(&real->world);
    if (!uv)
        return -errno;
    Pool *pool = calloc(1, sizeof *pool);
    int status = pool ? uv_async_init(uv, &pool->bell, deliver) : -ENOMEM;
    if (status < 0) {
        free(pool);
        return status;
    }
    uv_unref((uv_handle_t *)&pool->bell);
    uv_mutex_init(&pool->lock);
    uv_cond_init(&pool->wake_up);
    list_init(&pool->queued);
    list_init(&pool->finished);
    pool->size = world_pool_size(&real->world);
    int cores = (int)uv_available_parallelism();
    pool->limit = pool->spare_cores = cores > 1 ? cores - 1 : 1;
    real->pool = pool;
    return 0;
}

int pool_submit(World *world, WorldWork *work)
{
    RealWorld *real = CONTAINER_OF(world, RealWorld, world);
    int status = real->pool ? 0 : start_pool(real);
    if (status < 0)
        return status;
    Pool *pool = real->pool;
    lock(pool);
    list_append(&pool->queued, &work->link);
    pool->has_queued = true;
    if ((status = attend_queue(pool)) < 0) {
        list_remove(&work->link);
        pool->has_queued = false;
    }
    uv_mutex_unlock(&pool->lock);
    pool->in_flight += status == 0;
    return status;
}

void pool_free(Pool *pool)
{
    if (!pool)
        return;
    lock(pool);
    pool->is_closing = true;
    uv_cond_broadcast(&pool->wake_up);
    uv_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->thread_count; i++)
        uv_thread_join(&pool->threads[i]);
    uv_cond_destroy(&pool->wake_up);
    uv_mutex_destroy(&pool->lock);
    free(pool);
}

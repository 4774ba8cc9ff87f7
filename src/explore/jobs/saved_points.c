#include "explore/jobs/saved_points.h"

#include <sys/mman.h>
#include <time.h>

#include "explore/jobs/rewind.h"

enum {
    /* Between two points lies at least about twice the work of saving one. */
    BYTES_PER_NS_OF_GAP = 24,
    LEAST_GAP_NS = 10000,
    /* Memory is slow at its first use, so a short search would lose by saving all that it could. */
    MOST_TIME_DIVISOR = 10,
    /* A long run must not crowd out the points of all others. */
    POINTS_IN_A_RUN = 32,
};

typedef struct Label {
    uint32_t choice, pick_count;
    uint64_t picks_hash, last_use;
} Label;

struct SavedPoints {
    Label labels[MOST_POINTS];
    uint64_t uses;
    /* Where and when the running order last was at a point. The time is 0 until it is known. */
    uint32_t last_choice;
    int64_t last_time;
    int64_t first_time, time_saving;
};

static int64_t nanoseconds(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000 * NS_PER_MS + time.tv_nsec;
}

SavedPoints *saved_points_new(void)
{
    void *memory = mmap(NULL, sizeof(SavedPoints), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static uint64_t hash_picks(const Pick *picks, size_t count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = hash_combine(hash, (uint64_t)picks[i].choice << 32 | picks[i].option);
    return hash;
}

/* But for the hash. */
static bool may_suit(const Label *label, const Order *order)
{
    const Pick *picks = order->payload.data;
    size_t count = SPAN_COUNT(order->payload, Pick), taken = label->pick_count;
    return label->choice <= order->shared_choices && taken <= count &&
           (taken == count || picks[taken].choice >= label->choice) &&
           (taken == 0 || picks[taken - 1].choice < label->choice);
}

static size_t find_latest(const SavedPoints *points, const Order *order)
{
    const Label *labels = points->labels;
    bool differs[MOST_POINTS] = {0};
    for (;;) {
        size_t best = 0;
        for (size_t i = 1; order->shared_choices && i < MOST_POINTS; i++) {
            if (labels[i].choice > labels[best].choice && !differs[i] && may_suit(&labels[i], order) && rewind_has(i))
                best = i;
        }
        if (!best || hash_picks(order->payload.data, labels[best].pick_count) == labels[best].picks_hash)
            return best;
        differs[best] = true;
    }
}

void saved_points_resume(SavedPoints *points, const Order *order)
{
    size_t best = find_latest(points, order);
    points->labels[best].last_use = ++points->uses;
    points->last_choice = points->labels[best].choice;
    points->last_time = 0;
    rewind_to(best);
}

/* The one that has gone unused for longest, with or without the empty ones. 0 if there is none. */
static size_t least_used(const SavedPoints *points, bool may_be_empty)
{
    size_t least = 0;
    for (size_t i = 1; i < MOST_POINTS; i++) {
        if (!rewind_has(i) && may_be_empty)
            return i;
        if (rewind_has(i) && (!least || points->labels[i].last_use < points->labels[least].last_use))
            least = i;
    }
    return least;
}

static bool is_worth_saving(SavedPoints *points, uint32_t choice, uint32_t usual_choices)
{
    uint32_t share = usual_choices / POINTS_IN_A_RUN, last = points->last_choice;
    /* Early choices have the loading of modules between them. */
    if (points->last_time && choice <= last + (share < last / 2 ? share : last / 2))
        return false;
    int64_t now = nanoseconds(CLOCK_MONOTONIC);
    if (!points->last_time)
        points->last_time = now;
    if (!points->first_time)
        points->first_time = now;
    return now - points->last_time >= LEAST_GAP_NS + (int64_t)(rewind_size() / BYTES_PER_NS_OF_GAP) &&
           points->time_saving <= (now - points->first_time) / MOST_TIME_DIVISOR;
}

bool saved_points_pass(SavedPoints *points, const Path *path, uint32_t usual_choices)
{
    if (!rewind_has(0) || !is_worth_saving(points, path->choices, usual_choices))
        return false;
    size_t point = least_used(points, true), count = BYTES_COUNT(&path->picks, Pick);
    points->labels[point] =
        (Label){path->choices, (uint32_t)count, hash_picks(BYTES_ITEMS(&path->picks, Pick), count), ++points->uses};
    Saving saving;
    int64_t start = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    for (size_t old; (saving = rewind_save(point)) == SAVING_FULL && (old = least_used(points, false));)
        rewind_forget(old);
    points->last_choice = path->choices;
    points->last_time = nanoseconds(CLOCK_MONOTONIC);
    if (saving != SAVING_RESUMED)
        points->time_saving += nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start;
    return saving == SAVING_RESUMED;
}

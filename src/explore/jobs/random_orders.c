#include "explore/jobs/random_orders.h"

#include <math.h>

/* A shuffle departs at nearly every choice, so in a long run it covers a window of this many. */
enum { SHUFFLED_CHOICES = 400 };

void profile_note_write(Profile *profile, uint64_t subject)
{
    uint64_t bit = hash_scramble(subject) % PROFILE_SUBJECT_BITS;
    profile->written[bit / 8] |= 1 << bit % 8;
}

static size_t class_of(const Profile *profile, const Trail *trail, const Option *option)
{
    uint64_t bit = hash_scramble(option->subject) % PROFILE_SUBJECT_BITS;
    bool is_contended = option->subject && profile->written[bit / 8] & 1 << bit % 8;
    return hash_combine(trail_site(trail, option->given).call, is_contended) % PROFILE_CLASSES;
}

void profile_classify(Profile *profile, const Trail *trail, const Option *taken, size_t count)
{
    for (size_t i = 0; i < count; i++)
        profile->class_count += profile->class_sizes[class_of(profile, trail, &taken[i])]++ == 0;
}

static double fraction(uint64_t bits)
{
    return (double)(bits >> 11) * 0x1p-53;
}

/* The same for one operation throughout the run. */
static double trait(const RandomOrder *order, const Option *option, uint64_t which)
{
    return fraction(hash_combine(hash_combine(order->seed, which), option->given));
}

static double draw(RandomOrder *order)
{
    return fraction(random_next(&order->state));
}

void random_order_init(RandomOrder *order, const Profile *profile, const Trail *trail, uint64_t seed)
{
    *order = (RandomOrder){.profile = profile, .trail = trail, .seed = hash_scramble(seed), .state = seed};
    order->shuffles = draw(order) < 0.25;
    order->slow_operations = 1 + (uint32_t)(draw(order) * 4);
    if (order->shuffles && profile->holds > SHUFFLED_CHOICES)
        order->first_choice = (uint32_t)fmax(0, draw(order) * profile->holds - SHUFFLED_CHOICES / 2.0);
}

enum { IS_SLOW, HOW_LONG, OUTLASTS_TIMERS, PRIORITY };

static bool is_slow(RandomOrder *order, const Option *option)
{
    const Profile *profile = order->profile;
    uint32_t class_size = profile->class_sizes[class_of(profile, order->trail, option)];
    double chance = order->slow_operations / (fmax(profile->class_count, 2) * fmax(class_size, 1));
    if (trait(order, option, IS_SLOW) >= fmin(chance, 0.5))
        return false;
    /* Half of them wait for as long as they can. The others wait for any number of choices, short and long alike. */
    double how_long = trait(order, option, HOW_LONG) * 2;
    TableEntry *entry = how_long < 1 ? table_put(&order->first_seen, option->given) : NULL;
    if (!entry)
        return true;
    entry->number = entry->number ? entry->number : order->choices;
    return (double)(order->choices - entry->number) < pow(profile->holds + 2, how_long);
}

static size_t highest_priority(const RandomOrder *order, const Choice *choice)
{
    size_t best = 0;
    for (size_t i = 1; i < choice->count; i++) {
        if (!choice->options[i].delays &&
            trait(order, &choice->options[i], PRIORITY) > trait(order, &choice->options[best], PRIORITY))
            best = i;
    }
    return best;
}

/* The oldest that is not slow. If all are, a timer may come first. */
static size_t pass_over_slow(RandomOrder *order, const Choice *choice)
{
    bool outlasts_timers = true;
    for (size_t i = 0; i < choice->count; i++) {
        const Option *option = &choice->options[i];
        if (option->delays ? outlasts_timers : !is_slow(order, option))
            return i;
        outlasts_timers &= trait(order, option, OUTLASTS_TIMERS) < 0.6;
    }
    return highest_priority(order, choice);
}

static size_t shuffle(RandomOrder *order, const Choice *choice)
{
    if (order->choices < order->first_choice || order->choices > order->first_choice + SHUFFLED_CHOICES)
        return 0;
    if (choice->options[choice->count - 1].delays && draw(order) * (order->profile->holds + 2) < 1)
        return choice->count - 1;
    return highest_priority(order, choice);
}

size_t random_order_choose(RandomOrder *order, const Choice *choice)
{
    if (choice->kind != DEPARTURE_HOLD) {
        bool departs = draw(order) * (order->profile->values + 2) < order->slow_operations / 2.0;
        return departs ? 1 + (size_t)(draw(order) * (double)(choice->count - 1)) : 0;
    }
    /* Steps are offered only where they conflict, so each order of them is worth as much as any other. */
    if (choice->options[0].sort == HAPPENING_STEP)
        return (size_t)(draw(order) * (double)choice->count);
    order->choices++;
    return order->shuffles ? shuffle(order, choice) : pass_over_slow(order, choice);
}

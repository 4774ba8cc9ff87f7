/* Random orders, which reach deep bugs long before the systematic search does.
 *
 * They follow PCT (Burckhardt et al., ASPLOS 2010) in giving operations random priorities, since a bug mostly needs a
 * few operations to be slow and does not care about the others. */
#pragma once

#include "schedule/schedule.h"

enum { PROFILE_CLASSES = 1024, PROFILE_SUBJECT_BITS = 1 << 15 };

/* What the default order did. Operations fall into classes, by the call that started them and by whether
 * something changes what they touch. Each class is equally likely to have a slow member, so one rename is not lost
 * among a hundred reads. */
typedef struct Profile {
    uint32_t holds, values; /* How many choices of each sort. */
    uint32_t class_count;
    uint32_t class_sizes[PROFILE_CLASSES];
    uint8_t written[PROFILE_SUBJECT_BITS / 8];
} Profile;

void profile_note_write(Profile *profile, uint64_t subject);

/* `taken` holds the Option that each of the default order's holds took. */
void profile_classify(Profile *profile, const Trail *trail, const Option *taken, size_t count);

typedef struct RandomOrder {
    const Profile *profile;
    const Trail *trail;
    uint64_t seed, state;
    bool shuffles;
    uint32_t slow_operations;
    uint32_t choices, first_choice;
    Table first_seen; /* When each slow operation was first passed over. */
} RandomOrder;

void random_order_init(RandomOrder *order, const Profile *profile, const Trail *trail, uint64_t seed);
size_t random_order_choose(RandomOrder *order, const Choice *choice);

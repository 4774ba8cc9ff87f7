/* What a run did, in terms that let a search tell the rare from the routine, and the related from the unrelated. */
#pragma once

#include "engine/engine.h"
#include "schedule/choice.h"

/* Where in the code an operation was started. Each is a hash, so a collision only misleads the search a little. */
typedef struct Site {
    uint32_t call;   /* Its kind and the whole stack. The turns of a loop agree in it, in every order. */
    uint16_t origin; /* The latest call of the program's that led to it. */
    uint16_t file;   /* The file of that call. */
} Site;

typedef enum Sight { SIGHT_EVENT, SIGHT_STEP, SIGHT_MOMENT, SIGHT_VALUE } Sight;

/* Something that happened, or a value that was chosen. */
typedef struct Sighting {
    Cause operation;
    Site site;
    uint32_t subject; /* Such as a path's hash, or 0. */
    uint32_t choice;  /* How many choices came before it. It was one itself if it had several options. */
    uint8_t options, chosen;
    uint8_t sight;
} Sighting;

typedef struct Trail {
    bool is_kept;
    Table sites;     /* By cause. */
    Bytes sightings; /* Of Sighting. A long run's later ones are left out. */
} Trail;

enum { MOST_SIGHTINGS = 1 << 15 };

/* As names_introduce. */
void trail_introduce(Trail *trail, Cause cause, const char *kind, Cause parent, JSContext *ctx);

Site trail_site(const Trail *trail, Cause cause);

/* Fills in its site. */
void trail_add(Trail *trail, Sighting sighting);

void trail_free(Trail *trail);

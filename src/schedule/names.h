/* What is known of names, so that tokens and reports can say them in words. */
#pragma once

#include "base/cause.h"
#include "schedule/trail.h"

/* What a report says of a name. Each text may be NULL, and lasts as long as the Names. */
typedef struct Description {
    const char *title;   /* What it is, if its kind does not say: "the response". */
    const char *operand; /* What it is about, with the word that joins the two: "of prices.json". */
    const char *path;    /* The file's whole path, to tell two of one name apart. */
    const char *place;   /* "file:line" in the user's own code, or failing that in a package. */
    const char *package; /* That which started it, if the user's code was not on the stack. */
    const char *process; /* That which started it, unless it is the first. */
    bool is_descendant;  /* `place` is that of an earlier operation, which led to this one. */
    Cause about, other;  /* For a step or an aside: the operations that it concerns. */
    uint64_t serial;     /* Counts up, in the order of naming. The trips of one call share it. */
} Description;

typedef struct Names {
    Table kinds; /* The word behind the top bits of each cause. */
    /* For shrinking: operations are named by their kind, their key and a count, so that they keep their names when
     * something else comes to be their parent, as the last of a Promise.all does. */
    bool ignores_parents;
    Trail trail;
    /* Finding places is slow, so only runs that are to be explained keep the rest. */
    bool describes;
    Table descriptions, texts;
    /* The place in the user's code that led to the tick or the microtask that is running, or NULL. */
    const char *origin;
    const char *process; /* That which is running, as in Description. */
} Names;

/* Tells of a new name. `kind` is NULL for one that goes on from its parent, and is described as that is. With `ctx`,
 * its place is that of the running script; failing that, it is the parent's. */
void names_introduce(Names *names, Cause cause, const char *kind, Cause parent, JSContext *ctx);

/* Keeps a copy of the word. False if memory ran out. */
bool names_learn_kind(Names *names, const char *kind);
const char *names_kind(const Names *names, Cause cause);

/* NULL unless `describes` was on. */
Description *names_description(const Names *names, Cause cause);

/* A copy that lasts as long as the Names. NULL if memory ran out. */
const char *names_text(Names *names, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The running script's place in the user's own code, or else `origin`. */
const char *names_own_place(Names *names, JSContext *ctx);

void names_free(Names *names);

/* One program on the three hosts, side by side. */
#pragma once

#include "explore/search/search.h"

enum { HOST_COUNT = 3 };
extern const Host *const COMPARED_HOSTS[HOST_COUNT];

typedef struct Comparison {
    Bytes text;               /* For a terminal. */
    Bytes json;               /* For a page: a comma and its `comparison`, as in viewer/overviews/format.ts. */
    Bytes tokens[HOST_COUNT]; /* Of each default order; empty if that host cannot run the program. */
} Comparison;

/* `options` says how to search on each host. If no host can run the program, returns false with `problem`. */
bool compare_hosts(const SearchOptions *options, size_t width, bool colours, Comparison *comparison, Bytes *problem);
void comparison_free(Comparison *comparison);

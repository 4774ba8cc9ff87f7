/* One program on the three hosts, side by side. */
#pragma once

#include "explore/search/search.h"

/* `options` says how to search on each host. If no host can run the program, returns false with `problem`. */
bool compare_hosts(const SearchOptions *options, size_t width, bool colours, Bytes *out, Bytes *problem);

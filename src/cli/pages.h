/* The pages that hold several runs. Each function returns 0, or 2 after saying why its page was not written. */
#pragma once

#include "cli/options.h"
#include "explore/compare.h"

enum { MOST_MAPPED_OUTCOMES = 64 };

/* Ends the process if a page cannot go to this path, which may be NULL. It is better to know before a search. */
void page_check_path(const Options *options, const char *option, const char *path);

/* `explore --trace`, `explore --map` and `compare --trace`. */
int page_of_failure(const Options *options, const SearchOptions *search, Report *report);
int page_of_map(const Options *options, const SearchOptions *search, Report *report);
int page_of_hosts(const Options *options, const SearchOptions *search, Comparison *comparison);

/* What Linux tells a process of its own memory. Nothing here allocates, since it runs while memory is being rewound. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_REGIONS = 1024, ENTRIES_PER_READ = 4096 };

typedef struct Region {
    char *start, *end;
    int protection;
    bool is_own;   /* Private and writable. */
    bool is_plain; /* Private, with no file behind it. */
    bool has_file, is_stack;
} Region;

typedef struct Layout {
    Region regions[MOST_REGIONS]; /* By address. */
    size_t count;
} Layout;

typedef struct Survey {
    size_t page_size;
    int pagemap, statm;
    uint64_t entries[ENTRIES_PER_READ];
    char text[MOST_REGIONS * 256];
} Survey;

/* `written` is in a page that has changed since the fork. False if the system does not tell of such changes. */
bool survey_open(Survey *survey, const void *written, long faults_before);

long survey_faults(void);
long survey_mapped_pages(const Survey *survey);
bool survey_layout(Survey *survey, Layout *layout);

/* Calls `visit` for each page that has contents in the process's own regions, by address, until it returns false.
 * A page `is_changed` if it is no longer shared with the parent process. `cursor` starts at 0, and is the visitor's. */
bool survey_pages(Survey *survey, const Region *regions, size_t count,
                  bool (*visit)(char *page, bool is_changed, size_t *cursor));

/* Lists the parts of `now` that are not in `old`, whose stack is made to grow as it has. False if some of `old` has
 * gone or changed. */
bool layout_find_added(Layout *old, const Layout *now, Layout *added);

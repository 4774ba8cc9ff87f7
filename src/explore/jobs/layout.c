#include "explore/jobs/layout.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* https://docs.kernel.org/admin-guide/mm/pagemap.html */
#define PAGE_PRESENT ((uint64_t)1 << 63)
#define PAGE_SWAPPED ((uint64_t)1 << 62)
#define PAGE_EXCLUSIVE ((uint64_t)1 << 56)

static bool read_entries(Survey *survey, const void *address, size_t count)
{
    size_t size = count * sizeof(uint64_t);
    off_t offset = (off_t)((uintptr_t)address / survey->page_size * sizeof(uint64_t));
    return pread(survey->pagemap, survey->entries, size, offset) == (ssize_t)size;
}

bool survey_open(Survey *survey, const void *written, long faults_before)
{
    survey->page_size = (size_t)sysconf(_SC_PAGESIZE);
    survey->pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    survey->statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    /* Some sandboxes offer these files but count nothing. */
    return read_entries(survey, written, 1) && survey->entries[0] & PAGE_EXCLUSIVE && survey_faults() > faults_before &&
           survey_mapped_pages(survey) > 0;
}

long survey_faults(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt + usage.ru_majflt;
}

long survey_mapped_pages(const Survey *survey)
{
    char text[32] = "";
    return pread(survey->statm, text, sizeof text - 1, 0) > 0 ? strtol(text, NULL, 10) : -1;
}

bool survey_layout(Survey *survey, Layout *layout)
{
    int file = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    size_t length = 0;
    for (ssize_t got; (got = read(file, survey->text + length, sizeof survey->text - 1 - length)) > 0;)
        length += (size_t)got;
    close(file);
    survey->text[length] = '\0';

    /* A line is "start-end perms offset device inode name". */
    layout->count = 0;
    char *line = survey->text;
    for (char *end, *at; layout->count < MOST_REGIONS && (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        Region *region = &layout->regions[layout->count++];
        region->start = (char *)strtoul(line, &at, 16);
        region->end = (char *)strtoul(at + 1, &at, 16);
        region->protection = (at[1] == 'r') * PROT_READ | (at[2] == 'w') * PROT_WRITE | (at[3] == 'x') * PROT_EXEC;
        region->has_file = strchr(at, '/') != NULL;
        region->is_own = at[2] == 'w' && at[4] == 'p';
        region->is_plain = at[4] == 'p' && !region->has_file;
        region->is_stack = strstr(at, "[stack]") != NULL;
    }
    return length > 0 && length < sizeof survey->text - 1 && !*line;
}

bool survey_pages(Survey *survey, const Region *regions, size_t count,
                  bool (*visit)(char *page, bool is_changed, size_t *cursor))
{
    size_t cursor = 0;
    for (const Region *region = regions; region < regions + count; region++) {
        for (char *page = region->start; region->is_own && page < region->end;) {
            size_t left = (size_t)(region->end - page) / survey->page_size;
            size_t batch = left < ENTRIES_PER_READ ? left : ENTRIES_PER_READ;
            if (!read_entries(survey, page, batch))
                return false;
            for (size_t i = 0; i < batch; i++, page += survey->page_size) {
                uint64_t entry = survey->entries[i];
                bool has_contents = region->has_file || entry & (PAGE_PRESENT | PAGE_SWAPPED);
                if (has_contents && !visit(page, entry & (PAGE_EXCLUSIVE | PAGE_SWAPPED), &cursor))
                    return false;
            }
        }
    }
    return true;
}

static void grow_stack(Layout *old, const Region *stack)
{
    for (Region *region = old->regions; region < old->regions + old->count; region++) {
        if (region->is_stack)
            region->start = stack->start;
    }
}

bool layout_find_added(Layout *old, const Layout *now, Layout *added)
{
    const Region *known = old->regions, *last = known + old->count;
    size_t kept = 0, whole = 0;
    added->count = 0;
    for (const Region *region = now->regions; region < now->regions + now->count; region++) {
        if (region->is_stack)
            grow_stack(old, region);
        for (char *at = region->start, *end; at < region->end; at = end) {
            while (known < last && known->end <= at)
                known++;
            bool is_old = known < last && known->start <= at;
            end = known == last ? region->end : is_old ? known->end : known->start;
            end = end < region->end ? end : region->end;
            if (is_old) {
                kept += known->is_own == region->is_own ? (size_t)(end - at) : 0;
                continue;
            }
            if (added->count == MOST_REGIONS)
                return false;
            Region *part = &added->regions[added->count++];
            *part = *region;
            part->start = at;
            part->end = end;
        }
    }
    for (known = old->regions; known < last; known++)
        whole += (size_t)(known->end - known->start);
    return kept == whole;
}

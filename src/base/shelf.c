#include "base/shelf.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/hash.h"

enum { SLOTS = 1 << 16, MOST_PROBES = 64, ROOM = 256 << 20 };

typedef struct Slot {
    _Atomic uint64_t key;
    _Atomic uint64_t place; /* Its start and its length, a half each. It is set last, and is 0 until then. */
} Slot;

struct Shelf {
    _Atomic uint64_t used;
    Slot slots[SLOTS];
    char bytes[ROOM];
};

Shelf *shelf_open(const char *path)
{
    int file = path ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    bool is_ready = !path || (ftruncate(file, sizeof(Shelf)) == 0 && !posix_fallocate(file, 0, offsetof(Shelf, bytes)));
    int flags = MAP_SHARED | MAP_NORESERVE | (path ? 0 : MAP_ANONYMOUS);
    void *memory = is_ready ? mmap(NULL, sizeof(Shelf), PROT_READ | PROT_WRITE, flags, file, 0) : MAP_FAILED;
    close(file);
    return memory == MAP_FAILED ? NULL : memory;
}

static size_t slot_for(uint64_t key, size_t probe)
{
    return (hash_scramble(key) + probe) % SLOTS;
}

const void *shelf_find(const Shelf *shelf, uint64_t key, size_t *length)
{
    for (size_t probe = 0; shelf && probe < MOST_PROBES; probe++) {
        const Slot *slot = &shelf->slots[slot_for(key, probe)];
        uint64_t found = slot->key, place = slot->place;
        *length = (uint32_t)place;
        if (!found || (found == key && place))
            return found ? shelf->bytes + (place >> 32) : NULL;
    }
    return NULL;
}

/* A write to a page for which the disk has no room would raise SIGBUS. */
static bool has_room(char *start, size_t length)
{
    size_t offset = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    return madvise(start - offset, length + offset, MADV_POPULATE_WRITE) == 0 || errno == EINVAL;
}

void shelf_keep(Shelf *shelf, uint64_t key, const void *bytes, size_t length)
{
    if (!shelf || !length || length >= ROOM)
        return;
    uint64_t start = atomic_fetch_add(&shelf->used, length);
    if (start + length >= ROOM || !has_room(shelf->bytes + start, length))
        return;
    memcpy(shelf->bytes + start, bytes, length);
    for (size_t probe = 0; probe < MOST_PROBES; probe++) {
        Slot *slot = &shelf->slots[slot_for(key, probe)];
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&slot->key, &found, key) || found == key) {
            slot->place = start << 32 | length;
            return;
        }
    }
}

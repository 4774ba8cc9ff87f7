#include "schedule/trail.h"

#include "engine/stacks.h"

_Static_assert(sizeof(Site) == sizeof(uint64_t), "a site is kept as a table's number");

Site trail_site(const Trail *trail, Cause cause)
{
    Site site = {0};
    const TableEntry *entry = cause ? table_find(&trail->sites, cause) : NULL;
    if (entry)
        memcpy(&site, &entry->number, sizeof site);
    return site;
}

void trail_introduce(Trail *trail, Cause cause, const char *kind, Cause parent, JSContext *ctx)
{
    if (!cause || BYTES_COUNT(&trail->sightings, Sighting) == MOST_SIGHTINGS)
        return;
    Site site = trail_site(trail, parent);
    if (kind) {
        uint64_t file = 0, stack = ctx ? stacks_fingerprint(ctx, &file) : 0;
        if (file) {
            site.origin = (uint16_t)stack;
            site.file = (uint16_t)hash_scramble(file);
        }
        site.call = (uint32_t)hash_combine(stack + site.origin, cause >> CAUSE_ID_BITS);
    }
    TableEntry *entry = table_put(&trail->sites, cause);
    if (entry)
        memcpy(&entry->number, &site, sizeof site);
}

void trail_add(Trail *trail, Sighting sighting)
{
    if (!trail->is_kept || BYTES_COUNT(&trail->sightings, Sighting) == MOST_SIGHTINGS)
        return;
    sighting.site = trail_site(trail, sighting.operation);
    bytes_append(&trail->sightings, &sighting, sizeof sighting);
}

void trail_free(Trail *trail)
{
    table_free(&trail->sites);
    bytes_free(&trail->sightings);
}

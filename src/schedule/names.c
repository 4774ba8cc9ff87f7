/* What the schedule knows of names, so that tokens and reports can say them in words. */
#include <stdlib.h>

#include "engine/values.h"
#include "schedule/schedule.h"

/* Describing costs memory for each name, so a very long run goes without the places of its later ones. */
enum { MOST_DESCRIPTIONS = 1 << 18 };

static bool learn(Schedule *schedule, Cause cause, const char *kind)
{
    TableEntry *entry = table_put(&schedule->kinds, cause >> CAUSE_ID_BITS);
    if (entry && !entry->pointer)
        entry->pointer = strdup(kind);
    return entry && entry->pointer;
}

bool schedule_learn_kind(Schedule *schedule, const char *kind)
{
    return learn(schedule, cause_make(kind, 0), kind);
}

const char *schedule_kind(const Schedule *schedule, Cause cause)
{
    const char *kind = table_get(&schedule->kinds, cause >> CAUSE_ID_BITS);
    return kind ? kind : "event";
}

Description *schedule_description(const Schedule *schedule, Cause cause)
{
    return cause ? table_get(&schedule->descriptions, cause) : NULL;
}

void schedule_introduce(Schedule *schedule, Cause cause, const char *kind, Cause parent, JSContext *ctx)
{
    if (kind)
        learn(schedule, cause, kind);
    if (!schedule->describes || !cause || schedule->descriptions.count >= MOST_DESCRIPTIONS ||
        schedule_description(schedule, cause))
        return;
    const Description *inherited = schedule_description(schedule, parent);
    TableEntry *entry = table_put(&schedule->descriptions, cause);
    Description *description = entry ? entry->pointer = calloc(1, sizeof(Description)) : NULL;
    if (!description)
        return;
    Bytes place = {0};
    if (ctx && values_place(ctx, &place))
        description->place = strdup(bytes_text(&place));
    else if (inherited && inherited->place)
        description->place = strdup(inherited->place);
    bytes_free(&place);
    if (!kind && inherited && inherited->detail)
        description->detail = strdup(inherited->detail);
    if (!kind && inherited)
        description->aspect = inherited->aspect;
}

void schedule_detail(Schedule *schedule, Cause cause, const char *detail)
{
    Description *description = schedule_description(schedule, cause);
    if (description && !description->detail)
        description->detail = strdup(detail);
}

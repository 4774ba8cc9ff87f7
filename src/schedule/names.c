#include "schedule/names.h"

#include <stdarg.h>
#include <stdlib.h>

#include "engine/values.h"

#define PACKAGES "/node_modules/"

/* Describing costs memory for each name, so a very long run goes without the places of its later ones. */
enum { MOST_DESCRIPTIONS = 1 << 18, LONGEST_TEXT = 4096 };

static const char *keep_copy(Table *table, uint64_t key, const char *text)
{
    TableEntry *entry = table_put(table, key);
    if (entry && !entry->pointer)
        entry->pointer = strdup(text);
    return entry ? entry->pointer : NULL;
}

bool names_learn_kind(Names *names, const char *kind)
{
    return keep_copy(&names->kinds, cause_make(kind, 0) >> CAUSE_ID_BITS, kind);
}

const char *names_kind(const Names *names, Cause cause)
{
    const char *kind = table_get(&names->kinds, cause >> CAUSE_ID_BITS);
    return kind ? kind : "event";
}

Description *names_description(const Names *names, Cause cause)
{
    return cause ? table_get(&names->descriptions, cause) : NULL;
}

const char *names_text(Names *names, const char *format, ...)
{
    char text[LONGEST_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return keep_copy(&names->texts, hash_text(text) | 1, text);
}

static const char *script_place(Names *names, JSContext *ctx)
{
    Bytes place = {0};
    const char *kept = ctx && values_place(ctx, &place) ? names_text(names, "%s", bytes_text(&place)) : NULL;
    bytes_free(&place);
    return kept;
}

/* The name of the package that a place is in, or NULL. */
static const char *package_of(Names *names, const char *place)
{
    const char *name = NULL;
    for (const char *at = place; at && (at = strstr(at, PACKAGES));)
        name = at += strlen(PACKAGES);
    if (!name)
        return NULL;
    size_t length = strcspn(name, "/");
    if (name[0] == '@' && name[length])
        length += 1 + strcspn(name + length + 1, "/");
    return names_text(names, "%.*s", (int)length, name);
}

const char *names_own_place(Names *names, JSContext *ctx)
{
    const char *place = script_place(names, ctx);
    return place && !strstr(place, PACKAGES) ? place : names->origin;
}

static void find_place(Names *names, Description *made, const Description *parent, bool continues, JSContext *ctx)
{
    const char *place = script_place(names, ctx);
    made->package = package_of(names, place);
    if (place && !made->package) {
        made->place = place;
    } else if (ctx && names->origin) {
        made->place = names->origin;
    } else if (parent && parent->place && !(place && strstr(parent->place, PACKAGES))) {
        made->place = parent->place;
        made->is_descendant = parent->is_descendant || made->package || (ctx && !continues);
        made->serial = continues && !made->package ? parent->serial : made->serial;
        made->package = strstr(made->place, PACKAGES) ? NULL : made->package ? made->package : parent->package;
    } else {
        made->place = place;
        made->package = NULL;
    }
}

void names_introduce(Names *names, Cause cause, const char *kind, Cause parent, JSContext *ctx)
{
    if (kind)
        keep_copy(&names->kinds, cause >> CAUSE_ID_BITS, kind);
    if (names->trail.is_kept)
        trail_introduce(&names->trail, cause, kind, parent, ctx);
    if (!names->describes || !cause || names->descriptions.count >= MOST_DESCRIPTIONS ||
        names_description(names, cause))
        return;
    const Description *inherited = names_description(names, parent);
    TableEntry *entry = table_put(&names->descriptions, cause);
    Description *made = entry ? entry->pointer = calloc(1, sizeof(Description)) : NULL;
    if (!made)
        return;
    /* One call, such as readFile, can take several trips. A stream's next write is another call's. */
    bool continues = kind && cause >> CAUSE_ID_BITS == parent >> CAUSE_ID_BITS && strcmp(kind, "write") != 0;
    if (!kind && inherited)
        *made = *inherited;
    /* The next of a series is a new operation, and another use of a name is not. */
    if (kind || cause == cause_next(parent))
        made->serial = names->descriptions.count;
    if (kind)
        made->process = names->process;
    if (kind)
        find_place(names, made, inherited, continues, ctx);
}

void names_free(Names *names)
{
    Table *tables[] = {&names->kinds, &names->descriptions, &names->texts};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (size_t at = 0; at < tables[i]->capacity; at++) {
            if (tables[i]->entries[at].key)
                free(tables[i]->entries[at].pointer);
        }
        table_free(tables[i]);
    }
    trail_free(&names->trail);
}

#include "api/late_library.h"

#include "loop/forks.h"

const void *late_library_load(JSContext *ctx, const LateLibrary *library)
{
    void **table = (void **)engine_part(ctx, &library->table);
    if (!table || table[library->table.size / sizeof *table - 1])
        return (const void *)table;
    loop_note_library(loop_of(ctx), library->file);
    const char *failure = dynamic_load(library->file, library->names, (void *)table);
    if (!failure)
        return (const void *)table;
    values_throw(ctx, "Error", "ERR_RONDO_UNSUPPORTED", "%s needs %s: %s", library->purpose, library->file, failure);
    return NULL;
}

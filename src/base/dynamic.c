#include "base/dynamic.h"

#include <dlfcn.h>
#include <string.h>

const char *dynamic_load(const char *file, const char *names, void *table)
{
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return dlerror();
    for (void **slot = (void **)table; *names; names += strlen(names) + 1, slot++) {
        *slot = dlsym(library, names);
        if (!*slot)
            return dlerror();
    }
    return NULL;
}

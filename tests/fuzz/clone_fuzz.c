/* Any bytes are safe to read as a clone. Whatever value they give must survive being written and read unchanged. */
#include <assert.h>

#include "api/messaging/port.h"
#include "runtime/runtime.h"

/* Takes the value. Returns false if it cannot be cloned, as when memory runs out. */
static bool write_clone(JSContext *ctx, Clone *clone, JSValue value)
{
    bool written = !JS_IsException(value) && clone_write(ctx, clone, value, JS_UNDEFINED, &port_transferable, NULL);
    JS_FreeValue(ctx, value);
    JS_FreeValue(ctx, JS_GetException(ctx));
    return written;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Runtime *runtime;
    if (!runtime) {
        RuntimeOptions options = {runtime_find_host("node"), .memory_limit = 64 << 20, .stack_size = 4 << 20};
        runtime = runtime_new(&options);
    }
    JSContext *ctx = runtime->loop->ctx;
    Clone clones[4] = {0};
    bytes_append(&clones[0].data, data, size);

    /* The first two rounds settle what the format leaves open, such as an error's message that is not a string. */
    size_t rounds = 1;
    while (rounds < COUNT_OF(clones) && write_clone(ctx, &clones[rounds], clone_read(ctx, &clones[rounds - 1], NULL)))
        rounds++;
    if (rounds == COUNT_OF(clones)) {
        assert(clones[2].data.length == clones[3].data.length);
        assert(memcmp(clones[2].data.data, clones[3].data.data, clones[2].data.length) == 0);
    }
    for (size_t i = 0; i < COUNT_OF(clones); i++)
        clone_free(&clones[i]);
    return 0;
}

/* The one step of `path` that looks at every character. */
#include <string.h>

#include "engine/values.h"

/* `out` has room for `length` bytes. */
static size_t collapse(const char *path, size_t length, bool is_rooted, char *out)
{
    size_t size = 0, climbed = 0; /* `climbed` is the size of the leading run of "..". */
    for (const char *at = path, *end = path + length, *slash; at < end; at = slash + 1) {
        slash = memchr(at, '/', end - at);
        slash = slash ? slash : end;
        size_t count = slash - at;
        bool is_parent = count == 2 && at[0] == '.' && at[1] == '.';
        if (is_parent && size > climbed) {
            const char *last = memrchr(out, '/', size);
            size = last ? (size_t)(last - out) : 0;
        } else if (count > 0 && !(count == 1 && *at == '.') && !(is_parent && is_rooted)) {
            if (size > 0)
                out[size++] = '/';
            memcpy(out + size, at, count);
            size += count;
            climbed = is_parent ? size : climbed;
        }
    }
    return size;
}

static JSValue collapse_segments(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    size_t length;
    const char *path = JS_ToCStringLen(ctx, &length, argv[0]);
    char *out = path ? js_malloc(ctx, length + 1) : NULL;
    JSValue result =
        out ? JS_NewStringLen(ctx, out, collapse(path, length, JS_ToBool(ctx, argv[1]), out)) : JS_EXCEPTION;
    js_free(ctx, out);
    JS_FreeCString(ctx, path);
    return result;
}

JSValue path_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry FUNCTIONS[] = {JS_CFUNC_DEF("collapse", 2, collapse_segments)};
    return values_new_object(ctx, FUNCTIONS, COUNT_OF(FUNCTIONS));
}

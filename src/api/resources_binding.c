#include "api/resources.h"

static const PartType counts_part = {.size = RESOURCE_KIND_COUNT * sizeof(int)};

static void add(Loop *loop, ResourceKind kind, int change)
{
    int *counts = parts_get(&loop->engine.parts, &counts_part);
    if (counts)
        counts[kind] += change;
}

void resource_hold(Loop *loop, ResourceKind kind)
{
    loop_ref(loop);
    add(loop, kind, 1);
}

void resource_release(Loop *loop, ResourceKind kind)
{
    loop_unref(loop);
    add(loop, kind, -1);
}

static JSValue count(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const int *counts = engine_part(ctx, &counts_part);
    JSValue list = counts ? JS_NewArray(ctx) : JS_EXCEPTION;
    for (uint32_t kind = 0; counts && kind < RESOURCE_KIND_COUNT; kind++)
        values_set_item(ctx, &list, kind, JS_NewInt32(ctx, counts[kind]));
    return list;
}

JSValue resources_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry members[] = {JS_CFUNC_DEF("count", 0, count)};
    return values_new_object(ctx, members, COUNT_OF(members));
}

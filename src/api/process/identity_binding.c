/* binding('identity'): changes the user and the groups that the process runs as. */
#include "loop/loop.h"
#include "world/system.h"

static JSValue find(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    World *world = loop_of(ctx)->world;
    const char *name = JS_ToCString(ctx, argv[1]);
    if (!name)
        return JS_EXCEPTION;
    int64_t id = world->system->find_identity(world, JS_ToBool(ctx, argv[0]), name);
    JS_FreeCString(ctx, name);
    return JS_NewInt64(ctx, id);
}

static JSValue change(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int which)
{
    Loop *loop = loop_of(ctx);
    size_t size;
    const void *ids = values_bytes(ctx, argv[0], &size);
    if (!ids)
        return JS_EXCEPTION;
    int error =
        loop->stopped ? 0 : loop->world->system->change_identity(loop->world, which, ids, size / sizeof(uint32_t));
    return loop->stopped ? loop_throw_stop(loop) : JS_NewInt32(ctx, error);
}

static const JSCFunctionListEntry members[] = {
    JS_CFUNC_DEF("find", 2, find),
    JS_CFUNC_MAGIC_DEF("setuid", 1, change, IDENTITY_USER),
    JS_CFUNC_MAGIC_DEF("seteuid", 1, change, IDENTITY_EFFECTIVE_USER),
    JS_CFUNC_MAGIC_DEF("setgid", 1, change, IDENTITY_GROUP),
    JS_CFUNC_MAGIC_DEF("setegid", 1, change, IDENTITY_EFFECTIVE_GROUP),
    JS_CFUNC_MAGIC_DEF("setgroups", 1, change, IDENTITY_GROUPS),
    JS_CFUNC_MAGIC_DEF("initgroups", 1, change, IDENTITY_GROUPS_OF_USER),
};

JSValue identity_binding(JSContext *ctx)
{
    return values_new_object(ctx, members, COUNT_OF(members));
}

/* Answers that are made in memory may be late. This also notices that the program replaces `fetch` or
 * `XMLHttpRequest`, and lib/web/fetch/mocks does the rest. */
#include "api/natives.h"
#include "loop/door.h"

static const char *const clients[] = {"fetch", "XMLHttpRequest"};

typedef struct ClientNames {
    JSRuntime *rt;
    JSAtom atoms[COUNT_OF(clients)];
} ClientNames;

static void free_names(void *part)
{
    ClientNames *names = part;
    for (size_t i = 0; names->rt && i < COUNT_OF(clients); i++)
        JS_FreeAtomRT(names->rt, names->atoms[i]);
    *names = (ClientNames){0};
}

JSValue mocks_screen_global(JSContext *ctx, JSAtom name, JSValueConst value, bool is_getter)
{
    static const PartType names_part = {.size = sizeof(ClientNames), .close = free_names};
    ClientNames *names = engine_part(ctx, &names_part);
    if (!names)
        return JS_EXCEPTION;
    for (size_t i = 0; !names->rt && i < COUNT_OF(clients); i++)
        names->atoms[i] = JS_NewAtom(ctx, clients[i]);
    names->rt = JS_GetRuntime(ctx);
    if (name != names->atoms[0] && name != names->atoms[1])
        return JS_UNINITIALIZED;
    if (!JS_IsFunction(ctx, value))
        return JS_DupValue(ctx, value);
    JSValue argv[] = {JS_AtomToString(ctx, name), value, JS_NewBool(ctx, is_getter)};
    JSValue result =
        JS_IsException(argv[0]) ? JS_EXCEPTION : library_call(ctx, "web/fetch/mocks", "screen", COUNT_OF(argv), argv);
    JS_FreeValue(ctx, argv[0]);
    return result;
}

static JSValue may_be_late(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const Loop *loop = loop_of(ctx);
    if (loop->setup->local_network)
        loop_findings(loop)->facts.left_alone |= CHANCE_NETWORK;
    return JS_NewBool(ctx, !loop->setup->local_network);
}

static JSValue choose_lateness(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    int source;
    if (!loop->world->core->choose_lateness)
        return JS_NewInt32(ctx, 0);
    const char *title = JS_ToInt32(ctx, &source, argv[1]) ? NULL : JS_ToCString(ctx, argv[0]);
    if (!title)
        return JS_EXCEPTION;
    uint32_t lateness = loop->world->core->choose_lateness(loop->world, title, (LateSource)source);
    JS_FreeCString(ctx, title);
    return loop->stopped ? loop_throw_stop(loop) : JS_NewUint32(ctx, lateness);
}

JSValue lateness_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry functions[] = {JS_CFUNC_DEF("mocksMayBeLate", 0, may_be_late),
                                                     JS_CFUNC_DEF("choose", 2, choose_lateness)};
    return values_new_object(ctx, functions, COUNT_OF(functions));
}

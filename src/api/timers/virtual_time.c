/* Date and Math.random, answered by the world. */
#include "api/natives.h"
#include "loop/door.h"

static JSValue date_now(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    World *world = loop_of(ctx)->world;
    loop_findings(world->loop)->facts.left_alone |= CHANCE_DATE;
    loop_before_reading(world->loop);
    return JS_NewInt64(ctx, world->core->wall_time(world) / NS_PER_MS);
}

/* Stands in for Date, which is `original`. With `new`, `target` is new.target. */
static JSValue construct_date(JSContext *ctx, JSValueConst target, int argc, JSValueConst *argv, int magic,
                              JSValue *original)
{
    bool constructs = JS_IsConstructor(ctx, target);
    if (constructs && argc > 0)
        return JS_CallConstructor2(ctx, *original, target, argc, argv);
    JSValue now = date_now(ctx, JS_UNDEFINED, 0, NULL);
    JSValue date = JS_CallConstructor2(ctx, *original, constructs ? target : *original, 1, &now);
    if (constructs || JS_IsException(date))
        return date;
    JSValue text = JS_ToString(ctx, date);
    JS_FreeValue(ctx, date);
    return text;
}

static JSValue math_random(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    World *world = loop_of(ctx)->world;
    uint64_t bits = 0;
    world->core->random(world, &bits, sizeof bits);
    return JS_NewFloat64(ctx, (double)(bits >> 11) * 0x1p-53);
}

static bool define(JSContext *ctx, JSValueConst object, const char *name, JSValue value, int flags)
{
    return !JS_IsException(value) && JS_DefinePropertyValueStr(ctx, object, name, value, flags) > 0;
}

bool virtual_time_install(JSContext *ctx)
{
    enum { METHOD = JS_PROP_CONFIGURABLE | JS_PROP_WRITABLE };
    JSValue global = JS_GetGlobalObject(ctx);
    JSValue math = JS_GetPropertyStr(ctx, global, "Math"), original = JS_GetPropertyStr(ctx, global, "Date");
    JSValue prototype = JS_GetPropertyStr(ctx, original, "prototype");
    JSValue date = JS_NewCFunctionData(ctx, construct_date, 7, 0, 1, &original);
    bool installed = !JS_IsException(math) && !JS_IsException(date) && JS_SetConstructorBit(ctx, date, true) &&
                     JS_SetConstructor(ctx, date, prototype) >= 0 &&
                     define(ctx, date, "name", JS_NewString(ctx, "Date"), JS_PROP_CONFIGURABLE) &&
                     define(ctx, date, "now", JS_NewCFunction(ctx, date_now, "now", 0), METHOD) &&
                     define(ctx, date, "parse", JS_GetPropertyStr(ctx, original, "parse"), METHOD) &&
                     define(ctx, date, "UTC", JS_GetPropertyStr(ctx, original, "UTC"), METHOD) &&
                     define(ctx, global, "Date", JS_DupValue(ctx, date), METHOD) &&
                     define(ctx, math, "random", JS_NewCFunction(ctx, math_random, "random", 0), METHOD);
    values_free(ctx, (JSValue[]){global, math, original, prototype, date}, 5);
    return installed;
}

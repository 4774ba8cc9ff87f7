/* setTimeout, setInterval and setImmediate, with the objects that they return on Node. */
#include <math.h>

#include "api/natives.h"
#include "hosts/browser/browser.h"
#include "hosts/node/immediates.h"
#include "hosts/node/phases.h"

enum { TIMEOUT, INTERVAL, INTERNAL };

static bool warn(JSContext *ctx, const char *name, JSValueConst delay, const char *problem)
{
    const char *number = JS_ToCString(ctx, delay);
    if (!number)
        return false;
    char text[160];
    snprintf(text, sizeof text, "%s %s.\nTimeout duration was set to 1.", number, problem);
    JS_FreeCString(ctx, number);
    JSValue words[] = {JS_NewString(ctx, text), JS_NewString(ctx, name)};
    JSValue result = JS_IsException(words[0]) || JS_IsException(words[1])
                         ? JS_EXCEPTION
                         : library_call(ctx, "node/process", "emitWarning", 2, words);
    values_free(ctx, (JSValue[]){words[0], words[1], result}, 3);
    return !JS_IsException(result);
}

/* Anything outside 1 to 2^31 - 1 becomes 1. */
static bool node_delay(Loop *loop, JSValueConst value, bool warns, double *delay)
{
    JSContext *ctx = loop->ctx;
    if (JS_VALUE_GET_TAG(value) == JS_TAG_INT)
        *delay = JS_VALUE_GET_INT(value);
    else if (JS_IsUndefined(value))
        *delay = 1;
    else if (JS_ToFloat64(ctx, delay, value) < 0)
        return false;
    if (js_likely(*delay >= 1 && *delay <= INT32_MAX))
        return true;

    double asked = *delay;
    *delay = 1;
    JSValue number = JS_NewFloat64(ctx, asked);
    Timers *timers = &loop->timers;
    if (warns && asked > INT32_MAX)
        return warn(ctx, "TimeoutOverflowWarning", number, "does not fit into a 32-bit signed integer");
    if (!warns || !loop->rules->warns_of_small_delays)
        return true;
    if (asked < 0 && !timers->warned_of_negative) {
        timers->warned_of_negative = true;
        return warn(ctx, "TimeoutNegativeWarning", number, "is a negative number");
    }
    if (isnan(asked) && !timers->warned_of_nan) {
        timers->warned_of_nan = true;
        return warn(ctx, "TimeoutNaNWarning", number, "is not a number");
    }
    return true;
}

static JSValue start_timeout(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int kind)
{
    Loop *loop = loop_of(ctx);
    double delay;
    if (!natives_check_callback(loop, argv[0]) || !node_delay(loop, argv[1], kind != INTERNAL, &delay))
        return JS_EXCEPTION;
    Timer *timer = timer_new(loop, loop->timers.timeout_prototype, argv[0], argc - 2, argv + 2);
    if (!timer)
        return JS_EXCEPTION;
    timer->delay = delay;
    timer->repeats = kind == INTERVAL;
    timer->internal = kind == INTERNAL;
    if (timers_start(loop, timer, timers_read_clock(loop, READING_TIMER_START, delay)))
        return TIMER_OBJECT(timer);
    JS_FreeValue(ctx, TIMER_OBJECT(timer));
    return JS_EXCEPTION;
}

static JSValue run_source_handler(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic,
                                  JSValue *source)
{
    return library_call(ctx, loop_of(ctx)->setup->host->library, "runTimerSource", 1, source);
}

/* A handler that is no function is made a string now, and compiled when it fires. */
static JSValue to_handler(JSContext *ctx, JSValueConst value)
{
    if (JS_IsFunction(ctx, value))
        return JS_DupValue(ctx, value);
    JSValue source = JS_ToString(ctx, value);
    JSValue handler = JS_IsException(source) ? source : JS_NewCFunctionData(ctx, run_source_handler, 0, 0, 1, &source);
    JS_FreeValue(ctx, source);
    return handler;
}

static JSValue start_numbered(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int kind)
{
    Loop *loop = loop_of(ctx);
    if (argc == 0)
        return JS_ThrowTypeError(ctx, "1 argument required, but only 0 present.");
    int32_t delay;
    JSValue handler = to_handler(ctx, argv[0]);
    Timer *timer = JS_IsException(handler) || JS_ToInt32(ctx, &delay, argc > 1 ? argv[1] : JS_UNDEFINED) < 0
                       ? NULL
                       : timer_new(loop, loop->timers.timeout_prototype, handler, argc - 2, argv + 2);
    JS_FreeValue(ctx, handler);
    if (!timer)
        return JS_EXCEPTION;
    timer->delay = delay > 0 ? delay : 0;
    timer->repeats = kind == INTERVAL;
    uint32_t id = timer_id(loop, timer);
    JSValue result = !id                                                     ? JS_ThrowOutOfMemory(ctx)
                     : browser_start_timer(loop, timer, READING_TIMER_START) ? JS_NewUint32(ctx, id)
                                                                             : JS_EXCEPTION;
    JS_FreeValue(ctx, TIMER_OBJECT(timer));
    return result;
}

/* Timeouts and immediates share a class, and only a timeout has a delay. */
static bool is_immediate(const Loop *loop, const Timer *timer)
{
    return timer->delay == 0 && loop->rules->timer_objects;
}

static JSValue clear_timeout(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    Timer *timer = timer_of(argv[0]);
    if (!timer && (!loop->rules->timer_objects || JS_IsNumber(argv[0]) || JS_IsString(argv[0]))) {
        uint32_t id;
        if (JS_ToUint32(ctx, &id, argv[0]) < 0)
            return JS_EXCEPTION;
        timer = timer_by_id(loop, id);
    }
    if (timer && !is_immediate(loop, timer))
        timers_clear(loop, timer);
    return JS_UNDEFINED;
}

static JSValue set_immediate(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    Timer *immediate = natives_check_callback(loop, argv[0])
                           ? timer_new(loop, loop->timers.immediate_prototype, argv[0], argc - 1, argv + 1)
                           : NULL;
    if (!immediate)
        return JS_EXCEPTION;
    immediates_add(loop, immediate);
    return TIMER_OBJECT(immediate);
}

static JSValue clear_immediate(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Timer *immediate = timer_of(argv[0]);
    if (immediate && is_immediate(loop_of(ctx), immediate))
        immediates_clear(loop_of(ctx), immediate);
    return JS_UNDEFINED;
}

enum { REF, UNREF, HAS_REF, REFRESH, CLOSE, DISPOSE, TO_NUMBER };

static JSValue timer_method(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int method)
{
    Loop *loop = loop_of(ctx);
    Timer *timer = timer_of(self);
    /* Node's take any object, and do nothing that shows. */
    if (!timer && JS_IsObject(self) && (method == REF || method == UNREF))
        return JS_DupValue(ctx, self);
    if (!timer || (is_immediate(loop, timer) && (method == REFRESH || method == TO_NUMBER)))
        return JS_ThrowTypeError(ctx, "not a Timeout");
    switch (method) {
    case HAS_REF:
        return JS_NewBool(ctx, timer->referenced);
    case TO_NUMBER:
        return timer_id(loop, timer) ? JS_NewUint32(ctx, timer->id) : JS_ThrowOutOfMemory(ctx);
    case REFRESH:
        if (!timer->cleared && !timers_start(loop, timer, timers_read_clock(loop, READING_TIMER_START, timer->delay)))
            return JS_EXCEPTION;
        break;
    case CLOSE:
    case DISPOSE:
        (is_immediate(loop, timer) ? immediates_clear : timers_clear)(loop, timer);
        break;
    default:
        if (is_immediate(loop, timer))
            immediates_set_referenced(loop, timer, method == REF);
        else if (!timers_set_referenced(loop, timer, method == REF))
            return JS_EXCEPTION;
    }
    return method == DISPOSE ? JS_UNDEFINED : JS_DupValue(ctx, self);
}

/* Node's private fields, which packages use all the same. */
enum { DESTROYED, CALLBACK, DELAY, START, REPEAT };

static JSValue timer_field(JSContext *ctx, JSValueConst self, int field)
{
    Timer *timer = timer_of(self);
    if (!timer)
        return JS_UNDEFINED;
    switch (field) {
    case DESTROYED:
        return JS_NewBool(ctx, timer->finished);
    case CALLBACK:
        return timer->function && !timer->cleared ? JS_DupValue(ctx, TIMER_FUNCTION(timer)) : JS_NULL;
    case DELAY:
        return JS_NewFloat64(ctx, timer->cleared ? -1 : timer->delay);
    case START:
        return JS_NewInt64(ctx, timer->start);
    default:
        return timer->repeats ? JS_NewFloat64(ctx, timer->delay) : JS_NULL;
    }
}

static JSValue set_timer_field(JSContext *ctx, JSValueConst self, JSValueConst value, int field)
{
    Timer *timer = timer_of(self);
    if (timer && field == REPEAT) {
        timer->repeats = JS_ToBool(ctx, value) > 0;
    } else if (timer && field == CALLBACK && JS_IsFunction(ctx, value)) {
        JSValue previous = timer->function ? TIMER_FUNCTION(timer) : JS_UNDEFINED;
        timer->function = JS_VALUE_GET_PTR(JS_DupValue(ctx, value));
        JS_FreeValue(ctx, previous);
    } else if (timer &&
               (field == CALLBACK || (JS_VALUE_GET_TAG(value) == JS_TAG_INT && JS_VALUE_GET_INT(value) == -1))) {
        return timer_method(ctx, self, 0, NULL, DISPOSE);
    }
    return JS_UNDEFINED;
}

static JSValue count_active(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    const Timer *firing = phases_of(loop)->firing;
    bool has_firing = firing && firing->referenced && !firing->cleared && !firing->list;
    JSValue counts = JS_NewArray(ctx);
    values_set_item(ctx, &counts, 0, JS_NewInt64(ctx, (int64_t)loop->timers.referenced + has_firing));
    values_set_item(ctx, &counts, 1, JS_NewInt64(ctx, (int64_t)phases_of(loop)->referenced_immediates));
    return counts;
}

static JSValue refuse_construction(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return JS_ThrowTypeError(ctx, "Illegal constructor");
}

static JSAtom symbol_atom(JSContext *ctx, const char *name, const char *registered)
{
    JSValue global = JS_GetGlobalObject(ctx);
    JSValue symbols = JS_GetPropertyStr(ctx, global, "Symbol");
    JSValue symbol = JS_GetPropertyStr(ctx, symbols, name);
    if (registered) {
        JSValue key = JS_NewString(ctx, registered), symbol_for = symbol;
        symbol = JS_IsException(key) ? key : JS_Call(ctx, symbol_for, symbols, 1, &key);
        values_free(ctx, (JSValue[]){key, symbol_for}, 2);
    }
    JSAtom atom = JS_IsException(symbol) ? JS_ATOM_NULL : JS_ValueToAtom(ctx, symbol);
    values_free(ctx, (JSValue[]){global, symbols, symbol}, 3);
    return atom;
}

static bool fill_prototype(JSContext *ctx, JSValueConst prototype, const char *name,
                           const JSCFunctionListEntry *members, size_t count)
{
    static const JSCFunctionListEntry common[] = {
        JS_CFUNC_MAGIC_DEF("ref", 0, timer_method, REF),
        JS_CFUNC_MAGIC_DEF("unref", 0, timer_method, UNREF),
        JS_CFUNC_MAGIC_DEF("hasRef", 0, timer_method, HAS_REF),
        JS_CGETSET_MAGIC_DEF("_destroyed", timer_field, NULL, DESTROYED),
    };
    JSValue constructor = JS_NewCFunction2(ctx, refuse_construction, name, 0, JS_CFUNC_constructor, 0);
    JSValue dispose = JS_NewCFunctionMagic(ctx, timer_method, "[Symbol.dispose]", 0, JS_CFUNC_generic_magic, DISPOSE);
    JSAtom key = symbol_atom(ctx, "dispose", NULL);
    bool filled = !JS_IsException(constructor) && !JS_IsException(dispose) && key != JS_ATOM_NULL &&
                  JS_SetConstructor(ctx, constructor, prototype) >= 0 &&
                  JS_SetPropertyFunctionList(ctx, prototype, common, COUNT_OF(common)) >= 0 &&
                  JS_SetPropertyFunctionList(ctx, prototype, members, (int)count) >= 0 &&
                  JS_DefinePropertyValue(ctx, prototype, key, JS_DupValue(ctx, dispose),
                                         JS_PROP_CONFIGURABLE | JS_PROP_WRITABLE) >= 0;
    JS_FreeAtom(ctx, key);
    values_free(ctx, (JSValue[]){constructor, dispose}, 2);
    return filled;
}

static JSValue promise_form(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int of_immediate)
{
    return library_export(ctx, "node/timers/promises", of_immediate ? "setImmediate" : "setTimeout");
}

/* What util.promisify gives for the function. */
static bool add_promise_form(JSContext *ctx, JSValueConst functions, const char *name, bool of_immediate)
{
    JSValue function = JS_GetPropertyStr(ctx, functions, name);
    JSValue getter = JS_NewCFunctionMagic(ctx, promise_form, "get", 0, JS_CFUNC_generic_magic, of_immediate);
    JSAtom key = symbol_atom(ctx, "for", "nodejs.util.promisify.custom");
    bool added =
        !JS_IsException(function) && !JS_IsException(getter) && key != JS_ATOM_NULL &&
        JS_DefinePropertyGetSet(ctx, function, key, JS_DupValue(ctx, getter), JS_UNDEFINED, JS_PROP_ENUMERABLE) >= 0;
    JS_FreeAtom(ctx, key);
    values_free(ctx, (JSValue[]){function, getter}, 2);
    return added;
}

JSValue timers_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry timeout_members[] = {
        JS_CFUNC_MAGIC_DEF("refresh", 0, timer_method, REFRESH),
        JS_CFUNC_MAGIC_DEF("close", 0, timer_method, CLOSE),
        JS_CFUNC_MAGIC_DEF("[Symbol.toPrimitive]", 0, timer_method, TO_NUMBER),
        JS_CGETSET_MAGIC_DEF("_onTimeout", timer_field, set_timer_field, CALLBACK),
        JS_CGETSET_MAGIC_DEF("_idleTimeout", timer_field, set_timer_field, DELAY),
        JS_CGETSET_MAGIC_DEF("_idleStart", timer_field, NULL, START),
        JS_CGETSET_MAGIC_DEF("_repeat", timer_field, set_timer_field, REPEAT),
    };
    static const JSCFunctionListEntry immediate_members[] = {
        JS_CGETSET_MAGIC_DEF("_onImmediate", timer_field, set_timer_field, CALLBACK),
    };
    static const JSCFunctionListEntry with_objects[] = {
        JS_CFUNC_MAGIC_DEF("setTimeout", 2, start_timeout, TIMEOUT),
        JS_CFUNC_MAGIC_DEF("setInterval", 2, start_timeout, INTERVAL),
    };
    static const JSCFunctionListEntry with_phases[] = {
        JS_CFUNC_DEF("countActive", 0, count_active),
        JS_CFUNC_DEF("setImmediate", 1, set_immediate),
        JS_CFUNC_DEF("clearImmediate", 1, clear_immediate),
    };
    static const JSCFunctionListEntry with_numbers[] = {
        JS_CFUNC_MAGIC_DEF("setTimeout", 1, start_numbered, TIMEOUT),
        JS_CFUNC_MAGIC_DEF("setInterval", 1, start_numbered, INTERVAL),
    };
    static const JSCFunctionListEntry common[] = {
        JS_CFUNC_DEF("clearTimeout", 1, clear_timeout),
        JS_CFUNC_DEF("clearInterval", 1, clear_timeout),
        JS_CFUNC_MAGIC_DEF("startTimer", 2, start_timeout, INTERNAL),
    };
    Loop *loop = loop_of(ctx);
    JSValue functions = values_new_object(ctx, common, COUNT_OF(common));
    bool made = !JS_IsException(functions) && fill_prototype(ctx, loop->timers.timeout_prototype, "Timeout",
                                                             timeout_members, COUNT_OF(timeout_members));
    if (made && loop->rules->timer_objects)
        made = JS_SetPropertyFunctionList(ctx, functions, with_objects, COUNT_OF(with_objects)) >= 0;
    else if (made)
        made = JS_SetPropertyFunctionList(ctx, functions, with_numbers, COUNT_OF(with_numbers)) >= 0;
    if (made && loop->scope == SCOPE_NODE) {
        made = JS_SetPropertyFunctionList(ctx, functions, with_phases, COUNT_OF(with_phases)) >= 0 &&
               fill_prototype(ctx, loop->timers.immediate_prototype, "Immediate", immediate_members,
                              COUNT_OF(immediate_members)) &&
               add_promise_form(ctx, functions, "setTimeout", false) &&
               add_promise_form(ctx, functions, "setImmediate", true);
    }
    if (made)
        return functions;
    JS_FreeValue(ctx, functions);
    return JS_EXCEPTION;
}

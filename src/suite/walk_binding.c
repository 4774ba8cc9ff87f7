/* See lib/bindings/suite/walk.d.ts. */
#include <errno.h>
#include <time.h>

#include "suite/walk.h"
#include "world/simulated/simulated.h"
#include "world/simulated/tests.h"

static JSValue take_text(JSContext *ctx, Bytes *text)
{
    JSValue value = text->failed ? JS_ThrowOutOfMemory(ctx) : JS_NewStringLen(ctx, bytes_text(text), text->length);
    bytes_free(text);
    return value;
}

static JSValue ask(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    size_t length;
    const char *question = JS_ToCStringLen(ctx, &length, argv[0]);
    Bytes answer = {0};
    int status = question ? walk_ask(walk_of(ctx), question, length, &answer) : -ENOMEM;
    JS_FreeCString(ctx, question);
    if (status < 0)
        loop_abort(loop_of(ctx), END_REFUSED, 2, "the runner on Node does not answer: %s.", strerror(-status));
    return take_text(ctx, &answer);
}

enum { TELL, BEGIN, CONCLUDE, IGNORE_READINGS };

static JSValue use_text(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int use)
{
    size_t length;
    const char *text = JS_ToCStringLen(ctx, &length, argv[0]);
    if (!text)
        return JS_EXCEPTION;
    World *world = loop_of(ctx)->world;
    if (use == TELL) {
        walk_tell(text, length);
    } else if (use == BEGIN) {
        walk_of(ctx)->last_words.length = 0;
        sim_begin_test(world, text, JS_ToBool(ctx, argv[1]));
    } else if (use == CONCLUDE) {
        sim_end_test(world, text, length);
    } else {
        sim_ignore_readings_in(world, text);
    }
    JS_FreeCString(ctx, text);
    return JS_UNDEFINED;
}

static JSValue set_patience(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const WalkOptions *options = walk_of(ctx)->options;
    sim_set_patience(loop_of(ctx)->world,
                     JS_ToBool(ctx, argv[0]) ? options->patience : options->search.subject.runtime.simulation.patience);
    return JS_UNDEFINED;
}

static JSValue missing_server(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const char *lack = sim_missing_server(loop_of(ctx)->world);
    return lack ? JS_NewString(ctx, lack) : JS_UNDEFINED;
}

static JSValue progress(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    JSValue totals = JS_NewArray(ctx);
    values_set_item(ctx, &totals, 0, JS_NewInt64(ctx, (int64_t)walk_of(ctx)->alternatives));
    values_set_item(ctx, &totals, 1, JS_NewFloat64(ctx, (double)time.tv_sec * 1000 + (double)time.tv_nsec / NS_PER_MS));
    return totals;
}

static JSValue search_from_here(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Walk *walk = walk_of(ctx);
    SearchOptions options = walk->options->search;
    uint64_t *numbers[] = {&options.budget, &options.runs, &options.most_departures, &options.jobs};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (JS_ToIndex(ctx, numbers[i], argv[i]) < 0)
            return JS_EXCEPTION;
    }
    if (JS_IsString(argv[COUNT_OF(numbers)]) && !(options.near = JS_ToCString(ctx, argv[COUNT_OF(numbers)])))
        return JS_EXCEPTION;
    Bytes json = {0};
    bool is_walk = walk_search(walk, &options, &json);
    JS_FreeCString(ctx, options.near);
    return is_walk ? take_text(ctx, &json) : JS_UNDEFINED;
}

static JSValue follow(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Walk *walk = walk_of(ctx);
    Bytes *departures = &walk->token.departures;
    walk->shows_output = walk->schedule.names.describes = true;
    walk->schedule.steering.strategy = NULL;
    sim_set_bounds(loop_of(ctx)->world, &walk->token.bounds);
    return plan_set(&walk->schedule.plan, BYTES_ITEMS(departures, Departure), BYTES_COUNT(departures, Departure))
               ? JS_UNDEFINED
               : JS_ThrowOutOfMemory(ctx);
}

static size_t take_default(Schedule *schedule, const Choice *choice)
{
    return 0;
}

static JSValue stop_choosing(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Schedule *schedule = &walk_of(ctx)->schedule;
    /* A search's first choice may be still to come, and would bring its strategy back. */
    schedule_fork(schedule);
    schedule->steering.strategy = take_default;
    /* What is being held back has waited for the end of the test, and not for whatever happens next. */
    schedule->path.passed_over_count = 0;
    return JS_UNDEFINED;
}

static JSValue has_slow_network(JSContext *ctx, JSValueConst self)
{
    return JS_NewBool(ctx, !sim_options(loop_of(ctx)->world)->bounds.local_network);
}

static JSValue delay(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return JS_NewInt64(ctx, (int64_t)walk_of(ctx)->schedule.findings.facts.delay);
}

static JSValue start_watchdog(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    double milliseconds;
    Timer *timer = JS_ToFloat64(ctx, &milliseconds, argv[1]) < 0
                       ? NULL
                       : timer_new(loop, loop->timers.timeout_prototype, argv[0], 0, NULL);
    if (!timer)
        return JS_EXCEPTION;
    timer->delay = milliseconds >= 1 && milliseconds <= INT32_MAX ? milliseconds : 1;
    timer->internal = timer->alone = timer->is_watchdog = true;
    if (timers_start(loop, timer, timers_read_clock(loop, READING_PLAIN, 0)))
        return TIMER_OBJECT(timer);
    JS_FreeValue(ctx, TIMER_OBJECT(timer));
    return JS_EXCEPTION;
}

static JSValue load_global(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int index)
{
    const Library *library = engine_of(ctx)->setup.library;
    const LibraryGlobal *global = &library->globals[index];
    return library_export(ctx, library->names + library->modules[global->module].id,
                          library->names + global->export_name);
}

static JSValue open_window(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    HostRules *rules = &walk_of(ctx)->rules;
    *rules = *loop->rules;
    rules->global_is_target = rules->has_capture_phase = rules->false_cancels_event = true;
    loop->rules = rules;

    const Library *library = engine_of(ctx)->setup.library;
    JSValue globals = JS_NewObject(ctx);
    for (size_t i = 0; i < library->global_count; i++) {
        const char *name = library->names + library->globals[i].name;
        if ((library->globals[i].scopes & (SCOPE_WINDOW | SCOPE_NODE)) == SCOPE_WINDOW)
            values_set(ctx, &globals, name,
                       JS_NewCFunctionMagic(ctx, load_global, name, 0, JS_CFUNC_generic_magic, (int)i));
    }
    return globals;
}

JSValue walk_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_DEF("ask", 1, ask),
        JS_CFUNC_MAGIC_DEF("tell", 1, use_text, TELL),
        JS_CFUNC_MAGIC_DEF("begin", 2, use_text, BEGIN),
        JS_CFUNC_MAGIC_DEF("conclude", 1, use_text, CONCLUDE),
        JS_CFUNC_MAGIC_DEF("ignoreReadingsIn", 1, use_text, IGNORE_READINGS),
        JS_CFUNC_DEF("setPatience", 1, set_patience),
        JS_CFUNC_DEF("missingServer", 0, missing_server),
        JS_CFUNC_DEF("progress", 0, progress),
        JS_CFUNC_DEF("search", 5, search_from_here),
        JS_CFUNC_DEF("follow", 0, follow),
        JS_CFUNC_DEF("stopChoosing", 0, stop_choosing),
        JS_CGETSET_DEF("hasSlowNetwork", has_slow_network, NULL),
        JS_CFUNC_DEF("delay", 0, delay),
        JS_CFUNC_DEF("startWatchdog", 2, start_watchdog),
        JS_CFUNC_DEF("openWindow", 0, open_window),
    };
    return values_new_object(ctx, functions, COUNT_OF(functions));
}

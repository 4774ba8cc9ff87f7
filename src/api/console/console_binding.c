/* The global console. A line of plain data is formatted and written here, and all else goes to the library. */
#include <string.h>

#include "api/console/plain_data.h"
#include "api/text/text.h"
#include "api/webidl.h"
#include "loop/loop.h"
#include "world/system.h"

typedef struct Output {
    /* Once the program has process.stdout, lines go through its `write`, unless that is still `plain_write`. */
    bool has_stream;
    JSValue stream, plain_write;
    bool knows_colors, may_have_colors;
} Output;

typedef struct Console {
    JSContext *ctx;
    JSAtom write;
    Output outputs[2];
    bool is_indented;
    Bytes line;
} Console;

enum { KEPT_LINE_SIZE = 1 << 16 };

static void detach(Console *console, Output *output)
{
    if (!output->has_stream)
        return;
    output->has_stream = false;
    JS_FreeValue(console->ctx, output->stream);
    JS_FreeValue(console->ctx, output->plain_write);
}

static void close_console(void *part)
{
    Console *console = part;
    detach(console, &console->outputs[0]);
    detach(console, &console->outputs[1]);
    if (console->write)
        JS_FreeAtom(console->ctx, console->write);
    console->write = JS_ATOM_NULL;
    bytes_free(&console->line);
}

static const PartType CONSOLE = {sizeof(Console), close_console};

/* Only the library can tell for sure, but without a terminal or FORCE_COLOR there are none. */
static bool may_have_colors(World *world, Output *output, int stream)
{
    if (!output->knows_colors) {
        output->knows_colors = true;
        output->may_have_colors = world->system->descriptor_kind(world, stream) == DESCRIPTOR_TERMINAL;
        for (char *const *variable = world->system->environment(world); *variable; variable++)
            output->may_have_colors |= strncmp(*variable, "FORCE_COLOR=", strlen("FORCE_COLOR=")) == 0;
    }
    return output->may_have_colors;
}

/* 1 if nobody could tell that the stream was passed by, 0 if they could, and -1 with an exception. */
static int may_bypass(JSContext *ctx, Console *console, Output *output)
{
    if (!output->has_stream)
        return !(loop_of(ctx)->is_worker && loop_of(ctx)->scope == SCOPE_NODE);
    JSValue stream = JS_DupValue(ctx, output->stream);
    JSValue write = JS_GetProperty(ctx, stream, console->write);
    int result = JS_IsException(write) ? -1 : JS_StrictEq(ctx, write, output->plain_write);
    JS_FreeValue(ctx, write);
    JS_FreeValue(ctx, stream);
    return result;
}

/* What a simulated child's pipe has no room for must wait in the stream. */
static bool has_room(const Loop *loop, int stream, size_t length)
{
    int room = loop->setup->is_child ? loop->world->system->output_room(loop->world, stream) : -1;
    return room < 0 || length <= (size_t)room;
}

/* Fills in argv[0] from the others. Returns how many it used, or 0 for a conversion that the library must do. */
static int append_template(JSContext *ctx, Bytes *line, int argc, JSValueConst *argv)
{
    size_t length;
    const char *text = text_utf8(ctx, argv[0], &length);
    if (!text) {
        line->failed = true;
        return argc;
    }
    int used = 1;
    const char *at = text, *end = text + length;
    for (const char *mark; used && (mark = memchr(at, '%', end - at)) && mark + 1 < end; at = mark + 2) {
        bytes_append(line, at, mark - at);
        char letter = mark[1];
        if (letter == '%')
            bytes_append(line, mark, 1);
        else if (used == argc || !letter || !strchr("sdifjoOc", letter))
            bytes_append(line, mark, 2);
        else if (letter == 's' && JS_IsString(argv[used]))
            plain_append_primitive(ctx, line, argv[used++]);
        else if ((letter == 's' && !JS_IsObject(argv[used]) && !JS_IsSymbol(argv[used])) ||
                 (letter == 'd' && JS_IsNumber(argv[used])) ||
                 (letter == 'i' && JS_VALUE_GET_TAG(argv[used]) == JS_TAG_INT))
            used = plain_inspect(ctx, line, argv[used]) ? used + 1 : 0;
        else
            used = 0;
    }
    bytes_append(line, at, end - at);
    JS_FreeCString(ctx, text);
    return used;
}

/* As `util.format`, without colors. False if the library must do it. Runs no script. */
static bool format_arguments(JSContext *ctx, Bytes *line, int argc, JSValueConst *argv)
{
    int used = 0;
    if (argc > 1 && JS_IsString(argv[0]) && !(used = append_template(ctx, line, argc, argv)))
        return false;
    for (; used < argc; used++) {
        bytes_append(line, " ", used > 0);
        if (JS_IsString(argv[used]))
            plain_append_primitive(ctx, line, argv[used]);
        else if (!plain_inspect(ctx, line, argv[used]))
            return false;
        /* The library builds its text in the heap, whose limit then applies. */
        if (line->length > engine_of(ctx)->memory_limit)
            return false;
    }
    return true;
}

static bool format_line(JSContext *ctx, Console *console, int stream, int argc, JSValueConst *argv)
{
    for (int at = 0; at < argc; at++) {
        if (!JS_IsString(argv[at]) && may_have_colors(loop_of(ctx)->world, &console->outputs[stream - 1], stream))
            return false;
    }
    console->line.length = 0;
    if (!format_arguments(ctx, &console->line, argc, argv))
        return false;
    bytes_append(&console->line, "\n", 1);
    return true;
}

static JSValue format_plain(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Bytes line = {0};
    bool is_done = format_arguments(ctx, &line, argc, argv);
    /* U+FFFD may stand for a lone surrogate, which a string can keep. */
    const char *text = bytes_text(&line);
    is_done = is_done && !memmem(text, line.length, "\xEF\xBF\xBD", 3);
    JSValue result = line.failed ? JS_ThrowOutOfMemory(ctx)
                     : is_done   ? JS_NewStringLen(ctx, text, line.length)
                                 : JS_UNDEFINED;
    bytes_free(&line);
    return result;
}

static JSValue stop_inspecting(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return plain_stop_inspecting(ctx) ? JS_UNDEFINED : JS_EXCEPTION;
}

static const char METHOD_NAMES[][16] = {
    "log",    "info",  "debug", "warn",       "error", "dir",      "time",  "timeEnd", "timeLog",        "trace",
    "assert", "clear", "count", "countReset", "group", "groupEnd", "table", "dirxml",  "groupCollapsed",
};
enum { FIRST_ERROR_METHOD = 3, FIRST_LIBRARY_METHOD = 5 };

static JSValue call_library(JSContext *ctx, int method, int argc, JSValueConst *argv)
{
    JSValue exports = library_require(ctx, "web/console/global");
    JSValue methods = JS_IsException(exports) ? JS_EXCEPTION : JS_GetPropertyStr(ctx, exports, "methods");
    JSValue function = JS_IsException(methods) ? JS_EXCEPTION : JS_GetPropertyStr(ctx, methods, METHOD_NAMES[method]);
    JSValue result = JS_IsException(function) ? JS_EXCEPTION : JS_Call(ctx, function, JS_UNDEFINED, argc, argv);
    JS_FreeValue(ctx, function);
    JS_FreeValue(ctx, methods);
    JS_FreeValue(ctx, exports);
    return result;
}

static JSValue call_method(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int method)
{
    Console *console = engine_part(ctx, &CONSOLE);
    if (!console)
        return JS_EXCEPTION;
    int stream = method < FIRST_ERROR_METHOD ? 1 : 2;
    int is_direct = method < FIRST_LIBRARY_METHOD && !console->is_indented
                        ? may_bypass(ctx, console, &console->outputs[stream - 1])
                        : 0;
    Loop *loop = loop_of(ctx);
    if (is_direct < 0)
        return JS_EXCEPTION;
    if (loop->stopped)
        return loop_throw_stop(loop);
    if (!is_direct || !format_line(ctx, console, stream, argc, argv) || !has_room(loop, stream, console->line.length))
        return call_library(ctx, method, argc, argv);

    /* Taken out of the console, in case an observer of the write logs too. */
    Bytes line = console->line;
    console->line = (Bytes){0};
    bool failed = line.failed;
    int status = failed ? 0 : loop_write(loop, stream, line.data, line.length);
    if (failed || line.capacity > KEPT_LINE_SIZE || console->line.data)
        bytes_free(&line);
    else
        console->line = line;
    if (status < 0) {
        JSValue arguments[] = {JS_NewInt32(ctx, stream), JS_NewInt32(ctx, status)};
        return library_call(ctx, "web/console/global", "writeFailed", 2, arguments);
    }
    return failed ? JS_ThrowOutOfMemory(ctx) : loop->stopped ? loop_throw_stop(loop) : JS_UNDEFINED;
}

/* These speak to an attached debugger, and do nothing without one. */
static JSValue call_debugger(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic)
{
    return JS_UNDEFINED;
}

static Output *output_of(JSContext *ctx, JSValueConst stream, Console **console)
{
    *console = engine_part(ctx, &CONSOLE);
    return *console ? &(*console)->outputs[JS_StrictEq(ctx, stream, JS_NewInt32(ctx, 2))] : NULL;
}

static JSValue attach(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Console *console;
    Output *output = output_of(ctx, argv[0], &console);
    if (!output || (!console->write && !(console->write = JS_NewAtom(ctx, "write"))))
        return JS_EXCEPTION;
    console->ctx = ctx;
    detach(console, output);
    output->has_stream = true;
    output->stream = JS_DupValue(ctx, argv[1]);
    output->plain_write = JS_DupValue(ctx, argv[2]);
    return JS_UNDEFINED;
}

static JSValue is_direct(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Console *console;
    Output *output = output_of(ctx, argv[0], &console);
    int result = output ? may_bypass(ctx, console, output) : -1;
    return result < 0 ? JS_EXCEPTION : JS_NewBool(ctx, result);
}

static JSValue stream_of(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Console *console;
    Output *output = output_of(ctx, argv[0], &console);
    return !output ? JS_EXCEPTION : output->has_stream ? JS_DupValue(ctx, output->stream) : JS_UNDEFINED;
}

static JSValue has_colors(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Console *console;
    Output *output = output_of(ctx, argv[0], &console);
    if (!output)
        return JS_EXCEPTION;
    return JS_NewBool(ctx, may_have_colors(loop_of(ctx)->world, output, (int)(output - console->outputs) + 1));
}

static JSValue set_indented(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Console *console = engine_part(ctx, &CONSOLE);
    if (!console)
        return JS_EXCEPTION;
    console->is_indented = JS_ToBool(ctx, argv[0]);
    return JS_UNDEFINED;
}

#define NAMED(index) IDL_METHOD(METHOD_NAMES[index], 0, call_method, index)

JSValue console_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry METHODS[] = {
        /* clang-format off */
        NAMED(0), NAMED(1), NAMED(2), NAMED(3), NAMED(4), NAMED(5), NAMED(6), NAMED(7), NAMED(8), NAMED(9), NAMED(10),
        NAMED(11), NAMED(12), NAMED(13), NAMED(14), NAMED(15), NAMED(16), NAMED(17), NAMED(18),
        /* clang-format on */
        IDL_METHOD("profile", 0, call_debugger, 0),
        IDL_METHOD("profileEnd", 0, call_debugger, 0),
        IDL_METHOD("timeStamp", 0, call_debugger, 0),
        JS_PROP_STRING_DEF("[Symbol.toStringTag]", "console", JS_PROP_CONFIGURABLE),
    };
    static const JSCFunctionListEntry FUNCTIONS[] = {
        JS_OBJECT_DEF("console", METHODS, COUNT_OF(METHODS), JS_PROP_C_W_E),
        JS_CFUNC_DEF("formatPlain", 0, format_plain),
        JS_CFUNC_DEF("stopInspecting", 0, stop_inspecting),
        JS_CFUNC_DEF("attach", 3, attach),
        JS_CFUNC_DEF("isDirect", 1, is_direct),
        JS_CFUNC_DEF("streamOf", 1, stream_of),
        JS_CFUNC_DEF("mayHaveColors", 1, has_colors),
        JS_CFUNC_DEF("setIndented", 1, set_indented),
    };
    return values_new_object(ctx, FUNCTIONS, COUNT_OF(FUNCTIONS));
}

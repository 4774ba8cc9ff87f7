/* binding('system'): the process and the machine, as the world has them. */
#include <stdlib.h>

#include "loop/door.h"
#include "world/system.h"

#ifdef __APPLE__
#define PLATFORM "darwin"
#else
#define PLATFORM "linux"
#endif
#ifdef __aarch64__
#define ARCHITECTURE "arm64"
#else
#define ARCHITECTURE "x64"
#endif

static World *world_of(JSContext *ctx)
{
    return loop_of(ctx)->world;
}

/* Converts the first `count` arguments. False, with an exception, if that fails or the loop has stopped. */
static bool read_integers(JSContext *ctx, JSValueConst *argv, int count, int *values)
{
    for (int i = 0; i < count; i++) {
        if (JS_ToInt32(ctx, &values[i], argv[i]))
            return false;
    }
    if (loop_of(ctx)->stopped)
        loop_throw_stop(loop_of(ctx));
    return !loop_of(ctx)->stopped;
}

/* An array that takes over the values. */
static JSValue new_row(JSContext *ctx, JSValue *values, size_t count)
{
    JSValue row = JS_NewArray(ctx);
    for (uint32_t i = 0; i < count; i++)
        values_set_item(ctx, &row, i, values[i]);
    return row;
}

typedef JSValue Describe(JSContext *ctx, const void *item);

static JSValue new_list(JSContext *ctx, const void *items, size_t count, size_t size, Describe *describe)
{
    JSValue list = JS_NewArray(ctx);
    for (uint32_t i = 0; i < count; i++)
        values_set_item(ctx, &list, i, describe(ctx, (const char *)items + i * size));
    return list;
}

/* Frees what the world gave, and returns its error, or it as text, or with `describe` as a list. */
static JSValue take(JSContext *ctx, int error, Bytes *out, size_t size, Describe *describe)
{
    JSValue result = error         ? JS_NewInt32(ctx, error)
                     : out->failed ? JS_ThrowOutOfMemory(ctx)
                     : describe    ? new_list(ctx, out->data, out->length / size, size, describe)
                                   : JS_NewStringLen(ctx, out->length ? out->data : "", out->length);
    bytes_free(out);
    return result;
}

static JSValue text(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int which)
{
    Bytes out = {0};
    return take(ctx, world_of(ctx)->system->text(world_of(ctx), which, &out), &out, 1, NULL);
}

static JSValue number(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int which)
{
    return JS_NewFloat64(ctx, world_of(ctx)->system->number(world_of(ctx), which));
}

static JSValue elapsed(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    loop_before_reading(loop_of(ctx));
    return JS_NewInt64(ctx, world_of(ctx)->core->elapsed(world_of(ctx)));
}

static JSValue time_origin(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    World *world = world_of(ctx);
    int64_t since_start = world->core->elapsed(world);
    int64_t microseconds = (world->core->wall_time(world) - since_start) / 1000;
    return JS_NewFloat64(ctx, (double)microseconds / 1000);
}

static JSValue heap(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    World *world = world_of(ctx);
    JSMemoryUsage used;
    JS_ComputeMemoryUsage(JS_GetRuntime(ctx), &used);
    JSValue row[] = {
        JS_NewFloat64(ctx, world->system->heap_size(world, (double)used.malloc_size)),
        JS_NewFloat64(ctx, world->system->heap_size(world, (double)used.binary_object_size)),
        JS_NewFloat64(ctx, (double)loop_of(ctx)->setup->memory_limit),
    };
    return new_row(ctx, row, COUNT_OF(row));
}

static JSValue describe_double(JSContext *ctx, const void *item)
{
    return JS_NewFloat64(ctx, *(const double *)item);
}

static JSValue usage(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    SystemUsage used;
    world_of(ctx)->system->usage(world_of(ctx), JS_ToBool(ctx, argv[0]), &used);
    return new_list(ctx, &used, sizeof used / sizeof(double), sizeof(double), describe_double);
}

static JSValue describe_group(JSContext *ctx, const void *item)
{
    return JS_NewInt64(ctx, *(const int64_t *)item);
}

static JSValue groups(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Bytes out = {0};
    return take(ctx, world_of(ctx)->system->groups(world_of(ctx), &out), &out, sizeof(int64_t), describe_group);
}

static JSValue describe_processor(JSContext *ctx, const void *item)
{
    const SystemProcessor *processor = item;
    JSValue row[] = {
        JS_NewString(ctx, processor->model),       JS_NewFloat64(ctx, processor->megahertz),
        JS_NewFloat64(ctx, processor->user),       JS_NewFloat64(ctx, processor->nice),
        JS_NewFloat64(ctx, processor->system),     JS_NewFloat64(ctx, processor->idle),
        JS_NewFloat64(ctx, processor->interrupts),
    };
    return new_row(ctx, row, COUNT_OF(row));
}

static JSValue processors(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Bytes out = {0};
    int error = world_of(ctx)->system->processors(world_of(ctx), &out);
    return take(ctx, error, &out, sizeof(SystemProcessor), describe_processor);
}

static JSValue describe_interface(JSContext *ctx, const void *item)
{
    const SystemInterface *entry = item;
    JSValue row[] = {
        JS_NewString(ctx, entry->name),
        JS_NewString(ctx, entry->address),
        JS_NewString(ctx, entry->netmask),
        values_new_bytes(ctx, entry->hardware_address, sizeof entry->hardware_address),
        JS_NewBool(ctx, entry->is_internal),
        entry->is_ipv6 ? JS_NewUint32(ctx, entry->scope) : JS_UNDEFINED,
    };
    return new_row(ctx, row, COUNT_OF(row));
}

static JSValue interfaces(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Bytes out = {0};
    int error = world_of(ctx)->system->interfaces(world_of(ctx), &out);
    return take(ctx, error, &out, sizeof(SystemInterface), describe_interface);
}

static JSValue environment(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    JSValue variables = JS_NewObject(ctx);
    for (char *const *entry = world_of(ctx)->system->environment(world_of(ctx)); *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        if (!equals)
            continue;
        char *name = strndup(*entry, (size_t)(equals - *entry));
        values_set(ctx, &variables, name, name ? JS_NewString(ctx, equals + 1) : JS_ThrowOutOfMemory(ctx));
        free(name);
    }
    return variables;
}

/* One variable, so that start-up need not copy them all. */
static JSValue variable(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    size_t length;
    const char *name = JS_ToCStringLen(ctx, &length, argv[0]);
    if (!name)
        return JS_EXCEPTION;
    char *const *entry = world_of(ctx)->system->environment(world_of(ctx));
    while (*entry && (strncmp(*entry, name, length) != 0 || (*entry)[length] != '='))
        entry++;
    JS_FreeCString(ctx, name);
    return *entry ? JS_NewString(ctx, *entry + length + 1) : JS_UNDEFINED;
}

static JSValue directory(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Bytes out = {0};
    return take(ctx, world_of(ctx)->system->directory(world_of(ctx), &out), &out, 1, NULL);
}

enum { CHANGE_DIRECTORY, SET_TIME_ZONE };

static JSValue change_by_text(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int change)
{
    World *world = world_of(ctx);
    const char *value = JS_ToCString(ctx, argv[0]);
    if (!value)
        return JS_EXCEPTION;
    JSValue result = JS_UNDEFINED;
    if (loop_of(ctx)->stopped)
        result = loop_throw_stop(loop_of(ctx));
    else if (change == CHANGE_DIRECTORY)
        result = JS_NewInt32(ctx, world->system->change_directory(world, value));
    else
        world->system->set_time_zone(world, JS_IsUndefined(argv[0]) ? NULL : value);
    JS_FreeCString(ctx, value);
    return result;
}

enum { UMASK, SET_PRIORITY, REOPEN, SET_RAW_MODE, KILL, OUTPUT_ROOM, DESCRIPTOR_KIND };

static JSValue call_with_integers(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int call)
{
    static const char *const kinds[] = {"closed", "file", "stream", "terminal"};
    World *world = world_of(ctx);
    int values[2];
    if (!read_integers(ctx, argv, 2, values))
        return JS_EXCEPTION;
    switch (call) {
    case UMASK:
        return JS_NewInt32(ctx, world->system->umask(world, values[0]));
    case SET_PRIORITY:
        return JS_NewInt32(ctx, world->system->set_priority(world, values[0], values[1]));
    case REOPEN:
        return JS_NewInt32(ctx, world->system->reopen(world, values[0]));
    case SET_RAW_MODE:
        return JS_NewInt32(ctx, world->system->set_raw_mode(world, values[0], values[1]));
    case KILL:
        return JS_NewInt32(ctx, world->system->kill(world, values[0], values[1]));
    case OUTPUT_ROOM:
        return JS_NewInt32(ctx, world->system->output_room(world, values[0]));
    default:
        return JS_NewString(ctx, kinds[world->system->descriptor_kind(world, values[0])]);
    }
}

enum { PRIORITY, WINDOW_SIZE };

static JSValue query_integers(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int query)
{
    World *world = world_of(ctx);
    int subject, first = 0, second = 0;
    if (!read_integers(ctx, argv, 1, &subject))
        return JS_EXCEPTION;
    int error = query == PRIORITY ? world->system->priority(world, subject, &first)
                                  : world->system->window_size(world, subject, &first, &second);
    JSValue row[] = {JS_NewInt32(ctx, first), JS_NewInt32(ctx, second)};
    return error ? JS_NewInt32(ctx, error) : new_row(ctx, row, COUNT_OF(row));
}

static const JSCFunctionListEntry members[] = {
    JS_PROP_STRING_DEF("version", RONDO_VERSION, 0),
    JS_PROP_STRING_DEF("platform", PLATFORM, 0),
    JS_PROP_STRING_DEF("architecture", ARCHITECTURE, 0),
    JS_CFUNC_MAGIC_DEF("executable", 0, text, SYSTEM_EXECUTABLE),
    JS_CFUNC_MAGIC_DEF("invokedAs", 0, text, SYSTEM_INVOKED_AS),
    JS_CFUNC_MAGIC_DEF("hostName", 0, text, SYSTEM_HOST_NAME),
    JS_CFUNC_MAGIC_DEF("kernelName", 0, text, SYSTEM_KERNEL_NAME),
    JS_CFUNC_MAGIC_DEF("kernelRelease", 0, text, SYSTEM_KERNEL_RELEASE),
    JS_CFUNC_MAGIC_DEF("kernelVersion", 0, text, SYSTEM_KERNEL_VERSION),
    JS_CFUNC_MAGIC_DEF("machine", 0, text, SYSTEM_MACHINE),
    JS_CFUNC_MAGIC_DEF("userName", 0, text, SYSTEM_USER_NAME),
    JS_CFUNC_MAGIC_DEF("userHome", 0, text, SYSTEM_USER_HOME),
    JS_CFUNC_MAGIC_DEF("userShell", 0, text, SYSTEM_USER_SHELL),
    JS_CFUNC_MAGIC_DEF("ioVersion", 0, text, SYSTEM_IO_VERSION),
    JS_CFUNC_MAGIC_DEF("pid", 0, number, SYSTEM_PID),
    JS_CFUNC_MAGIC_DEF("parentPid", 0, number, SYSTEM_PARENT_PID),
    JS_CFUNC_MAGIC_DEF("getuid", 0, number, SYSTEM_UID),
    JS_CFUNC_MAGIC_DEF("geteuid", 0, number, SYSTEM_EFFECTIVE_UID),
    JS_CFUNC_MAGIC_DEF("getgid", 0, number, SYSTEM_GID),
    JS_CFUNC_MAGIC_DEF("getegid", 0, number, SYSTEM_EFFECTIVE_GID),
    JS_CFUNC_MAGIC_DEF("parallelism", 0, number, SYSTEM_PARALLELISM),
    JS_CFUNC_MAGIC_DEF("uptime", 0, number, SYSTEM_UPTIME),
    JS_CFUNC_MAGIC_DEF("load1", 0, number, SYSTEM_LOAD_1),
    JS_CFUNC_MAGIC_DEF("load5", 0, number, SYSTEM_LOAD_5),
    JS_CFUNC_MAGIC_DEF("load15", 0, number, SYSTEM_LOAD_15),
    JS_CFUNC_MAGIC_DEF("totalMemory", 0, number, SYSTEM_TOTAL_MEMORY),
    JS_CFUNC_MAGIC_DEF("freeMemory", 0, number, SYSTEM_FREE_MEMORY),
    JS_CFUNC_MAGIC_DEF("availableMemory", 0, number, SYSTEM_AVAILABLE_MEMORY),
    JS_CFUNC_MAGIC_DEF("constrainedMemory", 0, number, SYSTEM_CONSTRAINED_MEMORY),
    JS_CFUNC_MAGIC_DEF("residentMemory", 0, number, SYSTEM_RESIDENT_MEMORY),
    JS_CFUNC_DEF("elapsed", 0, elapsed),
    JS_CFUNC_DEF("timeOrigin", 0, time_origin),
    JS_CFUNC_DEF("heap", 0, heap),
    JS_CFUNC_DEF("usage", 1, usage),
    JS_CFUNC_DEF("groups", 0, groups),
    JS_CFUNC_DEF("processors", 0, processors),
    JS_CFUNC_DEF("interfaces", 0, interfaces),
    JS_CFUNC_DEF("environment", 0, environment),
    JS_CFUNC_DEF("variable", 1, variable),
    JS_CFUNC_DEF("directory", 0, directory),
    JS_CFUNC_MAGIC_DEF("changeDirectory", 1, change_by_text, CHANGE_DIRECTORY),
    JS_CFUNC_MAGIC_DEF("setTimeZone", 1, change_by_text, SET_TIME_ZONE),
    /* A length of 2 has the engine pad the arguments. */
    JS_CFUNC_MAGIC_DEF("umask", 2, call_with_integers, UMASK),
    JS_CFUNC_MAGIC_DEF("setPriority", 2, call_with_integers, SET_PRIORITY),
    JS_CFUNC_MAGIC_DEF("reopen", 2, call_with_integers, REOPEN),
    JS_CFUNC_MAGIC_DEF("setRawMode", 2, call_with_integers, SET_RAW_MODE),
    JS_CFUNC_MAGIC_DEF("kill", 2, call_with_integers, KILL),
    JS_CFUNC_MAGIC_DEF("outputRoom", 2, call_with_integers, OUTPUT_ROOM),
    JS_CFUNC_MAGIC_DEF("descriptorKind", 2, call_with_integers, DESCRIPTOR_KIND),
    JS_CFUNC_MAGIC_DEF("priority", 1, query_integers, PRIORITY),
    JS_CFUNC_MAGIC_DEF("windowSize", 1, query_integers, WINDOW_SIZE),
};

JSValue system_binding(JSContext *ctx)
{
    return values_new_object(ctx, members, COUNT_OF(members));
}

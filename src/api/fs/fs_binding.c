/* File requests for the library. Each function is one row of `calls`, and runs at once or through the pool. */
#include <fcntl.h>
#include <stdlib.h>

#include "api/resources.h"
#include "api/text/buffer.h"
#include "api/text/text.h"
#include "loop/door.h"
#include "world/files.h"

typedef enum Shape {
    SHAPE_NONE,
    SHAPE_NUMBER,
    SHAPE_TEXT,
    SHAPE_STAT,
    SHAPE_VOLUME,
    SHAPE_ENTRIES,
} Shape;

typedef enum Form { FORM_TEXT, FORM_BYTES, FORM_BUFFER } Form;

/* `parameters` has a letter for each argument after `done` and `kind`: see read_argument. */
typedef struct Call {
    char name[12], parameters[8];
    FileOperation operation;
    Shape shape;
    bool no_follow;
} Call;

static const Call calls[] = {
    {"open", "pfm", FILE_OPEN, SHAPE_NUMBER},
    {"close", "d", FILE_CLOSE},
    {"read", "doslb", FILE_READ, SHAPE_NUMBER},
    {"write", "dosli", FILE_WRITE, SHAPE_NUMBER},
    {"stat", "pv", FILE_STAT, SHAPE_STAT},
    {"lstat", "pv", FILE_STAT, SHAPE_STAT, true},
    {"fstat", "dv", FILE_STAT, SHAPE_STAT},
    {"statfs", "pv", FILE_STAT_VOLUME, SHAPE_VOLUME},
    {"access", "pm", FILE_ACCESS},
    {"scandir", "pe", FILE_LIST, SHAPE_ENTRIES},
    {"opendir", "pe", FILE_LIST, SHAPE_ENTRIES},
    {"readlink", "pe", FILE_READ_LINK, SHAPE_TEXT},
    {"realpath", "pe", FILE_REAL_PATH, SHAPE_TEXT},
    {"mkdir", "pm", FILE_MAKE_DIRECTORY},
    {"mkdtemp", "pe", FILE_MAKE_TEMPORARY, SHAPE_TEXT},
    {"rmdir", "p", FILE_REMOVE_DIRECTORY},
    {"unlink", "p", FILE_UNLINK},
    {"rename", "pq", FILE_RENAME},
    {"link", "pq", FILE_LINK},
    {"symlink", "pq", FILE_SYMLINK},
    {"copyfile", "pqf", FILE_COPY},
    {"ftruncate", "do", FILE_TRUNCATE},
    {"fsync", "d", FILE_SYNC},
    {"fdatasync", "d", FILE_SYNC_DATA},
    {"chmod", "pm", FILE_SET_MODE},
    {"fchmod", "dm", FILE_SET_MODE},
    {"chown", "pug", FILE_SET_OWNER},
    {"lchown", "pug", FILE_SET_OWNER, SHAPE_NONE, true},
    {"fchown", "dug", FILE_SET_OWNER},
    {"utime", "paw", FILE_SET_TIMES},
    {"lutime", "paw", FILE_SET_TIMES, SHAPE_NONE, true},
    {"futime", "daw", FILE_SET_TIMES},
    {"readFile", "tfle", FILE_READ_WHOLE, SHAPE_TEXT},
    {"writeFile", "tfmi", FILE_WRITE_WHOLE},
    {"pass", "", FILE_NOTHING},
};

/* The pool never sees script's memory, which script may detach or resize: it works on a copy. */
typedef struct Request {
    FileRequest file;
    const Call *call;
    Loop *loop;
    Callback callback;
    bool is_async;
    bool is_big; /* BigInts in place of numbers. */
    Form form;
    Encoding encoding;
    int64_t start, length;
    JSValue target;   /* The buffer of a read or a write through the pool, or the prototype for a stat. */
    const char *text; /* A string to write, which cannot change. */
    void *copy;
    Bytes gathered; /* The bytes of a list of buffers. */
    Claim claim;
} Request;

static void free_request(JSContext *ctx, Request *request)
{
    free((char *)request->file.path);
    free((char *)request->file.destination);
    JS_FreeCString(ctx, request->text);
    JS_FreeValue(ctx, request->target);
    bytes_free(&request->file.output);
    free(request->copy);
    bytes_free(&request->gathered);
    claim_release(&request->claim);
}

/* --- Arguments --- */

static bool read_path(JSContext *ctx, JSValueConst value, const char **path)
{
    size_t length;
    bool is_text = JS_IsString(value);
    const char *given = is_text ? text_utf8(ctx, value, &length) : (char *)values_bytes(ctx, value, &length);
    if (!given)
        return false;
    if (memchr(given, 0, length))
        values_throw(ctx, "TypeError", "ERR_INVALID_ARG_VALUE", "A path must be without null bytes");
    else if (!(*path = strndup(given, length)))
        JS_ThrowOutOfMemory(ctx);
    if (is_text)
        JS_FreeCString(ctx, given);
    return *path != NULL;
}

/* The list is the library's own, so reading it runs no script. NULL with an exception. */
static uint8_t *gather(JSContext *ctx, Bytes *whole, JSValueConst views, size_t *size)
{
    whole->length = 0;
    JSValue view;
    for (uint32_t i = 0; JS_IsObject(view = JS_GetPropertyUint32(ctx, views, i)); i++) {
        const uint8_t *bytes = values_bytes(ctx, view, size);
        JS_FreeValue(ctx, view);
        if (!bytes)
            return NULL;
        bytes_append(whole, bytes, *size);
    }
    *size = whole->length;
    const char *bytes = bytes_text(whole);
    if (whole->failed)
        JS_ThrowOutOfMemory(ctx);
    return whole->failed ? NULL : (uint8_t *)bytes;
}

/* The part of a view, or of a list of them, that `start` and `length` select. NULL with an exception. */
static uint8_t *select_bytes(JSContext *ctx, Request *request, JSValueConst view)
{
    size_t size;
    uint8_t *bytes =
        JS_IsArray(ctx, view) > 0 ? gather(ctx, &request->gathered, view, &size) : values_bytes(ctx, view, &size);
    if (!bytes)
        return NULL;
    if (request->length < 0)
        request->length = (int64_t)size;
    if (request->start < 0 || (size_t)request->start > size || (size_t)request->length > size - request->start) {
        values_throw(ctx, "RangeError", "ERR_OUT_OF_RANGE", "The range lies outside the buffer");
        return NULL;
    }
    return bytes + request->start;
}

static uint8_t *lent_bytes(FileRequest *file)
{
    Request *request = CONTAINER_OF(file, Request, file);
    uint8_t *bytes = select_bytes(request->loop->ctx, request, request->target);
    if (!bytes)
        JS_FreeValue(request->loop->ctx, JS_GetException(request->loop->ctx));
    return bytes;
}

static bool read_buffer(JSContext *ctx, Request *request, JSValueConst view)
{
    FileRequest *file = &request->file;
    uint8_t *bytes = select_bytes(ctx, request, view);
    if (!bytes)
        return false;
    file->length = request->length;
    file->data = bytes;
    if (!request->is_async)
        return true;
    if (!(file->data = request->copy = malloc(file->length + 1))) {
        JS_ThrowOutOfMemory(ctx);
        return false;
    }
    request->target = JS_DupValue(ctx, view);
    file->lent = lent_bytes;
    if (file->operation != FILE_READ)
        memcpy(file->data, bytes, file->length);
    bytes_free(&request->gathered);
    return true;
}

static bool read_argument(JSContext *ctx, Request *request, char letter, JSValueConst value)
{
    FileRequest *file = &request->file;
    switch (letter) {
    case 't':
        return read_argument(ctx, request, JS_IsNumber(value) ? 'd' : 'p', value);
    case 'p':
        return read_path(ctx, value, &file->path);
    case 'q':
        return read_path(ctx, value, &file->destination);
    case 'd':
        return JS_ToInt32(ctx, &file->descriptor, value) == 0;
    case 'f':
        return JS_ToInt32(ctx, &file->flags, value) == 0;
    case 'm':
        return JS_ToInt32(ctx, &file->mode, value) == 0;
    case 'o':
        return JS_ToInt64Ext(ctx, &file->offset, value) == 0;
    case 's':
        return JS_ToInt64(ctx, &request->start, value) == 0;
    case 'l':
        return JS_ToInt64(ctx, &request->length, value) == 0;
    case 'u':
    case 'g':
        return JS_ToInt64(ctx, &file->owner[letter == 'g'], value) == 0;
    case 'a':
    case 'w':
        return JS_ToFloat64(ctx, &file->times[letter == 'w'], value) == 0;
    case 'v':
        request->is_big = JS_ToBool(ctx, value) > 0;
        if (JS_IsObject(value))
            request->target = JS_DupValue(ctx, value);
        return true;
    case 'e':
        if (JS_IsBool(value))
            request->form = JS_ToBool(ctx, value) ? FORM_BYTES : FORM_TEXT;
        else if (JS_IsNull(value))
            request->form = FORM_BUFFER;
        else
            return text_encoding(ctx, value, &request->encoding);
        return true;
    default: /* 'i' is what to write, and 'b' a buffer to fill. They come last, since no script may run after. */
        if (letter == 'b' || !JS_IsString(value))
            return read_buffer(ctx, request, value);
        file->data = (void *)(request->text = text_utf8(ctx, value, &file->length));
        return request->text != NULL;
    }
}

/* --- Results --- */

static JSValue new_numbers(JSContext *ctx, const int64_t *numbers, size_t count, bool is_big)
{
    JSValue array = JS_NewArray(ctx);
    for (size_t i = 0; i < count; i++)
        values_set_item(ctx, &array, i, is_big ? JS_NewBigInt64(ctx, numbers[i]) : JS_NewInt64(ctx, numbers[i]));
    return array;
}

typedef struct StatNames {
    JSContext *ctx;
    JSAtom atoms[14];
} StatNames;

static void close_stat_names(void *part)
{
    StatNames *names = part;
    for (size_t i = 0; i < COUNT_OF(names->atoms) && names->atoms[i]; i++)
        JS_FreeAtom(names->ctx, names->atoms[i]);
}

/* Node's Stats, with times in milliseconds. */
static JSValue new_stats(JSContext *ctx, JSValueConst prototype, const FileStat *stat)
{
    static const PartType type = {.size = sizeof(StatNames), .close = close_stat_names};
    static const char keys[][12] = {"dev", "mode", "nlink",  "uid",     "gid",     "rdev",    "blksize",
                                    "ino", "size", "blocks", "atimeMs", "mtimeMs", "ctimeMs", "birthtimeMs"};
    const int64_t counts[] = {stat->device,         stat->mode,       stat->links, stat->user, stat->group,
                              stat->special_device, stat->block_size, stat->inode, stat->size, stat->blocks};
    const FileTime times[] = {stat->accessed, stat->modified, stat->changed, stat->born};
    StatNames *names = engine_part(ctx, &type);
    JSValue stats = names ? JS_NewObjectProto(ctx, prototype) : JS_EXCEPTION;
    for (size_t i = 0; i < COUNT_OF(keys) && !JS_IsException(stats); i++) {
        const FileTime *time = i < COUNT_OF(counts) ? NULL : &times[i - COUNT_OF(counts)];
        double number =
            time ? (double)time->seconds * 1e3 + (double)time->nanoseconds / 1e6 : (double)(uint64_t)counts[i];
        names->ctx = ctx;
        if ((!names->atoms[i] && !(names->atoms[i] = JS_NewAtom(ctx, keys[i]))) ||
            values_define(ctx, stats, names->atoms[i], JS_NewFloat64(ctx, number), JS_PROP_C_W_E) < 0) {
            JS_FreeValue(ctx, stats);
            stats = JS_EXCEPTION;
        }
    }
    return stats;
}

static JSValue new_text(JSContext *ctx, const Request *request, const char *text, size_t length)
{
    if (request->form == FORM_TEXT)
        return text_from_bytes(ctx, (const uint8_t *)text, length, request->encoding);
    return (request->form == FORM_BUFFER ? buffer_new : values_new_bytes)(ctx, text, length);
}

/* Each name, followed by its type. */
static JSValue new_entries(JSContext *ctx, const Request *request)
{
    const Bytes *output = &request->file.output;
    JSValue array = JS_NewArray(ctx);
    uint32_t count = 0;
    for (size_t at = 0; at < output->length && !JS_IsException(array);) {
        const char *name = output->data + at + 1;
        size_t length = strlen(name);
        values_set_item(ctx, &array, count++, new_text(ctx, request, name, length));
        values_set_item(ctx, &array, count++, JS_NewInt32(ctx, name[-1]));
        at += length + 2;
    }
    return array;
}

static JSValue new_output(JSContext *ctx, Request *request)
{
    FileRequest *file = &request->file;
    if (file->operation == FILE_READ_WHOLE && file->result == 1)
        return new_numbers(ctx, (int64_t[]){file->descriptor, file->stat.size}, 2, false);
    Bytes output = file->output;
    if (request->form == FORM_TEXT || output.length <= output.capacity / 2)
        return new_text(ctx, request, output.length ? output.data : "", output.length);
    file->output = (Bytes){0};
    return (request->form == FORM_BUFFER ? buffer_adopt : values_adopt_bytes)(ctx, output.data, output.length);
}

static JSValue new_result(JSContext *ctx, Request *request)
{
    FileRequest *file = &request->file;
    switch (request->call->shape) {
    case SHAPE_NUMBER:
        return JS_NewInt64(ctx, file->result);
    case SHAPE_TEXT:
        return new_output(ctx, request);
    case SHAPE_STAT:
        if (JS_IsObject(request->target))
            return new_stats(ctx, request->target, &file->stat);
        return new_numbers(ctx, (int64_t *)&file->stat, sizeof file->stat / sizeof(int64_t), request->is_big);
    case SHAPE_VOLUME:
        return new_numbers(ctx, (int64_t *)&file->volume, sizeof file->volume / sizeof(int64_t), request->is_big);
    case SHAPE_ENTRIES:
        return new_entries(ctx, request);
    default:
        return JS_UNDEFINED;
    }
}

static const char *failed_call(const Request *request)
{
    if (request->call->operation < FILE_READ_WHOLE)
        return request->call->name;
    if (request->file.failed_stage == FILE_STAT)
        return "fstat";
    const Call *call = calls;
    while (call->operation != request->file.failed_stage)
        call++;
    return call->name;
}

static JSValue new_error(JSContext *ctx, const Request *request)
{
    const FileRequest *file = &request->file;
    bool names_path = file->path && (file->operation < FILE_READ_WHOLE || file->failed_stage == FILE_OPEN ||
                                     (request->is_async && file->operation == FILE_READ_WHOLE));
    JSValue arguments[] = {JS_NewInt64(ctx, file->result), JS_NewString(ctx, failed_call(request)),
                           names_path ? JS_NewString(ctx, file->path) : JS_UNDEFINED,
                           file->destination ? JS_NewString(ctx, file->destination) : JS_UNDEFINED};
    JSValue error = JS_EXCEPTION;
    if (!JS_IsException(arguments[1]) && !JS_IsException(arguments[2]) && !JS_IsException(arguments[3]))
        error = library_call(ctx, "node/fs/error", "fileError", COUNT_OF(arguments), arguments);
    values_free(ctx, arguments, COUNT_OF(arguments));
    return error;
}

/* --- Running --- */

/* Bytes that no longer fit, because the buffer was detached or has shrunk, are dropped. */
static void fill_target(Request *request)
{
    request->length = request->file.result;
    uint8_t *bytes = lent_bytes(&request->file);
    if (bytes)
        memcpy(bytes, request->copy, request->length);
}

static void call_back(Loop *loop, Request *request)
{
    JSContext *ctx = loop->ctx;
    bool failed = request->file.result < 0;
    if (!failed && request->file.operation == FILE_READ)
        fill_target(request);
    JSValue arguments[] = {failed ? new_error(ctx, request) : JS_NULL,
                           failed ? JS_UNDEFINED : new_result(ctx, request)};
    if (JS_IsException(arguments[1])) { /* Such as text that is too long for a string. */
        arguments[0] = JS_GetException(ctx);
        arguments[1] = JS_UNDEFINED;
    }
    loop_deliver(loop, &request->callback, QUEUE_POOL, JS_UNDEFINED, JS_IsUndefined(arguments[1]) ? 1 : 2, arguments);
    JS_FreeValue(ctx, arguments[0]);
    JS_FreeValue(ctx, arguments[1]);
}

static void on_done(FileRequest *file)
{
    Request *request = CONTAINER_OF(file, Request, file);
    Loop *loop = request->loop;
    resource_release(loop, RESOURCE_FILE_REQUEST);
    if (!loop->stopped)
        call_back(loop, request);
    callback_free(loop->engine.rt, &request->callback);
    free_request(loop->ctx, request);
    free(request);
}

static void free_kinds(void *part)
{
    Table *kinds = part;
    for (size_t i = 0; i < kinds->capacity; i++) {
        if (kinds->entries[i].key)
            free(kinds->entries[i].pointer);
    }
    table_free(kinds);
}

/* The operation's name, in memory that lasts as long as the loop. */
static const char *keep_kind(JSContext *ctx, JSValueConst name, const char *otherwise)
{
    static const PartType kinds_part = {.size = sizeof(Table), .free = free_kinds};
    Table *kinds = JS_IsString(name) ? parts_get(&engine_of(ctx)->parts, &kinds_part) : NULL;
    const char *text = kinds ? JS_ToCString(ctx, name) : NULL;
    TableEntry *entry = text ? table_put(kinds, hash_text(text) | 1) : NULL;
    if (entry && !entry->pointer)
        entry->pointer = strdup(text);
    JS_FreeCString(ctx, text);
    return entry && entry->pointer ? entry->pointer : otherwise;
}

static JSValue submit(Loop *loop, Request *prepared, JSValueConst done, JSValueConst name)
{
    JSContext *ctx = loop->ctx;
    size_t size = sizeof(Request) + (prepared->copy ? prepared->file.length : 0);
    Request *request = claim_grow(ctx, &prepared->claim, size) ? malloc(sizeof *request) : NULL;
    if (!request) {
        free_request(ctx, prepared);
        return JS_ThrowOutOfMemory(ctx);
    }
    *request = *prepared;
    const char *kind = loop->observed ? keep_kind(ctx, name, request->call->name) : request->call->name;
    uint64_t key = loop->observed && request->file.path ? hash_text(file_base_name(request->file.path)) : 0;
    callback_init(loop, &request->callback, done, QUEUE_POOL, kind, key);
    request->file.cause = request->callback.cause;
    request->file.done = on_done;
    int status = loop->world->files->submit(loop->world, &request->file);
    if (status == 0) {
        resource_hold(loop, RESOURCE_FILE_REQUEST);
        return JS_UNDEFINED;
    }
    callback_free(loop->engine.rt, &request->callback);
    free_request(ctx, request);
    free(request);
    return values_throw(ctx, "Error", "ERR_SYSTEM_ERROR", "Cannot use the thread pool: %s", strerror(-status));
}

/* Standard output and standard error have one way out, which keeps them in order. */
static void divert_output(Loop *loop, FileRequest *file)
{
    bool writes = file->operation == FILE_WRITE || file->operation == FILE_WRITE_WHOLE;
    if (!writes || file->path || (file->descriptor != 1 && file->descriptor != 2))
        return;
    int status = loop_write(loop, file->descriptor, file->data, file->length);
    file->result = status < 0 ? status : (int64_t)file->length;
    file->failed_stage = FILE_WRITE;
    file->operation = FILE_NOTHING;
}

static JSValue js_call(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int index)
{
    Loop *loop = loop_of(ctx);
    Request request = {.call = &calls[index], .loop = loop, .length = -1, .target = JS_UNDEFINED};
    FileRequest *file = &request.file;
    request.is_async = JS_IsFunction(ctx, argv[0]);
    file->operation = request.call->operation;
    file->name = request.call->name;
    file->offset = -1;
    file->no_follow = request.call->no_follow;
    JSValue result = JS_EXCEPTION;
    for (const char *letter = request.call->parameters; *letter; letter++) {
        if (!read_argument(ctx, &request, *letter, argv[2 + (letter - request.call->parameters)]))
            goto done;
    }
    if (loop->stopped) {
        result = loop_throw_stop(loop);
        goto done;
    }
    if (file->operation == FILE_READ_WHOLE) {
        file->length = request.length;
        file->mode = 0666;
    }
    divert_output(loop, file);
    if (request.is_async)
        return submit(loop, &request, argv[0], argv[1]);
    loop->world->files->run(loop->world, file);
    if (loop->stopped)
        result = loop_throw_stop(loop);
    else if (file->result >= 0)
        result = new_result(ctx, &request);
    else if (JS_IsNull(argv[0]))
        result = JS_NewInt64(ctx, file->result);
    else if (!JS_IsException(result = new_error(ctx, &request)))
        result = JS_Throw(ctx, result);
done:
    free_request(ctx, &request);
    return result;
}

#define OPEN_FLAG(name) JS_PROP_INT32_DEF(#name, name, JS_PROP_C_W_E)

static JSValue js_open_flags(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    static const JSCFunctionListEntry flags[] = {
        OPEN_FLAG(O_CREAT),     OPEN_FLAG(O_EXCL),     OPEN_FLAG(O_NOCTTY), OPEN_FLAG(O_TRUNC), OPEN_FLAG(O_APPEND),
        OPEN_FLAG(O_DIRECTORY), OPEN_FLAG(O_NOFOLLOW), OPEN_FLAG(O_SYNC),   OPEN_FLAG(O_DSYNC), OPEN_FLAG(O_NONBLOCK),
#ifdef __linux__
        OPEN_FLAG(O_NOATIME),   OPEN_FLAG(O_DIRECT),
#endif
    };
    return values_new_object(ctx, flags, COUNT_OF(flags));
}

JSValue fs_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry others[] = {JS_CFUNC_DEF("openFlags", 0, js_open_flags)};
    JSValue binding = values_new_object(ctx, others, COUNT_OF(others));
    for (int i = 0; i < (int)COUNT_OF(calls) && !JS_IsException(binding); i++) {
        /* QuickJS pads the arguments to this count. */
        int count = 2 + (int)strlen(calls[i].parameters);
        JSValue function = JS_NewCFunctionMagic(ctx, js_call, calls[i].name, count, JS_CFUNC_generic_magic, i);
        values_set(ctx, &binding, calls[i].name, function);
    }
    return binding;
}

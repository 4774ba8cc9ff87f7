#include "trace/frames.h"

#include "engine/stacks.h"
#include "trace/describe.h"

enum {
    MOST_SCOPES = 8,
    MOST_VARIABLES = 40,
    /* The variables of frames further down are shown as they were last seen. */
    SCANNED_FRAMES = 8,
    MOST_DELEGATING = 16,
    MOST_OPERATIONS_TO_COLLECT = 200,
};

typedef struct Variables {
    JSValue reader;
    uint32_t names, count;
} Variables;

/* A script object owns it, which only the function's own local variable holds. */
typedef struct Frame {
    Recorder *recorder;
    uint32_t number;
    uint32_t position; /* In its file. */
    bool on_stack;
    const void *call; /* The engine's own frame. */
    /* A `for await` or a `yield*` suspends with no probe. This is the last that it has come to, if `end` is set. */
    struct {
        Event event;
        uint32_t start, end;
    } pause;
    Link delegating;
    uint64_t hash; /* Of the variables that were last written. */
    uint32_t scope_count;
    Variables scopes[MOST_SCOPES];
} Frame;

static JSClassID frame_class;

/* --- The stack. --- */

static size_t stack_height(const Recorder *recorder)
{
    return BYTES_COUNT(&recorder->stack, Frame *);
}

static Frame *top_frame(const Recorder *recorder)
{
    return stack_height(recorder) ? BYTES_ITEMS(&recorder->stack, Frame *)[stack_height(recorder) - 1] : NULL;
}

static void stop_delegating(Frame *frame)
{
    if (list_is_linked(&frame->delegating))
        list_remove(&frame->delegating);
}

static void push(Recorder *recorder, Frame *frame)
{
    stop_delegating(frame);
    frame->on_stack = bytes_append(&recorder->stack, (const void *)&frame, sizeof(Frame *));
}

static void pop(Recorder *recorder)
{
    top_frame(recorder)->on_stack = false;
    recorder->stack.length -= sizeof(Frame *);
}

/* Some suspensions have no place for a probe, such as the await in an async generator's `return`. */
static void set_aside(Recorder *recorder)
{
    Frame *frame = top_frame(recorder);
    pop(recorder);
    if (!frame->pause.end) {
        recorder_add(recorder, EVENT_SET_ASIDE, NULL, 0);
        return;
    }
    recorder_add(recorder, frame->pause.event, RECORDER_FIELDS(frame->pause.start, frame->pause.end));
    if (frame->pause.event == EVENT_YIELD)
        list_append(&recorder->delegating, &frame->delegating);
}

static void set_aside_above(Recorder *recorder, const Frame *frame)
{
    while (top_frame(recorder) != frame)
        set_aside(recorder);
}

/* Catches up with the frames that have stopped or gone on with no probe. The outermost `yield*` was set aside last. */
static void follow_engine(Recorder *recorder)
{
    JSContext *ctx = recorder->loop->ctx;
    while (top_frame(recorder) && !stacks_is_running(ctx, top_frame(recorder)->call))
        set_aside(recorder);
    Link *link = recorder->delegating.previous;
    for (int i = 0; i < MOST_DELEGATING && link != &recorder->delegating; i++) {
        Frame *frame = CONTAINER_OF(link, Frame, delegating);
        link = link->previous;
        if (stacks_is_running(ctx, frame->call)) {
            push(recorder, frame);
            recorder_add(recorder, EVENT_RESUME, RECORDER_FIELDS(frame->number));
        }
    }
}

static void drop_frames(Recorder *recorder)
{
    recorder->detailed = false;
    recorder->stack.length = 0;
}

static void close_scopes(JSRuntime *rt, Frame *frame, uint32_t count)
{
    while (frame->scope_count > count)
        JS_FreeValueRT(rt, frame->scopes[--frame->scope_count].reader);
}

static void finalize_frame(JSRuntime *rt, JSValue token)
{
    Frame *frame = JS_GetOpaque(token, frame_class);
    Recorder *recorder = frame->recorder;
    /* A thread that has been stopped unwinds, which is none of the program's doing. */
    if (recorder->detailed && recorder->loop->stopped)
        drop_frames(recorder);
    if (recorder->detailed) {
        if (frame->on_stack) {
            set_aside_above(recorder, frame);
            pop(recorder);
        }
        Leaving leaving = JS_HasException(recorder->loop->ctx) ? LEAVING_BY_EXCEPTION : LEAVING_PLAINLY;
        recorder_add(recorder, EVENT_LEAVE, RECORDER_FIELDS(frame->number, leaving));
    }
    stop_delegating(frame);
    close_scopes(rt, frame, 0);
    js_free_rt(rt, frame);
}

static void mark_frame(JSRuntime *rt, JSValueConst token, JS_MarkFunc *mark)
{
    const Frame *frame = JS_GetOpaque(token, frame_class);
    for (uint32_t i = 0; i < frame->scope_count; i++)
        JS_MarkValue(rt, frame->scopes[i].reader, mark);
}

/* --- Steps. --- */

static void scan_frame(Recorder *recorder, Frame *frame)
{
    JSContext *ctx = recorder->loop->ctx;
    uint64_t fields[1 + MOST_SCOPES * (1 + MOST_VARIABLES)];
    size_t count = 0;
    fields[count++] = frame->number;
    for (const Variables *scope = frame->scopes; scope < frame->scopes + frame->scope_count; scope++) {
        if (scope->count)
            fields[count++] = scope->names;
        for (uint32_t i = 0; i < scope->count; i++) {
            JSValue value = JS_Call(ctx, scope->reader, JS_UNDEFINED, 2,
                                    (JSValue[]){JS_NewUint32(ctx, i), JS_NewUint32(ctx, frame->position)});
            /* If the declaration has not run yet, it gives the probes, or where it cannot know that, throws. */
            bool is_unset = JS_IsException(value) || JS_SameValue(ctx, value, recorder->probes);
            fields[count++] = is_unset ? 0 : heap_root(&recorder->heap, value);
            JS_FreeValue(ctx, JS_IsException(value) ? JS_GetException(ctx) : value);
        }
    }
    uint64_t hash = hash_bytes(fields, count * sizeof *fields);
    if (hash != frame->hash && (count > 1 || frame->hash))
        recorder_add(recorder, EVENT_VARIABLES, fields, count);
    frame->hash = hash;
}

/* Writes down what has changed since the last step. Returns `value` as the format has it. */
static uint64_t scan(Recorder *recorder, JSValueConst value)
{
    recorder_note_time(recorder);
    recorder->loop->muted++;
    heap_begin_scan(&recorder->heap);
    uint64_t encoded = JS_IsUndefined(value) ? 0 : heap_root(&recorder->heap, value);
    for (size_t i = 1; i <= stack_height(recorder) && i <= SCANNED_FRAMES; i++)
        scan_frame(recorder, BYTES_ITEMS(&recorder->stack, Frame *)[stack_height(recorder) - i]);
    heap_end_scan(&recorder->heap);
    recorder->loop->muted--;
    if (recorder->loop->scope == SCOPE_WINDOW)
        trace_dom(recorder);
    return encoded;
}

/* Counts a step against the limit that all threads share. Past it, returns false and turns the probes off. */
static bool take_step(Recorder *recorder)
{
    Recording *recording = recorder->recording;
    if (atomic_fetch_add(&recording->steps, 1) < recording->options.max_steps && !recording->full)
        return true;
    drop_frames(recorder);
    recorder_drop_detail(recorder);
    JS_SetPropertyStr(recorder->loop->ctx, recorder->probes, "on", JS_FALSE);
    return false;
}

void frames_refresh(Recorder *recorder)
{
    if (JS_HasException(recorder->loop->ctx) || !take_step(recorder))
        return;
    follow_engine(recorder);
    scan(recorder, JS_UNDEFINED);
}

void frames_end_operation(Recorder *recorder)
{
    set_aside_above(recorder, NULL);
    /* A collection takes time in proportion to the heap, which many operations make large. */
    if (operations_count(&recorder->operations) < MOST_OPERATIONS_TO_COLLECT)
        heap_collect(&recorder->heap);
    frames_refresh(recorder);
}

/* --- The probes. Their arguments come from the rewrite, but a program can name them too, so none is trusted. --- */

static uint32_t number(JSValueConst value)
{
    return JS_VALUE_GET_TAG(value) == JS_TAG_INT ? (uint32_t)JS_VALUE_GET_INT(value) : 0;
}

static uint32_t text(Recorder *recorder, JSValueConst value)
{
    JSContext *ctx = recorder->loop->ctx;
    const char *string = JS_IsString(value) ? JS_ToCString(ctx, value) : NULL;
    uint32_t result = string ? recording_word(recorder->recording, string) : 0;
    JS_FreeCString(ctx, string);
    JS_FreeValue(ctx, JS_GetException(ctx));
    return result;
}

/* `arguments` are the names, their count and the reader. */
static void open_scope(Frame *frame, uint32_t depth, JSValueConst *arguments)
{
    JSContext *ctx = frame->recorder->loop->ctx;
    close_scopes(JS_GetRuntime(ctx), frame, depth);
    uint32_t count = number(arguments[1]);
    if (depth == frame->scope_count && depth < MOST_SCOPES && count <= MOST_VARIABLES) {
        uint32_t names = text(frame->recorder, arguments[0]);
        frame->scopes[frame->scope_count++] = (Variables){JS_DupValue(ctx, arguments[2]), names, count};
    }
}

/* The token's frame, which is running and so is put on top of the stack. NULL if steps are no longer recorded. */
static Frame *running_frame(JSValueConst token)
{
    Frame *frame = JS_GetOpaque(token, frame_class);
    if (!frame || !frame->recorder->detailed)
        return NULL;
    Recorder *recorder = frame->recorder;
    if (frame->on_stack) {
        set_aside_above(recorder, frame);
        return frame;
    }
    if (!take_step(recorder))
        return NULL;
    stop_delegating(frame);
    follow_engine(recorder);
    push(recorder, frame);
    scan(recorder, JS_UNDEFINED);
    recorder_add(recorder, EVENT_RESUME, RECORDER_FIELDS(frame->number));
    return frame->on_stack ? frame : NULL;
}

/* enter(file, start, end of the head, end, name, names, count, reader) */
static JSValue probe_enter(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Recorder *recorder = recorder_of(loop_of(ctx));
    if (!recorder || !recorder->detailed || !take_step(recorder))
        return JS_FALSE;
    Frame *frame = js_mallocz(ctx, sizeof *frame);
    JSValue token = frame ? JS_NewObjectClass(ctx, (int)frame_class) : JS_EXCEPTION;
    if (JS_IsException(token)) {
        js_free(ctx, frame);
        return token;
    }
    JS_SetOpaque(token, frame);
    frame->recorder = recorder;
    frame->number = recorder->frame_count++;
    frame->call = stacks_caller(ctx);
    open_scope(frame, 0, argv + 5);
    follow_engine(recorder);
    push(recorder, frame);
    scan(recorder, JS_UNDEFINED);
    uint64_t fields[] = {number(argv[0]), number(argv[1]), number(argv[2]), text(recorder, argv[4]), number(argv[3])};
    recorder_add(recorder, EVENT_ENTER, fields, COUNT_OF(fields));
    return token;
}

/* block(token, depth, names, count, reader) */
static JSValue probe_block(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Frame *frame = running_frame(argv[0]);
    if (frame)
        open_scope(frame, number(argv[1]), argv + 2);
    return JS_UNDEFINED;
}

/* at(token, start, end, depth) */
static JSValue probe_at(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Frame *frame = running_frame(argv[0]);
    if (frame && take_step(frame->recorder)) {
        frame->position = number(argv[1]);
        close_scopes(JS_GetRuntime(ctx), frame, number(argv[3]) + 1);
        scan(frame->recorder, JS_UNDEFINED);
        heap_collect_dropped(&frame->recorder->heap);
        recorder_add(frame->recorder, EVENT_STATEMENT, RECORDER_FIELDS(number(argv[1]), number(argv[2])));
    }
    return JS_UNDEFINED;
}

/* exit, await or yield(token, start, end, value), which give the value back. */
static JSValue probe_value(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int event)
{
    Frame *frame = running_frame(argv[0]);
    if (frame && take_step(frame->recorder)) {
        /* The end of a file's top level has no range. */
        frame->position = number(argv[2]) ? number(argv[1]) : UINT32_MAX;
        if (event == EVENT_RETURN)
            frame->pause.end = 0;
        uint64_t value = scan(frame->recorder, argv[3]);
        recorder_add(frame->recorder, (Event)event, RECORDER_FIELDS(number(argv[1]), number(argv[2]), value));
        if (event != EVENT_RETURN)
            pop(frame->recorder);
    }
    return JS_DupValue(ctx, argv[3]);
}

/* awaits or delegates(token, start, end, value), which give the value back. */
static JSValue probe_pause(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int event)
{
    Frame *frame = running_frame(argv[0]);
    if (frame) {
        frame->pause.event = (Event)event;
        frame->pause.start = number(argv[1]);
        frame->pause.end = number(argv[2]);
    }
    return JS_DupValue(ctx, argv[3]);
}

/* throws, passes or catches(token, start, end, error), which give the error back. */
static JSValue probe_error(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int news)
{
    Frame *frame = running_frame(argv[0]);
    if (frame && take_step(frame->recorder)) {
        scan(frame->recorder, JS_UNDEFINED);
        /* A `catch` that takes its error apart does not have the whole. */
        if (argc > 3)
            errors_note(frame->recorder, (ErrorNews)news, argv[3]);
        else
            recorder_add(frame->recorder, EVENT_ERROR, RECORDER_FIELDS((uint64_t)news));
        if (news == ERROR_CAUGHT)
            recorder_add(frame->recorder, EVENT_STATEMENT, RECORDER_FIELDS(number(argv[1]), number(argv[2])));
    }
    return JS_DupValue(ctx, argv[3]);
}

/* resume(token, value) */
static JSValue probe_resume(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    running_frame(argv[0]);
    return JS_DupValue(ctx, argv[1]);
}

/* global(name): a property of the global object, unless reading it would run a getter. */
static JSValue probe_global(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Recorder *recorder = recorder_of(loop_of(ctx));
    JSValue global = JS_GetGlobalObject(ctx);
    JSAtom name = JS_ValueToAtom(ctx, argv[0]);
    JSValue value = name && recorder ? describe_own(&recorder->heap, global, name) : JS_EXCEPTION;
    JS_FreeAtom(ctx, name);
    JS_FreeValue(ctx, global);
    return JS_IsException(value) || JS_IsUninitialized(value) ? JS_Throw(ctx, JS_NULL) : value;
}

static const JSCFunctionListEntry probes[] = {
    JS_PROP_INT32_DEF("on", 1, JS_PROP_WRITABLE),
    JS_CFUNC_DEF("enter", 8, probe_enter),
    JS_CFUNC_DEF("block", 5, probe_block),
    JS_CFUNC_DEF("at", 4, probe_at),
    JS_CFUNC_MAGIC_DEF("exit", 4, probe_value, EVENT_RETURN),
    JS_CFUNC_MAGIC_DEF("await", 4, probe_value, EVENT_AWAIT),
    JS_CFUNC_MAGIC_DEF("yield", 4, probe_value, EVENT_YIELD),
    JS_CFUNC_MAGIC_DEF("awaits", 4, probe_pause, EVENT_AWAIT),
    JS_CFUNC_MAGIC_DEF("delegates", 4, probe_pause, EVENT_YIELD),
    JS_CFUNC_MAGIC_DEF("throws", 4, probe_error, ERROR_THROWN),
    JS_CFUNC_MAGIC_DEF("passes", 4, probe_error, ERROR_PASSES),
    JS_CFUNC_MAGIC_DEF("catches", 4, probe_error, ERROR_CAUGHT),
    JS_CFUNC_DEF("resume", 2, probe_resume),
    JS_CFUNC_DEF("global", 1, probe_global),
};

bool frames_init(Recorder *recorder)
{
    static const char declaration[] = "let $rondo; (probes) => { $rondo = probes; }";
    static const JSClassDef definition = {"Frame", .finalizer = finalize_frame, .gc_mark = mark_frame};
    JSContext *ctx = recorder->loop->ctx;
    const Recording *recording = recorder->recording;
    if (recording->steps >= recording->options.max_steps)
        return true;
    JSValue prototype = values_define_class(ctx, &frame_class, &definition, NULL, 0);
    recorder->probes = JS_IsException(prototype) ? prototype : values_new_object(ctx, probes, COUNT_OF(probes));
    JSValue assign = JS_IsException(recorder->probes)
                         ? JS_EXCEPTION
                         : JS_Eval(ctx, declaration, strlen(declaration), "rondo:trace", JS_EVAL_TYPE_GLOBAL);
    JSValue result = JS_IsException(assign) ? assign : JS_Call(ctx, assign, JS_UNDEFINED, 1, &recorder->probes);
    values_free(ctx, (JSValue[]){prototype, assign}, 2);
    recorder->detailed = !JS_IsException(result);
    return recorder->detailed;
}

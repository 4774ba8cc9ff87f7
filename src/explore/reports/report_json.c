/* The report as JSON, out and in. docs/formats.md describes it. Users store reports, so every released version must
 * stay readable. One table for each object serves both ways. */
#include <stdlib.h>

#include "base/escape.h"
#include "explore/reports/report.h"

enum { FORMAT_VERSION = 1 };

typedef enum Type { TEXT, LINES, COUNT, SIGNED, STATUS, BOOLEAN, SWITCH, HASH, END, STOP, KIND, CHANCES } Type;

typedef struct Field {
    const char *name;
    Type type;
    size_t offset;
    bool is_optional; /* The first reports of this version lack it. */
} Field;

static const Field report_fields[] = {
    {"program", TEXT, offsetof(Report, program)},
    {"arguments", TEXT, offsetof(Report, arguments)},
    {"host", TEXT, offsetof(Report, host)},
    {"runs", COUNT, offsetof(Report, runs)},
    {"orders", COUNT, offsetof(Report, orders)},
    {"completeUpTo", SIGNED, offsetof(Report, complete_up_to)},
    {"stopped", STOP, offsetof(Report, stop)},
    {"truncated", BOOLEAN, offsetof(Report, truncated)},
    {"hitLimit", BOOLEAN, offsetof(Report, hit_limit)},
    {"leftAlone", CHANCES, offsetof(Report, left_alone), true},
    {"lacks", TEXT, offsetof(Report, lack), true},
    {"neverFired", TEXT, offsetof(Report, never_fired), true},
    {"unchecked", TEXT, offsetof(Report, unchecked), true},
    {"deterministic", BOOLEAN, offsetof(Report, must_agree)},
    {"runsNotKept", COUNT, offsetof(Report, runs_not_kept)},
    {"shard", COUNT, offsetof(Report, shard)},
    {"shards", COUNT, offsetof(Report, shards)},
    {0},
};

static const Field bounds_fields[] = {
    {"seed", COUNT, offsetof(Bounds, seed)},
    {"latency", COUNT, offsetof(Bounds, latency)},
    {"jitter", COUNT, offsetof(Bounds, jitter)},
    {"maxCallbacks", COUNT, offsetof(Bounds, callback_limit)},
    {"stuckAfter", COUNT, offsetof(Bounds, stuck_after)},
    {"stall", COUNT, offsetof(Bounds, stall), true},
    {"localNetwork", SWITCH, offsetof(Bounds, local_network), true},
    {"stops", COUNT, offsetof(Bounds, stops), true},
    {"faults", COUNT, offsetof(Bounds, faults), true},
    {"splitWrites", SWITCH, offsetof(Bounds, split_writes)},
    {"anySource", SWITCH, offsetof(Bounds, any_source)},
    {"eagerInput", SWITCH, offsetof(Bounds, eager_input)},
    {"earlyInput", SWITCH, offsetof(Bounds, early_input), true},
    {"noPruning", SWITCH, offsetof(Bounds, no_pruning)},
    {0},
};

static const Field outcome_fields[] = {
    {"stdout", TEXT, offsetof(Outcome, output)},
    {"exit", STATUS, offsetof(Outcome, status)},
    {"end", END, offsetof(Outcome, end)},
    {"replay", TEXT, offsetof(Outcome, token)},
    {"failed", BOOLEAN, offsetof(Outcome, failed)},
    {"error", TEXT, offsetof(Outcome, error)},
    {"runs", COUNT, offsetof(Outcome, runs)},
    {"departures", COUNT, offsetof(Outcome, departures)},
    {"reasons", LINES, offsetof(Outcome, reasons)},
    {"delay", COUNT, offsetof(Outcome, delay)},
    {"stdoutCut", BOOLEAN, offsetof(Outcome, output_is_cut)},
    {"stdoutHash", HASH, offsetof(Outcome, output_hash)},
    {0},
};

static const Field failure_fields[] = {{"kind", KIND, offsetof(Outcome, kind), true}, {0}};
static const Field proof_fields[] = {{"confirmation", TEXT, offsetof(Outcome, confirmation), true}, {0}};

static const char *const *words_of(Type type)
{
    return type == END ? END_NAMES : type == STOP ? STOP_NAMES : KIND_NAMES;
}

static void write_chances(Bytes *out, uint32_t chances)
{
    bytes_append_text(out, "[");
    for (int bit = 0, written = 0; CHANCE_NAMES[bit].name; bit++) {
        if (chances >> bit & 1)
            bytes_format(out, "%s\"%s\"", written++ ? ", " : "", CHANCE_NAMES[bit].name);
    }
    bytes_append_text(out, "]");
}

static void write_lines(Bytes *out, const Bytes *lines)
{
    bytes_append_text(out, "[");
    for (size_t at = 0; at < lines->length; at += strlen(lines->data + at) + 1) {
        bytes_append_text(out, at ? ", " : "");
        escape_json(out, lines->data + at, strlen(lines->data + at));
    }
    bytes_append_text(out, "]");
}

static void write_value(Bytes *out, Type type, const void *value)
{
    switch (type) {
    case TEXT:
        escape_json(out, ((const Bytes *)value)->data, ((const Bytes *)value)->length);
        break;
    case LINES:
        write_lines(out, value);
        break;
    case COUNT:
    case SIGNED:
        bytes_format(out, "%lld", (long long)*(const int64_t *)value);
        break;
    case STATUS:
        bytes_format(out, "%d", *(const int *)value);
        break;
    case BOOLEAN:
    case SWITCH:
        bytes_append_text(out, (type == SWITCH ? *(const uint64_t *)value : *(const bool *)value) ? "true" : "false");
        break;
    case HASH:
        bytes_format(out, "\"%016llx\"", (unsigned long long)*(const uint64_t *)value);
        break;
    case CHANCES:
        write_chances(out, *(const uint32_t *)value);
        break;
    default:
        bytes_format(out, "\"%s\"", words_of(type)[*(const unsigned *)value]);
    }
}

static void write_fields(Bytes *out, const Field *fields, const void *object, const char *separator)
{
    for (const Field *field = fields; field->name; field++) {
        bytes_append_text(out, field == fields ? "" : separator);
        escape_json(out, field->name, strlen(field->name));
        bytes_append_text(out, ": ");
        write_value(out, field->type, (const char *)object + field->offset);
    }
}

static void write_outcome(Bytes *out, const Outcome *outcome)
{
    if (outcome->failed) {
        write_fields(out, failure_fields, outcome, "");
        bytes_append_text(out, ", ");
    }
    if (outcome->confirmation.length) {
        write_fields(out, proof_fields, outcome, "");
        bytes_append_text(out, ", ");
    }
    Span test = failure_test(span_of(&outcome->error));
    if (test.data) {
        bytes_append_text(out, "\"test\": ");
        escape_json(out, test.data, test.length);
        bytes_append_text(out, ", ");
    }
    write_fields(out, outcome_fields, outcome, ", ");
}

void report_write_bounds_json(const Bounds *bounds, Bytes *out)
{
    bytes_append_text(out, "{");
    write_fields(out, bounds_fields, bounds, ", ");
    bytes_append_text(out, "}");
}

void report_write_json(const Report *report, size_t most_outcomes, Bytes *out)
{
    bytes_format(out, "{\n  \"format\": %d,\n  \"complete\": %s,\n  \"failed\": %s,\n  ", FORMAT_VERSION,
                 report_is_complete(report) ? "true" : "false", report_has_failed(report) ? "true" : "false");
    write_fields(out, report_fields, report, ",\n  ");
    bytes_format(out, ",\n  \"sharesMemory\": %s,\n  \"outputs\": %zu,\n  \"bounds\": ",
                 report->left_alone & CHANCE_SHARED_MEMORY ? "true" : "false", report_count_outputs(report));
    report_write_bounds_json(&report->bounds, out);
    bytes_append_text(out, ",\n  \"outcomes\": [");
    for (size_t i = 0; i < report_count(report) && i < most_outcomes; i++) {
        bytes_append_text(out, i ? ",\n    {" : "\n    {");
        write_outcome(out, report_outcome(report, i));
        bytes_append_text(out, "}");
    }
    bytes_append_text(out, "\n  ]\n}\n");
}

static bool read_text(JSContext *ctx, JSValueConst json, Bytes *text)
{
    size_t length;
    const char *characters = JS_IsString(json) ? JS_ToCStringLen(ctx, &length, json) : NULL;
    bool read = characters && bytes_append(text, characters, length);
    JS_FreeCString(ctx, characters);
    return read;
}

static bool read_lines(JSContext *ctx, JSValueConst json, Bytes *lines)
{
    bool read = JS_IsArray(ctx, json) > 0;
    JSValue line;
    for (uint32_t i = 0; read && !JS_IsUndefined(line = JS_GetPropertyUint32(ctx, json, i)); i++) {
        read = read_text(ctx, line, lines) && bytes_append(lines, "", 1);
        JS_FreeValue(ctx, line);
    }
    return read;
}

static bool read_word(JSContext *ctx, JSValueConst json, Type type, void *value)
{
    Bytes word = {0};
    bool read = read_text(ctx, json, &word);
    const char *const *names = words_of(type);
    unsigned index = 0;
    while (names[index] && strcmp(names[index], bytes_text(&word)) != 0)
        index++;
    if (type == HASH)
        *(uint64_t *)value = strtoull(bytes_text(&word), NULL, 16);
    else if (names[index])
        *(unsigned *)value = index;
    bytes_free(&word);
    return read && (type == HASH || names[index]);
}

static bool read_chances(JSContext *ctx, JSValueConst json, uint32_t *chances)
{
    Bytes names = {0};
    bool read = read_lines(ctx, json, &names);
    for (size_t at = 0; read && at < names.length; at += strlen(names.data + at) + 1) {
        for (int bit = 0; CHANCE_NAMES[bit].name; bit++)
            *chances |= (uint32_t)(strcmp(names.data + at, CHANCE_NAMES[bit].name) == 0) << bit;
    }
    bytes_free(&names);
    return read;
}

static bool read_value(JSContext *ctx, JSValueConst json, Type type, void *value)
{
    switch (type) {
    case TEXT:
        return read_text(ctx, json, value);
    case LINES:
        return read_lines(ctx, json, value);
    case COUNT:
    case SIGNED:
        return JS_IsNumber(json) && JS_ToInt64(ctx, value, json) == 0 && *(int64_t *)value >= -(type == SIGNED) &&
               *(int64_t *)value <= (int64_t)1 << 53;
    case STATUS:
        return JS_IsNumber(json) && JS_ToInt32(ctx, value, json) == 0;
    case BOOLEAN:
        *(bool *)value = JS_ToBool(ctx, json) > 0;
        return JS_IsBool(json);
    case SWITCH:
        *(uint64_t *)value = JS_ToBool(ctx, json) > 0;
        return JS_IsBool(json);
    case CHANCES:
        return read_chances(ctx, json, value);
    default:
        return read_word(ctx, json, type, value);
    }
}

/* Consumes `json`. */
static bool read_fields(JSContext *ctx, JSValue json, const Field *fields, void *object, Bytes *problem)
{
    const Field *field = fields;
    for (bool read = true; read && field->name; field += read) {
        JSValue value = JS_IsObject(json) ? JS_GetPropertyStr(ctx, json, field->name) : JS_UNDEFINED;
        read = (field->is_optional && JS_IsUndefined(value)) ||
               read_value(ctx, value, field->type, (char *)object + field->offset);
        JS_FreeValue(ctx, value);
    }
    JS_FreeValue(ctx, json);
    if (field->name)
        bytes_format(problem, "\"%s\" is missing or wrong", field->name);
    return !field->name;
}

/* Consumes `json`. */
static bool read_outcome(JSContext *ctx, JSValue json, const Bounds *bounds, Outcome *outcome, Bytes *problem)
{
    bool read = read_fields(ctx, JS_DupValue(ctx, json), outcome_fields, outcome, problem);
    /* For a report that gives no kinds. */
    outcome->need = outcome->delay > bounds->jitter ? NEED_TIME : NEED_ORDER;
    outcome->kind = !outcome->departures       ? KIND_ALWAYS
                    : outcome->end != END_EXIT ? KIND_HANG
                    : outcome->need            ? KIND_SLOW
                                               : KIND_RACE;
    read = read && read_fields(ctx, JS_DupValue(ctx, json), failure_fields, outcome, problem) &&
           read_fields(ctx, JS_DupValue(ctx, json), proof_fields, outcome, problem);
    if (outcome->kind == KIND_RACE || outcome->kind == KIND_NETWORK)
        outcome->need = outcome->kind == KIND_RACE ? NEED_ORDER : NEED_NETWORK;
    JS_FreeValue(ctx, json);
    return read;
}

static bool read_report(JSContext *ctx, JSValueConst json, Report *report, Bytes *problem)
{
    static const Field format_field[] = {{"format", COUNT, 0}, {0}};
    uint64_t format;
    if (!read_fields(ctx, JS_DupValue(ctx, json), format_field, &format, problem))
        return false;
    if (format != FORMAT_VERSION) {
        bytes_append_text(problem, "it was written by a later version of rondo");
        return false;
    }
    static const Field memory_field[] = {{"sharesMemory", BOOLEAN, 0}, {0}};
    bool shares_memory = false;
    bool read = read_fields(ctx, JS_DupValue(ctx, json), report_fields, report, problem) &&
                read_fields(ctx, JS_DupValue(ctx, json), memory_field, &shares_memory, problem) &&
                read_fields(ctx, JS_GetPropertyStr(ctx, json, "bounds"), bounds_fields, &report->bounds, problem);
    report->left_alone |= shares_memory ? CHANCE_SHARED_MEMORY : 0;
    if (read && !report->runs && !report->unchecked.length)
        bytes_append_text(&report->unchecked, "a shard ended before its first order did");
    JSValue list = JS_GetPropertyStr(ctx, json, "outcomes"), item;
    if (read && (JS_IsArray(ctx, list) <= 0 || report->shard < 1 || report->shard > report->shards))
        read = !bytes_append_text(problem, "\"outcomes\" or \"shard\" is missing or wrong");
    for (uint32_t i = 0; read && !JS_IsUndefined(item = JS_GetPropertyUint32(ctx, list, i)); i++) {
        Outcome outcome = {0};
        read = read_outcome(ctx, item, &report->bounds, &outcome, problem);
        read &= bytes_append(&report->outcomes, &outcome, sizeof outcome);
    }
    JS_FreeValue(ctx, list);
    return read;
}

bool report_read_json(Report *report, const char *text, size_t length, Bytes *problem)
{
    *report = (Report){0};
    JSRuntime *rt = JS_NewRuntime();
    JSContext *ctx = rt ? JS_NewContext(rt) : NULL;
    size_t mark = strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    JSValue json = ctx ? JS_ParseJSON(ctx, text + mark, length - mark, "report") : JS_EXCEPTION;
    bool read = !JS_IsException(json) && read_report(ctx, json, report, problem);
    if (JS_IsException(json))
        bytes_append_text(problem, "it is not JSON in UTF-8, or it is cut short");
    if (ctx) {
        JS_FreeValue(ctx, json);
        JS_FreeContext(ctx);
    }
    if (rt)
        JS_FreeRuntime(rt);
    return read;
}

#include "api/console/plain_data.h"

#include <math.h>
#include <string.h>

#include "api/text/text.h"

/* These follow lib/base/inspect, and tests/api/util/inspect.test.js holds the two to the same output. */
enum { DEPTH = 2, LINE_WIDTH = 80, MOST_STRING = 10000, MOST_ITEMS = 100, MOST_WITHOUT_COLUMNS = 6 };

typedef struct PlainClasses {
    JSClassID object, array;
    void *object_prototype, *array_prototype; /* Only compared. The context keeps both alive. */
    bool has_stopped_inspecting;
} PlainClasses;

static void *prototype_of(JSContext *ctx, JSValueConst object)
{
    JSValue prototype = JS_GetPrototype(ctx, object);
    void *address = JS_IsObject(prototype) ? JS_VALUE_GET_PTR(prototype) : NULL;
    JS_FreeValue(ctx, prototype);
    return address;
}

static void decline_exception(JSContext *ctx)
{
    JS_FreeValue(ctx, JS_GetException(ctx));
}

static PlainClasses *plain_classes(JSContext *ctx)
{
    static const PartType type = {sizeof(PlainClasses)};
    PlainClasses *classes = engine_part(ctx, &type);
    if (!classes || classes->array)
        return classes;
    JSValue samples[] = {JS_NewObject(ctx), JS_NewArray(ctx)};
    bool failed = JS_IsException(samples[0]) || JS_IsException(samples[1]);
    if (!failed)
        *classes = (PlainClasses){JS_GetClassID(samples[0]), JS_GetClassID(samples[1]), prototype_of(ctx, samples[0]),
                                  prototype_of(ctx, samples[1])};
    values_free(ctx, samples, COUNT_OF(samples));
    return failed ? NULL : classes;
}

/* The own keys of an object literal, or the indexes of an array that has no holes and no other keys. */
typedef struct Members {
    JSPropertyEnum *keys;
    uint32_t count, key_count;
    bool is_array;
} Members;

/* False unless it is a data property. */
static bool read_member(JSContext *ctx, JSValueConst object, JSAtom key, JSValue *value)
{
    JSPropertyDescriptor property;
    if (JS_GetOwnProperty(ctx, &property, object, key) <= 0)
        return false;
    if (property.flags & JS_PROP_GETSET)
        values_free(ctx, (JSValue[]){property.getter, property.setter}, 2);
    *value = property.value;
    return !(property.flags & JS_PROP_GETSET);
}

/* Always follow with close_members. */
static bool open_members(JSContext *ctx, const PlainClasses *classes, JSValueConst value, Members *members)
{
    JSClassID class = JS_GetClassID(value);
    *members = (Members){.is_array = class == classes->array};
    if ((class != classes->object && !members->is_array) ||
        prototype_of(ctx, value) != (members->is_array ? classes->array_prototype : classes->object_prototype))
        return false;
    if (JS_GetOwnPropertyNames(ctx, &members->keys, &members->key_count, value,
                               JS_GPN_STRING_MASK | JS_GPN_SYMBOL_MASK | JS_GPN_SET_ENUM) < 0) {
        decline_exception(ctx);
        return false;
    }
    members->count = members->key_count - members->is_array;
    for (uint32_t at = 0; at < members->count; at++) {
        if (!members->keys[at].is_enumerable)
            return false;
    }
    /* Indexes come first and then `length`, so it is last only if there is no other key. */
    JSValue length;
    return !members->is_array || (!members->keys[members->count].is_enumerable &&
                                  read_member(ctx, value, members->keys[members->count].atom, &length) &&
                                  JS_StrictEq(ctx, length, JS_NewUint32(ctx, members->count)));
}

static void close_members(JSContext *ctx, Members *members)
{
    JS_FreePropertyEnum(ctx, members->keys, members->key_count);
}

static void append_integer(Bytes *text, int32_t value)
{
    char digits[12], *end = digits + sizeof digits, *start = end;
    uint32_t rest = value < 0 ? -(uint32_t)value : (uint32_t)value;
    do {
        *--start = (char)('0' + rest % 10);
    } while (rest /= 10);
    if (value < 0)
        *--start = '-';
    bytes_append(text, start, end - start);
}

void plain_append_primitive(JSContext *ctx, Bytes *text, JSValueConst value)
{
    if (JS_VALUE_GET_TAG(value) == JS_TAG_INT) {
        append_integer(text, JS_VALUE_GET_INT(value));
        return;
    }
    if (JS_IsNumber(value) && JS_VALUE_GET_FLOAT64(value) == 0 && signbit(JS_VALUE_GET_FLOAT64(value)))
        bytes_append_text(text, "-");
    size_t length;
    const char *converted = text_utf8(ctx, value, &length);
    text->failed |= !converted || !bytes_append(text, converted, length);
    JS_FreeCString(ctx, converted);
    if (JS_IsBigInt(ctx, value))
        bytes_append_text(text, "n");
}

typedef struct Inspection {
    JSContext *ctx;
    const PlainClasses *classes;
    Bytes *text;
    void *ancestors[DEPTH + 1];
} Inspection;

/* Only printable ASCII that needs no escape. */
static bool append_quoted(Inspection *inspection, JSValueConst string)
{
    Bytes *text = inspection->text;
    bytes_append(text, "'", 1);
    size_t start = text->length;
    plain_append_primitive(inspection->ctx, text, string);
    for (size_t at = start; at < text->length; at++) {
        char c = text->data[at];
        if (c < ' ' || c > '~' || c == '\'' || c == '\\')
            return false;
    }
    return text->length - start <= MOST_STRING && bytes_append(text, "'", 1);
}

static bool is_name(const char *key, size_t length)
{
    for (size_t at = 0; at < length; at++) {
        char c = key[at], lower = (char)(c | 0x20);
        if (c != '_' && !(lower >= 'a' && lower <= 'z') && !(at > 0 && c >= '0' && c <= '9'))
            return false;
    }
    return length > 0;
}

static bool append_key(Inspection *inspection, JSAtom atom)
{
    JSValue key = JS_AtomToValue(inspection->ctx, atom);
    size_t length;
    const char *name = JS_IsString(key) ? JS_ToCStringLen(inspection->ctx, &length, key) : NULL;
    bool is_done =
        name && strcmp(name, "__proto__") != 0 && strcmp(name, "constructor") != 0 &&
        (is_name(name, length) ? bytes_append(inspection->text, name, length) : append_quoted(inspection, key));
    JS_FreeCString(inspection->ctx, name);
    JS_FreeValue(inspection->ctx, key);
    return is_done && bytes_append(inspection->text, ": ", 2);
}

static void append_break(Bytes *text, int level)
{
    bytes_append(text, "\n        ", 1 + 2 * level);
}

/* Turns each line break since `start`, with its indentation, into one space. */
static void join_lines(Bytes *text, size_t start)
{
    char *out = text->data + start;
    for (const char *at = out, *end = text->data + text->length; at < end;) {
        bool is_break = *at == '\n';
        *out++ = is_break ? ' ' : *at;
        for (at++; is_break && *at == ' ';)
            at++;
    }
    text->length = out - text->data;
}

static bool append_value(Inspection *inspection, JSValueConst value, int level);

/* Writes a line for each member, and then joins them if they fit on one. */
static bool append_members(Inspection *inspection, JSValueConst object, const Members *members, int level)
{
    Bytes *text = inspection->text;
    size_t start = text->length, total = 0, widest = 0;
    bool has_break = false;
    bytes_append(text, members->is_array ? "[" : "{", 1);
    for (uint32_t at = 0; at < members->count; at++) {
        bytes_append(text, ",", at > 0);
        append_break(text, level + 1);
        size_t entry = text->length;
        JSValue value = JS_UNDEFINED;
        bool is_done = (members->is_array || append_key(inspection, members->keys[at].atom)) &&
                       read_member(inspection->ctx, object, members->keys[at].atom, &value) &&
                       append_value(inspection, value, level + 1);
        JS_FreeValue(inspection->ctx, value);
        if (!is_done || text->failed)
            return false;
        size_t width = text->length - entry;
        total += width + strlen(", ");
        widest = width > widest ? width : widest;
        has_break = has_break || memchr(text->data + entry, '\n', width);
    }
    /* The library sets short items in columns. */
    if (members->is_array && members->count > MOST_WITHOUT_COLUMNS && widest < LINE_WIDTH / 3)
        return false;
    append_break(text, level);
    if (!bytes_append(text, members->is_array ? "]" : "}", 1))
        return false;
    if (!has_break && total + 2 * level + 11 <= LINE_WIDTH)
        join_lines(text, start);
    return true;
}

static bool append_value(Inspection *inspection, JSValueConst value, int level)
{
    if (JS_IsString(value))
        return append_quoted(inspection, value);
    if (JS_IsSymbol(value))
        return false;
    if (!JS_IsObject(value)) {
        plain_append_primitive(inspection->ctx, inspection->text, value);
        return true;
    }
    for (int outer = 0; outer < level; outer++) {
        if (inspection->ancestors[outer] == JS_VALUE_GET_PTR(value))
            return false;
    }
    Members members;
    bool is_done = open_members(inspection->ctx, inspection->classes, value, &members);
    if (is_done && members.count == 0) {
        bytes_append_text(inspection->text, members.is_array ? "[]" : "{}");
    } else if (is_done && level > DEPTH) {
        /* A symbol, which comes last, could be a tag or a custom inspection. */
        JSValue last = JS_AtomToValue(inspection->ctx, members.keys[members.count - 1].atom);
        is_done = JS_IsString(last) && bytes_append_text(inspection->text, members.is_array ? "[Array]" : "[Object]");
        JS_FreeValue(inspection->ctx, last);
    } else if (is_done) {
        inspection->ancestors[level] = JS_VALUE_GET_PTR(value);
        is_done =
            (!members.is_array || members.count <= MOST_ITEMS) && append_members(inspection, value, &members, level);
    }
    close_members(inspection->ctx, &members);
    return is_done;
}

bool plain_inspect(JSContext *ctx, Bytes *text, JSValueConst value)
{
    Inspection inspection = {ctx, plain_classes(ctx), text};
    bool is_done = inspection.classes && !inspection.classes->has_stopped_inspecting &&
                   append_value(&inspection, value, 0) && !text->failed;
    if (!is_done)
        decline_exception(ctx);
    return is_done;
}

bool plain_stop_inspecting(JSContext *ctx)
{
    PlainClasses *classes = plain_classes(ctx);
    if (classes)
        classes->has_stopped_inspecting = true;
    return classes != NULL;
}

/* StructuredDeserializeWithTransfer. */
#include "engine/clone/attachments.h"
#include "engine/library.h"

typedef struct Reader {
    JSContext *ctx;
    CloneState *state;
    Clone *clone;
    const char *next, *end;
    Memory *memory;
    const Memory *kept;
    size_t kept_strings, kept_keys; /* How many have been read. */
    int depth;
} Reader;

static JSValue read_value(Reader *reader);

static JSValue malformed(Reader *reader)
{
    return JS_ThrowTypeError(reader->ctx, "Unable to deserialize cloned data.");
}

/* The next `length` bytes, or NULL with an exception. */
static inline const char *take(Reader *reader, size_t length)
{
    if (js_unlikely(length > (size_t)(reader->end - reader->next))) {
        malformed(reader);
        return NULL;
    }
    reader->next += length;
    return reader->next - length;
}

static inline bool take_into(Reader *reader, void *into, size_t length)
{
    const char *bytes = take(reader, length);
    if (bytes)
        memcpy(into, bytes, length);
    return bytes != NULL;
}

static inline bool take_count(Reader *reader, uint32_t *count)
{
    return take_into(reader, count, sizeof(*count));
}

static inline const char *take_text(Reader *reader, uint32_t *length)
{
    return take_count(reader, length) ? take(reader, *length) : NULL;
}

/* Frees the value unless `kept`. */
static JSValue keep_if(Reader *reader, JSValue value, bool kept)
{
    if (kept)
        return value;
    JS_FreeValue(reader->ctx, value);
    return JS_EXCEPTION;
}

/* Gives an object the number that its tag reserved. One that can contain itself needs that before its contents. */
static JSValue remember(Reader *reader, size_t number, JSValue object)
{
    if (!JS_IsException(object))
        BYTES_ITEMS(&reader->memory->objects, JSValue)[number] = JS_DupValue(reader->ctx, object);
    return object;
}

/* Returns the next object's number, or -1. */
static int64_t reserve(Reader *reader)
{
    JSValue *room = bytes_extend(&reader->memory->objects, sizeof(JSValue));
    if (!room) {
        JS_ThrowOutOfMemory(reader->ctx);
        return -1;
    }
    *room = JS_UNDEFINED;
    return (int64_t)BYTES_COUNT(&reader->memory->objects, JSValue) - 1;
}

/* The result is borrowed, or JS_ATOM_NULL. */
static JSAtom read_key(Reader *reader, uint32_t code)
{
    Bytes *keys = &reader->memory->keys;
    if (reader->kept)
        return BYTES_ITEMS(&reader->kept->keys, JSAtom)[reader->kept_keys++];
    if (code & KEY_INDEX)
        return JS_NewAtomUInt32(reader->ctx, code & ~KEY_INDEX);
    if (code != KEY_TEXT) {
        if (code - KEY_FIRST_SEEN < BYTES_COUNT(keys, JSAtom))
            return BYTES_ITEMS(keys, JSAtom)[code - KEY_FIRST_SEEN];
        malformed(reader);
        return JS_ATOM_NULL;
    }
    uint32_t length;
    const char *text = take_text(reader, &length);
    JSAtom key = text ? JS_NewAtomLen(reader->ctx, text, length) : JS_ATOM_NULL;
    if (!key || bytes_append(keys, &key, sizeof(key)))
        return key;
    JS_FreeAtom(reader->ctx, key);
    JS_ThrowOutOfMemory(reader->ctx);
    return JS_ATOM_NULL;
}

/* Takes `object`, and returns it. */
static JSValue read_properties(Reader *reader, JSValue object, int flags)
{
    uint32_t code;
    while (!JS_IsException(object) && take_count(reader, &code)) {
        if (code == KEY_END)
            return object;
        JSAtom key = read_key(reader, code);
        JSValue value = key ? read_value(reader) : JS_EXCEPTION;
        if (JS_IsException(value) || values_define(reader->ctx, object, key, value, flags) < 0)
            break;
    }
    return keep_if(reader, object, false);
}

static JSValue read_array(Reader *reader, size_t number)
{
    JSContext *ctx = reader->ctx;
    uint32_t length, count, filled = 0;
    if (!take_count(reader, &length) || !take_count(reader, &count))
        return JS_EXCEPTION;
    JSValue array = remember(reader, number, JS_NewArray(ctx));
    bool read = !JS_IsException(array);
    for (uint32_t i = 0; read && i < count; i++) {
        if (reader->next < reader->end && *reader->next == TAG_HOLE) {
            reader->next++;
            continue;
        }
        JSAtom index = JS_NewAtomUInt32(ctx, i);
        JSValue element = index ? read_value(reader) : JS_EXCEPTION;
        read = !JS_IsException(element) && values_define(ctx, array, index, element, JS_PROP_C_W_E) >= 0;
        JS_FreeAtom(ctx, index);
        filled = i + 1;
    }
    read =
        read && (filled == length || JS_SetProperty(ctx, array, reader->state->length, JS_NewUint32(ctx, length)) >= 0);
    return read_properties(reader, keep_if(reader, array, read), JS_PROP_C_W_E);
}

static JSValue read_bigint(Reader *reader)
{
    JSContext *ctx = reader->ctx;
    uint32_t length;
    uint8_t negative;
    const char *digits = take_text(reader, &length);
    if (!digits || !take_into(reader, &negative, 1))
        return JS_EXCEPTION;
    Bytes literal = {0};
    JSValue text = bytes_append_text(&literal, "0x") && bytes_append(&literal, digits, length)
                       ? JS_NewStringLen(ctx, literal.data, literal.length)
                       : JS_ThrowOutOfMemory(ctx);
    bytes_free(&literal);
    if (JS_IsException(text))
        return text;
    JSValue magnitude = intrinsic_call(reader->state, INTRINSIC_BIGINT, JS_UNDEFINED, 1, &text);
    JS_FreeValue(ctx, text);
    if (!negative || JS_IsException(magnitude))
        return magnitude;
    JSValue value = intrinsic_call(reader->state, INTRINSIC_BIGINT_NEGATE, JS_UNDEFINED, 1, &magnitude);
    JS_FreeValue(ctx, magnitude);
    return value;
}

static JSValue read_primitive(Reader *reader)
{
    JSValue value = read_value(reader);
    if (!JS_IsObject(value))
        return value;
    JS_FreeValue(reader->ctx, value);
    return malformed(reader);
}

/* A boxed primitive, a date or a regular expression. */
static JSValue read_wrapper(Reader *reader, Tag tag)
{
    JSContext *ctx = reader->ctx;
    CloneState *state = reader->state;
    JSValue parts[] = {read_primitive(reader), JS_UNDEFINED};
    if (JS_IsException(parts[0]))
        return JS_EXCEPTION;
    JSValue object = JS_EXCEPTION;
    double time;
    if (tag == TAG_BOXED)
        object = intrinsic_naturalize(state, intrinsic_call(state, INTRINSIC_OBJECT, JS_UNDEFINED, 1, parts));
    else if (tag == TAG_DATE && !JS_ToFloat64(ctx, &time, parts[0]))
        object = JS_NewDate(ctx, time);
    else if (tag == TAG_REGEXP && !JS_IsException(parts[1] = read_primitive(reader)))
        object = intrinsic_naturalize(state, intrinsic_construct(state, INTRINSIC_REGEXP, 2, parts));
    JS_FreeValue(ctx, parts[0]);
    JS_FreeValue(ctx, parts[1]);
    return object;
}

static JSValue read_collection(Reader *reader, size_t number, bool is_map)
{
    CloneState *state = reader->state;
    uint32_t count;
    if (!take_count(reader, &count))
        return JS_EXCEPTION;
    JSValue collection = intrinsic_construct(state, is_map ? INTRINSIC_MAP : INTRINSIC_SET, 0, NULL);
    collection = remember(reader, number, intrinsic_naturalize(state, collection));
    bool read = !JS_IsException(collection);
    for (uint32_t left = is_map ? count / 2 : count; read && left; left--) {
        JSValue entry[] = {read_value(reader), JS_UNDEFINED};
        JSValue result = JS_EXCEPTION;
        if (!JS_IsException(entry[0]) && !(is_map && JS_IsException(entry[1] = read_value(reader))))
            result = intrinsic_call(state, is_map ? INTRINSIC_MAP_SET : INTRINSIC_SET_ADD, collection, 2, entry);
        read = !JS_IsException(result);
        JS_FreeValue(reader->ctx, result);
        JS_FreeValue(reader->ctx, entry[0]);
        JS_FreeValue(reader->ctx, entry[1]);
    }
    return keep_if(reader, collection, read);
}

static JSValue read_error(Reader *reader, size_t number)
{
    JSContext *ctx = reader->ctx;
    uint8_t type;
    if (!take_into(reader, &type, 1))
        return JS_EXCEPTION;
    if (type >= ERROR_NAME_COUNT)
        return malformed(reader);
    JSValue name = JS_NewString(ctx, error_names[type]);
    JSValue prototype = JS_IsException(name) ? name : library_call(ctx, CLONE_LIBRARY, "errorPrototype", 1, &name);
    JS_FreeValue(ctx, name);
    if (JS_IsException(prototype))
        return prototype;
    JSValue error = remember(reader, number, JS_NewError(ctx));
    error = keep_if(reader, error, !JS_IsException(error) && JS_SetPrototype(ctx, error, prototype) >= 0);
    JS_FreeValue(ctx, prototype);
    return read_properties(reader, error, JS_PROP_CONFIGURABLE | JS_PROP_WRITABLE);
}

static JSValue read_buffer(Reader *reader)
{
    uint32_t max_length, length;
    const char *data = take_count(reader, &max_length) ? take_text(reader, &length) : NULL;
    if (!data)
        return JS_EXCEPTION;
    Attachment contents = {ATTACHMENT_BUFFER, (void *)data, length, max_length == NO_LENGTH ? -1 : (int64_t)max_length};
    return buffer_copy(reader->state, &contents);
}

static JSValue read_shared(Reader *reader)
{
    uint32_t index;
    if (!take_count(reader, &index))
        return JS_EXCEPTION;
    if (index < reader->clone->transfer_count || index >= BYTES_COUNT(&reader->clone->attachments, Attachment))
        return malformed(reader);
    return attachment_open(reader->state, reader->clone, index);
}

static JSValue read_view(Reader *reader)
{
    JSContext *ctx = reader->ctx;
    uint8_t type;
    uint32_t offset, length;
    if (!take_into(reader, &type, 1) || !take_count(reader, &offset) || !take_count(reader, &length))
        return JS_EXCEPTION;
    JSValue arguments[] = {read_value(reader), JS_NewUint32(ctx, offset),
                           length == NO_LENGTH ? JS_UNDEFINED : JS_NewUint32(ctx, length)};
    ObjectKind kind;
    JSValue view;
    if (JS_IsException(arguments[0]) || !clone_kind_of(reader->state, arguments[0], &kind))
        view = JS_EXCEPTION;
    else if (type > VIEW_DATA || (kind.tag != TAG_BUFFER && kind.tag != TAG_SHARED))
        view = malformed(reader);
    else if (type == VIEW_DATA)
        view =
            intrinsic_naturalize(reader->state, intrinsic_construct(reader->state, INTRINSIC_DATA_VIEW, 3, arguments));
    else
        view = JS_NewTypedArray(ctx, 3, arguments, type);
    JS_FreeValue(ctx, arguments[0]);
    return view;
}

static JSValue read_host(Reader *reader)
{
    JSValue description = read_value(reader);
    if (JS_IsException(description))
        return description;
    JSValue object = library_call(reader->ctx, CLONE_LIBRARY, "rebuild", 1, &description);
    JS_FreeValue(reader->ctx, description);
    return object;
}

static JSValue read_object(Reader *reader, Tag tag, size_t number)
{
    switch (tag) {
    case TAG_OBJECT:
        return read_properties(reader, remember(reader, number, JS_NewObject(reader->ctx)), JS_PROP_C_W_E);
    case TAG_ARRAY:
        return read_array(reader, number);
    case TAG_BOXED:
    case TAG_DATE:
    case TAG_REGEXP:
        return remember(reader, number, read_wrapper(reader, tag));
    case TAG_MAP:
    case TAG_SET:
        return read_collection(reader, number, tag == TAG_MAP);
    case TAG_ERROR:
        return read_error(reader, number);
    case TAG_BUFFER:
        return remember(reader, number, read_buffer(reader));
    case TAG_SHARED:
        return remember(reader, number, read_shared(reader));
    case TAG_VIEW:
        return remember(reader, number, read_view(reader));
    case TAG_HOST:
        return remember(reader, number, read_host(reader));
    default:
        return malformed(reader);
    }
}

static JSValue read_value(Reader *reader)
{
    JSContext *ctx = reader->ctx;
    uint8_t tag;
    uint32_t count;
    if (!take_into(reader, &tag, 1))
        return JS_EXCEPTION;
    switch (tag) {
    case TAG_UNDEFINED:
        return JS_UNDEFINED;
    case TAG_NULL:
        return JS_NULL;
    case TAG_FALSE:
    case TAG_TRUE:
        return JS_NewBool(ctx, tag == TAG_TRUE);
    case TAG_INTEGER:
        return take_count(reader, &count) ? JS_NewInt32(ctx, (int32_t)count) : JS_EXCEPTION;
    case TAG_DOUBLE: {
        double number;
        return take_into(reader, &number, sizeof(number)) ? JS_NewFloat64(ctx, number) : JS_EXCEPTION;
    }
    case TAG_STRING: {
        const char *text = take_text(reader, &count);
        return text ? JS_NewStringLen(ctx, text, count) : JS_EXCEPTION;
    }
    case TAG_KEPT:
        if (!reader->kept)
            return malformed(reader);
        return JS_DupValue(ctx, BYTES_ITEMS(&reader->kept->strings, JSValue)[reader->kept_strings++]);
    case TAG_BIGINT:
        return read_bigint(reader);
    case TAG_SEEN:
        if (!take_count(reader, &count))
            return JS_EXCEPTION;
        if (count >= BYTES_COUNT(&reader->memory->objects, JSValue))
            return malformed(reader);
        return JS_DupValue(ctx, BYTES_ITEMS(&reader->memory->objects, JSValue)[count]);
    default:
        break;
    }
    if (reader->depth == CLONE_DEPTH_LIMIT)
        return malformed(reader);
    int64_t number = reserve(reader);
    if (number < 0)
        return JS_EXCEPTION;
    reader->depth++;
    JSValue object = clone_check_stack(reader->state, reader->depth) ? read_object(reader, tag, number) : JS_EXCEPTION;
    reader->depth--;
    return object;
}

static bool open_transfers(Reader *reader, JSValue *objects)
{
    JSContext *ctx = reader->ctx;
    Clone *clone = reader->clone;
    uint32_t listed = 0;
    for (size_t i = 0; i < clone->transfer_count; i++) {
        JSValue value =
            reserve(reader) < 0 ? JS_EXCEPTION : remember(reader, i, attachment_open(reader->state, clone, i));
        if (JS_IsException(value))
            return false;
        if (!objects || BYTES_ITEMS(&clone->attachments, Attachment)[i].kind != ATTACHMENT_OBJECT) {
            JS_FreeValue(ctx, value);
        } else if (!listed && JS_IsException(*objects = JS_NewArray(ctx))) {
            JS_FreeValue(ctx, value);
            return false;
        } else if (JS_DefinePropertyValueUint32(ctx, *objects, listed++, value, JS_PROP_C_W_E) < 0) {
            return false;
        }
    }
    return true;
}

JSValue clone_read_with(CloneState *state, Clone *clone, const Memory *kept, JSValue *objects)
{
    const char *data = clone->data.data;
    Reader reader = {state->ctx, state, clone, data, data + clone->data.length, memory_take(state), kept};
    if (!reader.memory)
        return JS_EXCEPTION;
    JSValue value = open_transfers(&reader, objects) ? read_value(&reader) : JS_EXCEPTION;
    memory_return(state, reader.memory);
    if (JS_IsException(value) && objects) {
        JS_FreeValue(state->ctx, *objects);
        *objects = JS_UNDEFINED;
    }
    return value;
}

JSValue clone_read(JSContext *ctx, Clone *clone, JSValue *objects)
{
    if (objects)
        *objects = JS_UNDEFINED;
    CloneState *state = clone_state(ctx);
    return state ? clone_read_with(state, clone, NULL, objects) : JS_EXCEPTION;
}

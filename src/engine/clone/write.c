/* StructuredSerializeWithTransfer. Getters run along the way, and may change or detach anything. */
#include "engine/clone/attachments.h"
#include "engine/clone/shared_block.h"
#include "engine/library.h"

typedef struct Writer {
    JSContext *ctx;
    CloneState *state;
    Clone *clone;
    Memory *memory;
    bool stays; /* The clone will be read at once, in this engine. */
    int depth;
} Writer;

/* Atoms share a table with addresses, which never have this bit. */
#define KEY_BIT ((uint64_t)1 << 63)

static bool write_value(Writer *writer, JSValueConst value);

static bool out_of_memory(Writer *writer)
{
    JS_ThrowOutOfMemory(writer->ctx);
    return false;
}

static inline bool append(Writer *writer, Bytes *bytes, const void *data, size_t length)
{
    if (js_unlikely(length >= bytes->capacity - bytes->length))
        return bytes_append(bytes, data, length) || out_of_memory(writer);
    memcpy(bytes->data + bytes->length, data, length);
    bytes->length += length;
    return true;
}

static inline bool put(Writer *writer, const void *data, size_t length)
{
    return append(writer, &writer->clone->data, data, length);
}

static inline bool put_byte(Writer *writer, uint8_t byte)
{
    return put(writer, &byte, 1);
}

static inline bool put_count(Writer *writer, uint32_t count)
{
    return put(writer, &count, sizeof(count));
}

/* Frees the text, which is NULL if making it failed. */
static bool put_text(Writer *writer, const char *text, size_t length, size_t skipped)
{
    bool written = text && put_count(writer, length - skipped) && put(writer, text + skipped, length - skipped);
    JS_FreeCString(writer->ctx, text);
    return written;
}

static bool write_owned(Writer *writer, JSValue value)
{
    bool written = !JS_IsException(value) && write_value(writer, value);
    JS_FreeValue(writer->ctx, value);
    return written;
}

static bool refuse_value(Writer *writer, JSValueConst value)
{
    JS_FreeValue(writer->ctx, library_call(writer->ctx, CLONE_LIBRARY, "refuseValue", 1, &value));
    return false;
}

static bool keep_key(Writer *writer, JSAtom key)
{
    return append(writer, &writer->memory->keys, &key, sizeof(key)) && JS_DupAtom(writer->ctx, key);
}

static bool keep_value(Writer *writer, Bytes *values, JSValueConst value)
{
    if (!append(writer, values, &value, sizeof(value)))
        return false;
    JS_DupValue(writer->ctx, value);
    return true;
}

static bool write_key(Writer *writer, JSAtom key)
{
    if (writer->stays)
        return keep_key(writer, key) && put_count(writer, KEY_KEPT);
    /* The atom of an index is made from its bits, and needs no freeing. */
    if (key == JS_NewAtomUInt32(writer->ctx, key & ~KEY_INDEX))
        return put_count(writer, key | KEY_INDEX);
    TableEntry *entry = table_put(&writer->memory->numbers, KEY_BIT | key);
    if (!entry)
        return out_of_memory(writer);
    if (entry->number)
        return put_count(writer, entry->number);
    entry->number = KEY_FIRST_SEEN + BYTES_COUNT(&writer->memory->keys, JSAtom);
    if (!keep_key(writer, key) || !put_count(writer, KEY_TEXT))
        return false;
    size_t length;
    const char *text = JS_AtomToCStringLen(writer->ctx, &length, key);
    return put_text(writer, text, length, 0);
}

/* JS_UNINITIALIZED if the object has no such property, or has an accessor and `run_getter` is false. */
static JSValue own_value(JSContext *ctx, JSValueConst object, JSAtom key, bool run_getter)
{
    JSValue plain = values_plain_own(object, key);
    if (!JS_IsUninitialized(plain))
        return plain;
    JSPropertyDescriptor property;
    int found = JS_GetOwnProperty(ctx, &property, object, key);
    if (found <= 0)
        return found ? JS_EXCEPTION : JS_UNINITIALIZED;
    if (!(property.flags & JS_PROP_GETSET))
        return property.value;
    JS_FreeValue(ctx, property.getter);
    JS_FreeValue(ctx, property.setter);
    return run_getter ? JS_GetProperty(ctx, object, key) : JS_UNINITIALIZED;
}

/* Takes `value`, and writes nothing if it is JS_UNINITIALIZED. */
static bool write_property(Writer *writer, JSAtom key, JSValue value)
{
    if (JS_IsUninitialized(value))
        return true;
    bool written = !JS_IsException(value) && write_key(writer, key) && write_value(writer, value);
    JS_FreeValue(writer->ctx, value);
    return written;
}

/* Keys come in order, indices first, so the elements have no hole if the last is where it belongs. */
static bool write_elements(Writer *writer, JSValueConst array, const JSPropertyEnum *keys, uint32_t key_count,
                           uint32_t *count)
{
    JSContext *ctx = writer->ctx;
    uint32_t length;
    if (JS_ToUint32(ctx, &length, values_get(ctx, array, writer->state->length)))
        return false;
    if (length && length <= key_count) {
        JSAtom last = JS_NewAtomUInt32(ctx, length - 1);
        *count = keys[length - 1].atom == last ? length : 0;
        JS_FreeAtom(ctx, last);
    }
    bool written = put_count(writer, length) && put_count(writer, *count);
    for (uint32_t i = 0; written && i < *count; i++) {
        JSValue element = own_value(ctx, array, keys[i].atom, true);
        written = JS_IsUninitialized(element) ? put_byte(writer, TAG_HOLE) : write_owned(writer, element);
    }
    return written;
}

static bool write_properties(Writer *writer, JSValueConst object, Tag tag)
{
    JSContext *ctx = writer->ctx;
    JSPropertyEnum *keys;
    uint32_t count, elements = 0;
    if (values_keys(ctx, object, &keys, &count))
        return false;
    bool written =
        put_byte(writer, tag) && (tag != TAG_ARRAY || write_elements(writer, object, keys, count, &elements));
    for (uint32_t i = elements; written && i < count; i++)
        written = write_property(writer, keys[i].atom, own_value(ctx, object, keys[i].atom, true));
    JS_FreePropertyEnum(ctx, keys, count);
    return written && put_count(writer, KEY_END);
}

static bool write_bigint(Writer *writer, JSValueConst value)
{
    JSValue radix = JS_NewInt32(writer->ctx, 16);
    JSValue digits = intrinsic_call(writer->state, INTRINSIC_BIGINT_TEXT, value, 1, &radix);
    if (JS_IsException(digits))
        return false;
    bool written = put_byte(writer, TAG_BIGINT);
    size_t length;
    const char *text = written ? JS_ToCStringLen(writer->ctx, &length, digits) : NULL;
    JS_FreeValue(writer->ctx, digits);
    bool negative = text && text[0] == '-';
    return put_text(writer, text, text ? length : 0, negative) && put_byte(writer, negative);
}

/* A copy that only the second context has seen gives the source and flags without running the program's getters. */
static bool write_regexp(Writer *writer, JSValueConst regexp)
{
    JSValue copy = intrinsic_construct(writer->state, INTRINSIC_REGEXP, 1, &regexp);
    bool written = !JS_IsException(copy) && put_byte(writer, TAG_REGEXP) &&
                   write_owned(writer, JS_GetPropertyStr(writer->ctx, copy, "source")) &&
                   write_owned(writer, JS_GetPropertyStr(writer->ctx, copy, "flags"));
    JS_FreeValue(writer->ctx, copy);
    return written;
}

static bool write_collection(Writer *writer, JSValueConst collection, Tag tag)
{
    Bytes values = {0};
    bool written = intrinsic_collect(writer->state, collection, tag, &values) && put_byte(writer, tag) &&
                   put_count(writer, BYTES_COUNT(&values, JSValue));
    for (size_t i = 0; i < BYTES_COUNT(&values, JSValue); i++) {
        JSValue value = BYTES_ITEMS(&values, JSValue)[i];
        written = written && write_value(writer, value);
        JS_FreeValue(writer->ctx, value);
    }
    bytes_free(&values);
    return written;
}

/* Returns the index in `error_names`, or -1. */
static int error_type(JSContext *ctx, JSValueConst error)
{
    JSValue name = JS_GetPropertyStr(ctx, error, "name");
    if (!JS_IsString(name)) {
        JS_FreeValue(ctx, name);
        return JS_IsException(name) ? -1 : 0;
    }
    const char *text = JS_ToCString(ctx, name);
    JS_FreeValue(ctx, name);
    int type = text ? ERROR_NAME_COUNT - 1 : -1;
    while (type > 0 && strcmp(text, error_names[type]) != 0)
        type--;
    JS_FreeCString(ctx, text);
    return type;
}

/* The standard carries only the type and the message. V8 adds the stack and the cause. */
static bool write_error(Writer *writer, JSValueConst error)
{
    enum { STACK, MESSAGE, CAUSE, FIELD_COUNT };
    static const char *const fields[] = {"stack", "message", "cause"};
    JSContext *ctx = writer->ctx;
    int type = error_type(ctx, error);
    bool written = type >= 0 && put_byte(writer, TAG_ERROR) && put_byte(writer, type);
    for (int field = 0; written && field < FIELD_COUNT; field++) {
        JSAtom key = JS_NewAtom(ctx, fields[field]);
        if (!key)
            return false;
        JSValue value = field == STACK ? JS_GetProperty(ctx, error, key) : own_value(ctx, error, key, false);
        if (field != CAUSE && !JS_IsString(value) && !JS_IsUninitialized(value) && !JS_IsException(value)) {
            JSValue text = field == MESSAGE ? JS_ToString(ctx, value) : JS_UNDEFINED;
            JS_FreeValue(ctx, value);
            value = text;
        }
        written = write_property(writer, key, value);
        JS_FreeAtom(ctx, key);
    }
    return written && put_count(writer, KEY_END);
}

static bool write_buffer(Writer *writer, JSValueConst buffer)
{
    Attachment contents;
    return buffer_describe(writer->state, buffer, &contents) && put_byte(writer, TAG_BUFFER) &&
           put_count(writer, contents.max_length < 0 ? NO_LENGTH : contents.max_length) &&
           put_count(writer, contents.length) && put(writer, contents.data, contents.length);
}

static bool write_shared(Writer *writer, JSValueConst buffer)
{
    Bytes *attachments = &writer->clone->attachments;
    Attachment shared = {ATTACHMENT_SHARED};
    shared.data = JS_GetArrayBuffer(writer->ctx, &shared.length, buffer);
    if (!put_byte(writer, TAG_SHARED) || !put_count(writer, BYTES_COUNT(attachments, Attachment)) ||
        !append(writer, attachments, &shared, sizeof(shared)))
        return false;
    shared_block_retain(shared.data);
    return true;
}

static bool write_view(Writer *writer, JSValueConst view, int type)
{
    JSContext *ctx = writer->ctx;
    size_t offset, length, element_size;
    JSValue buffer = view_buffer(writer->state, view, type, &offset, &length, &element_size);
    if (JS_IsException(buffer)) {
        JS_FreeValue(ctx, JS_GetException(ctx));
        return clone_refuse(ctx, "An ArrayBuffer is detached and could not be cloned.");
    }
    ObjectKind kind;
    Attachment contents = {.max_length = -1};
    bool written = clone_kind_of(writer->state, buffer, &kind) &&
                   (kind.tag == TAG_SHARED || buffer_describe(writer->state, buffer, &contents));
    /* DEVIATION: the engine does not say whether a view tracks its buffer's length. One that reaches the end does. */
    bool tracks = contents.max_length >= 0 && offset + length == contents.length;
    written = written && put_byte(writer, TAG_VIEW) && put_byte(writer, type) && put_count(writer, offset) &&
              put_count(writer, tracks ? NO_LENGTH : length / element_size) && write_value(writer, buffer);
    JS_FreeValue(ctx, buffer);
    return written;
}

/* The library's classes, which may be cloned, refused or taken for ordinary objects, all have a Symbol.toStringTag.
 * Returns what the library makes of the object: a description, true for an ordinary object, or undefined. */
static JSValue ask_library(Writer *writer, JSValueConst object)
{
    JSContext *ctx = writer->ctx;
    JSValue prototype = JS_GetPrototype(ctx, object);
    bool is_plain =
        JS_IsObject(prototype) && JS_VALUE_GET_PTR(prototype) == JS_VALUE_GET_PTR(writer->state->object_prototype);
    JS_FreeValue(ctx, prototype);
    if (JS_IsException(prototype))
        return prototype;
    int tagged = is_plain ? 0 : JS_HasProperty(ctx, object, writer->state->tag);
    if (tagged <= 0)
        return tagged ? JS_EXCEPTION : JS_UNDEFINED;
    return library_call(ctx, CLONE_LIBRARY, "describe", 1, &object);
}

static bool write_contents(Writer *writer, JSValueConst object)
{
    CloneState *state = writer->state;
    ObjectKind kind;
    if (!clone_kind_of(state, object, &kind))
        return false;
    if (JS_GetClassID(object) == state->proxy_class)
        return !JS_IsException(library_call(writer->ctx, CLONE_LIBRARY, "checkProxy", 1, &object)) &&
               write_properties(writer, object, TAG_OBJECT);
    bool is_foreign = kind.tag == TAG_UNDEFINED;
    if (is_foreign && writer->clone->transferable->includes(object))
        return clone_refuse(writer->ctx,
                            "Object that needs transfer was found in message but not listed in transferList");
    int marked = JS_IsObject(state->marked[MARK_UNCLONEABLE]) && (kind.tag == TAG_OBJECT || is_foreign)
                     ? clone_is_marked(writer->ctx, object, MARK_UNCLONEABLE)
                     : 0;
    if (marked)
        return marked > 0 && clone_refuse(writer->ctx, "Cannot clone object of unsupported type.");
    if (kind.tag == TAG_OBJECT || kind.tag == TAG_ERROR || is_foreign) {
        JSValue answer = ask_library(writer, object);
        if (JS_IsException(answer))
            return false;
        if (JS_IsObject(answer)) {
            bool written = put_byte(writer, TAG_HOST) && write_value(writer, answer);
            JS_FreeValue(writer->ctx, answer);
            return written;
        }
        if (JS_IsBool(answer))
            kind.tag = TAG_OBJECT;
    }

    switch (kind.tag) {
    case TAG_OBJECT:
    case TAG_ARRAY:
        return write_properties(writer, object, kind.tag);
    case TAG_BOXED:
        return put_byte(writer, TAG_BOXED) && write_owned(writer, intrinsic_call(state, kind.detail, object, 0, NULL));
    case TAG_DATE:
        return put_byte(writer, TAG_DATE) &&
               write_owned(writer, intrinsic_call(state, INTRINSIC_DATE_VALUE, object, 0, NULL));
    case TAG_REGEXP:
        return write_regexp(writer, object);
    case TAG_MAP:
    case TAG_SET:
        return write_collection(writer, object, kind.tag);
    case TAG_ERROR:
        return write_error(writer, object);
    case TAG_BUFFER:
        return write_buffer(writer, object);
    case TAG_SHARED:
        return write_shared(writer, object);
    case TAG_VIEW:
        return write_view(writer, object, kind.detail);
    default:
        return refuse_value(writer, object);
    }
}

/* Returns the object's number plus 1 if it has one. Otherwise gives it the next, and returns 0, or -1. */
static int64_t remember(Writer *writer, JSValueConst object)
{
    TableEntry *entry = table_put(&writer->memory->numbers, (uintptr_t)JS_VALUE_GET_PTR(object));
    if (entry && entry->number)
        return (int64_t)entry->number;
    if (!(entry ? keep_value(writer, &writer->memory->objects, object) : out_of_memory(writer)))
        return -1;
    entry->number = BYTES_COUNT(&writer->memory->objects, JSValue);
    return 0;
}

static bool write_object(Writer *writer, JSValueConst object)
{
    int64_t seen = remember(writer, object);
    if (seen)
        return seen > 0 && put_byte(writer, TAG_SEEN) && put_count(writer, seen - 1);
    if (writer->depth == CLONE_DEPTH_LIMIT) {
        JS_ThrowRangeError(writer->ctx, "Cannot clone a value that is nested more than %d deep", CLONE_DEPTH_LIMIT);
        return false;
    }
    writer->depth++;
    bool written = clone_check_stack(writer->state, writer->depth) && write_contents(writer, object);
    writer->depth--;
    return written;
}

static bool write_value(Writer *writer, JSValueConst value)
{
    switch (JS_VALUE_GET_NORM_TAG(value)) {
    case JS_TAG_UNDEFINED:
        return put_byte(writer, TAG_UNDEFINED);
    case JS_TAG_NULL:
        return put_byte(writer, TAG_NULL);
    case JS_TAG_BOOL:
        return put_byte(writer, JS_VALUE_GET_BOOL(value) ? TAG_TRUE : TAG_FALSE);
    case JS_TAG_INT:
        return put_byte(writer, TAG_INTEGER) && put_count(writer, JS_VALUE_GET_INT(value));
    case JS_TAG_FLOAT64: {
        double number = JS_VALUE_GET_FLOAT64(value);
        return put_byte(writer, TAG_DOUBLE) && put(writer, &number, sizeof(number));
    }
    case JS_TAG_STRING:
    case JS_TAG_STRING_ROPE: {
        if (writer->stays)
            return put_byte(writer, TAG_KEPT) && keep_value(writer, &writer->memory->strings, value);
        if (!put_byte(writer, TAG_STRING))
            return false;
        size_t length;
        const char *text = JS_ToCStringLen(writer->ctx, &length, value);
        return put_text(writer, text, length, 0);
    }
    case JS_TAG_BIG_INT:
    case JS_TAG_SHORT_BIG_INT:
        return write_bigint(writer, value);
    case JS_TAG_OBJECT:
        return write_object(writer, value);
    default:
        return refuse_value(writer, value);
    }
}

/* The entries become the first objects that the writer has seen, so a mention of one is just its number. */
static bool read_transfer_list(Writer *writer, JSValueConst transfer)
{
    JSContext *ctx = writer->ctx;
    JSValue length = JS_GetProperty(ctx, transfer, writer->state->length);
    uint32_t count;
    bool read = !JS_ToUint32(ctx, &count, length);
    JS_FreeValue(ctx, length);
    for (uint32_t i = 0; read && i < count; i++) {
        JSValue entry = JS_GetPropertyUint32(ctx, transfer, i);
        if (!JS_IsObject(entry)) {
            JS_FreeValue(ctx, entry);
            return !JS_IsException(entry) && clone_refuse(ctx, "Found invalid value in transferList.");
        }
        int64_t seen = remember(writer, entry);
        if (seen > 0)
            clone_refuse(ctx, writer->clone->transferable->includes(entry)
                                  ? "Transfer list contains duplicate MessagePort"
                                  : "Transfer list contains duplicate ArrayBuffer");
        JS_FreeValue(ctx, entry);
        read = !seen && append(writer, &writer->clone->attachments, &(Attachment){0}, sizeof(Attachment));
        writer->clone->transfer_count += read;
    }
    return read;
}

static bool check_transfers(Writer *writer, const void *sender)
{
    return attachments_check(writer->state, writer->clone, BYTES_ITEMS(&writer->memory->objects, JSValue), sender);
}

static bool write_all(Writer *writer, JSValueConst value, JSValueConst transfer, const void *sender)
{
    if (JS_IsUndefined(transfer))
        return write_value(writer, value);
    /* The list is checked again after the getters have run. */
    return read_transfer_list(writer, transfer) && check_transfers(writer, sender) && write_value(writer, value) &&
           check_transfers(writer, sender) &&
           attachments_detach(writer->state, writer->clone, BYTES_ITEMS(&writer->memory->objects, JSValue));
}

static bool writer_init(Writer *writer, JSContext *ctx, Clone *clone, const Transferable *transferable)
{
    *clone = (Clone){.transferable = transferable};
    CloneState *state = clone_state(ctx);
    *writer = (Writer){state ? state->ctx : NULL, state, clone, state ? memory_take(state) : NULL};
    return writer->memory != NULL;
}

bool clone_write(JSContext *ctx, Clone *clone, JSValueConst value, JSValueConst transfer,
                 const Transferable *transferable, const void *sender)
{
    Writer writer;
    if (!writer_init(&writer, ctx, clone, transferable))
        return false;
    bool written = write_all(&writer, value, transfer, sender);
    memory_return(writer.state, writer.memory);
    if (!written)
        clone_free(clone);
    return written;
}

JSValue clone_here(JSContext *ctx, Clone *clone, JSValueConst value, JSValueConst transfer,
                   const Transferable *transferable)
{
    Writer writer;
    if (!writer_init(&writer, ctx, clone, transferable))
        return JS_EXCEPTION;
    writer.stays = true;
    JSValue copy = write_all(&writer, value, transfer, NULL) ? clone_read_with(writer.state, clone, writer.memory, NULL)
                                                             : JS_EXCEPTION;
    memory_return(writer.state, writer.memory);
    return copy;
}

#include "runtime/exchange.h"

#include "engine/realm.h"
#include <stdlib.h>
#include <string.h>

#include "api/text/text.h"

rondo_value rondo_number(double number)
{
    return (rondo_value){.type = RONDO_NUMBER, .number = number};
}

rondo_value rondo_text(rondo_type type, const char *text)
{
    return (rondo_value){.type = type, .data = text, .length = strlen(text)};
}

bool exchange_keep(rondo_value *value)
{
    char *copy = value->type < RONDO_STRING ? NULL : malloc(value->length + 1);
    if (copy) {
        if (value->length > 0)
            memcpy(copy, value->data, value->length);
        copy[value->length] = '\0';
    }
    value->data = copy;
    return copy || value->type < RONDO_STRING;
}

void exchange_free(rondo_value *copy)
{
    free((void *)copy->data);
    *copy = (rondo_value){0};
}

/* The parser needs a terminator, which an embedder's text may lack. */
static JSValue parse_json(JSContext *ctx, rondo_value value)
{
    JSValue parsed =
        exchange_keep(&value) ? JS_ParseJSON(ctx, value.data, value.length, "<json>") : JS_ThrowOutOfMemory(ctx);
    exchange_free(&value);
    return parsed;
}

JSValue exchange_to_script(JSContext *ctx, rondo_value value)
{
    const char *data = value.length > 0 ? value.data : "";
    switch (value.type) {
    case RONDO_UNDEFINED:
        return JS_UNDEFINED;
    case RONDO_NULL:
        return JS_NULL;
    case RONDO_BOOLEAN:
        return JS_NewBool(ctx, value.number != 0);
    case RONDO_NUMBER:
        return JS_NewFloat64(ctx, value.number);
    case RONDO_STRING:
        return text_from_utf8(ctx, data, value.length);
    case RONDO_BYTES:
        return values_new_bytes(ctx, data, value.length);
    case RONDO_JSON:
        return parse_json(ctx, value);
    case RONDO_ERROR: {
        JSValue message = text_from_utf8(ctx, data, value.length);
        if (JS_IsException(message))
            return message;
        JSValue error = JS_CallConstructor(ctx, engine_of(ctx)->realm->error, 1, &message);
        JS_FreeValue(ctx, message);
        return error;
    }
    }
    return JS_ThrowTypeError(ctx, "the embedder gave a value of the unknown type %d", (int)value.type);
}

static bool copy_bytes(JSContext *ctx, rondo_type type, const void *data, size_t length, rondo_value *copy)
{
    *copy = (rondo_value){.type = type, .data = data, .length = length};
    if (exchange_keep(copy))
        return true;
    JS_ThrowOutOfMemory(ctx);
    return false;
}

/* Consumes `text`. */
static bool copy_text(JSContext *ctx, rondo_type type, JSValue text, rondo_value *copy)
{
    size_t length;
    const char *data = JS_IsException(text) ? NULL : text_utf8(ctx, text, &length);
    bool copied = data && copy_bytes(ctx, type, data, length, copy);
    JS_FreeCString(ctx, data);
    JS_FreeValue(ctx, text);
    return copied;
}

bool exchange_from_thrown(JSContext *ctx, JSValueConst thrown, rondo_value *copy)
{
    *copy = (rondo_value){0};
    JSValue text = JS_IsError(ctx, thrown) ? JS_GetPropertyStr(ctx, thrown, "message") : JS_DupValue(ctx, thrown);
    return copy_text(ctx, RONDO_ERROR, text, copy);
}

bool exchange_from_script(JSContext *ctx, JSValueConst value, rondo_value *copy)
{
    *copy = (rondo_value){.type = JS_IsNull(value) ? RONDO_NULL : RONDO_UNDEFINED};
    if (JS_IsBool(value) || JS_IsNumber(value)) {
        copy->type = JS_IsBool(value) ? RONDO_BOOLEAN : RONDO_NUMBER;
        return JS_ToFloat64(ctx, &copy->number, value) == 0;
    }
    if (JS_IsString(value))
        return copy_text(ctx, RONDO_STRING, JS_DupValue(ctx, value), copy);
    if (JS_IsError(ctx, value))
        return exchange_from_thrown(ctx, value, copy);
    if (JS_IsNull(value))
        return true;
    if (JS_IsObject(value)) {
        size_t length;
        const uint8_t *bytes = values_bytes(ctx, value, &length);
        if (bytes)
            return copy_bytes(ctx, RONDO_BYTES, bytes, length, copy);
        JS_FreeValue(ctx, JS_GetException(ctx));
    }
    JSValue json = JS_JSONStringify(ctx, value, JS_UNDEFINED, JS_UNDEFINED);
    return JS_IsUndefined(json) || copy_text(ctx, RONDO_JSON, json, copy);
}

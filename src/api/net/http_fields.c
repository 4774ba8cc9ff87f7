/* Header lines to script values and back, with the checks that keep a value from adding a header. */
#include <ctype.h>

#include "api/net/http.h"
#include "api/text/text.h"

/* Node keeps the first of each of these, and drops the others. */
static const char *const single_fields[] = {
    "age",           "authorization", "content-length", "content-type",        "etag",
    "expires",       "from",          "host",           "if-modified-since",   "if-unmodified-since",
    "last-modified", "location",      "max-forwards",   "proxy-authorization", "referer",
    "retry-after",   "server",        "user-agent",
};

static bool is_single(HttpSpan name)
{
    for (size_t i = 0; i < COUNT_OF(single_fields); i++) {
        if (http_span_is(name, single_fields[i]))
            return true;
    }
    return false;
}

static JSAtom lower_case_atom(JSContext *ctx, HttpSpan name)
{
    char room[64], *lower = name.length < sizeof room ? room : js_malloc(ctx, name.length + 1);
    if (!lower)
        return JS_ATOM_NULL;
    for (size_t i = 0; i < name.length; i++)
        lower[i] = (char)(name.data[i] >= 'A' && name.data[i] <= 'Z' ? name.data[i] | 0x20 : name.data[i]);
    lower[name.length] = '\0';
    JSAtom atom = JS_NewAtomLen(ctx, lower, name.length);
    if (lower != room)
        js_free(ctx, lower);
    return atom;
}

static bool length_of(JSContext *ctx, JSValueConst array, uint32_t *length)
{
    JSValue value = JS_GetPropertyStr(ctx, array, "length");
    bool ok = JS_ToUint32(ctx, length, value) == 0;
    JS_FreeValue(ctx, value);
    return ok;
}

/* --- Reading --- */

static JSValue joined(JSContext *ctx, JSValueConst earlier, const char *separator, HttpSpan value)
{
    TextBytes start;
    if (!text_to_bytes(ctx, earlier, ENCODING_LATIN1, &start))
        return JS_EXCEPTION;
    Bytes all = {0};
    bytes_append(&all, start.data, start.length);
    bytes_append_text(&all, separator);
    bytes_append(&all, value.data, value.length);
    JSValue result = all.failed ? JS_ThrowOutOfMemory(ctx) : http_latin1(ctx, (HttpSpan){all.data, all.length});
    bytes_free(&all);
    text_bytes_free(ctx, &start);
    return result;
}

/* What a field comes to, given what the same name has had so far. */
static JSValue merged(JSContext *ctx, JSValueConst earlier, HttpSpan name, HttpSpan value, bool joins_all)
{
    if (http_span_is(name, "set-cookie")) {
        uint32_t count = 0;
        if (!JS_IsUndefined(earlier) && !length_of(ctx, earlier, &count))
            return JS_EXCEPTION;
        JSValue list = JS_IsUndefined(earlier) ? JS_NewArray(ctx) : JS_DupValue(ctx, earlier);
        values_set_item(ctx, &list, count, http_latin1(ctx, value));
        return list;
    }
    if (JS_IsUndefined(earlier))
        return http_latin1(ctx, value);
    if (!joins_all && is_single(name))
        return JS_DupValue(ctx, earlier);
    return joined(ctx, earlier, http_span_is(name, "cookie") ? "; " : ", ", value);
}

static bool merge_field(JSContext *ctx, JSValueConst headers, HttpSpan name, HttpSpan value, bool joins_all)
{
    JSAtom key = lower_case_atom(ctx, name);
    JSPropertyDescriptor earlier = {.value = JS_UNDEFINED};
    if (!key || JS_GetOwnProperty(ctx, &earlier, headers, key) < 0) {
        JS_FreeAtom(ctx, key);
        return false;
    }
    JSValue result = merged(ctx, earlier.value, name, value, joins_all);
    bool ok = !JS_IsException(result) && values_define(ctx, headers, key, result, JS_PROP_C_W_E) >= 0;
    JS_FreeValue(ctx, earlier.value);
    JS_FreeAtom(ctx, key);
    return ok;
}

static JSValue read_fields(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int merges)
{
    uint32_t most;
    TextBytes text;
    if (JS_ToUint32(ctx, &most, argv[1]) || !text_to_bytes(ctx, argv[0], ENCODING_LATIN1, &text))
        return JS_EXCEPTION;
    JSValue result = merges ? JS_NewObject(ctx) : JS_NewArray(ctx);
    HttpSpan lines = {(const char *)text.data, text.length}, name, value;
    for (uint32_t i = 0; i < most && !JS_IsException(result) && http_next_field(&lines, &name, &value); i++) {
        if (!merges) {
            values_set_item(ctx, &result, 2 * i, http_latin1(ctx, name));
            values_set_item(ctx, &result, 2 * i + 1, http_latin1(ctx, value));
        } else if (!merge_field(ctx, result, name, value, JS_ToBool(ctx, argv[2]))) {
            JS_FreeValue(ctx, result);
            result = JS_EXCEPTION;
        }
    }
    text_bytes_free(ctx, &text);
    return result;
}

/* --- Checking. Text here is the engine's UTF-8. --- */

static bool read_text(JSContext *ctx, JSValueConst value, HttpSpan *text)
{
    return (text->data = JS_ToCStringLen(ctx, &text->length, value)) != NULL;
}

/* On success, follow with JS_FreeCString. */
static bool read_name(JSContext *ctx, JSValueConst value, const char *label, HttpSpan *name)
{
    if (!read_text(ctx, value, name))
        return false;
    if (JS_IsString(value) && http_is_token(*name))
        return true;
    values_throw(ctx, "TypeError", "ERR_INVALID_HTTP_TOKEN", "%s must be a valid HTTP token [\"%s\"]", label,
                 name->data);
    JS_FreeCString(ctx, name->data);
    return false;
}

static bool is_latin1(HttpSpan text)
{
    for (size_t i = 0; i < text.length; i++) {
        if ((unsigned char)text.data[i] > 0xc3)
            return false;
    }
    return true;
}

static bool read_value(JSContext *ctx, const char *name, JSValueConst value, bool is_relaxed, HttpSpan *text)
{
    if (JS_IsUndefined(value)) {
        values_throw(ctx, "TypeError", "ERR_HTTP_INVALID_HEADER_VALUE", "Invalid value \"undefined\" for header \"%s\"",
                     name);
        return false;
    }
    if (!read_text(ctx, value, text))
        return false;
    if (http_is_field_value(*text, is_relaxed) && is_latin1(*text))
        return true;
    values_throw(ctx, "TypeError", "ERR_INVALID_CHAR", "Invalid character in header content [\"%s\"]", name);
    JS_FreeCString(ctx, text->data);
    return false;
}

static bool check_value(JSContext *ctx, const char *name, JSValueConst value, bool is_relaxed)
{
    HttpSpan text = {0};
    bool ok = JS_IsNumber(value) || read_value(ctx, name, value, is_relaxed, &text);
    if (ok)
        JS_FreeCString(ctx, text.data);
    return ok;
}

static JSValue js_is_token(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    HttpSpan text;
    if (!JS_IsString(argv[0]))
        return JS_FALSE;
    if (!read_text(ctx, argv[0], &text))
        return JS_EXCEPTION;
    bool is_token = http_is_token(text);
    JS_FreeCString(ctx, text.data);
    return JS_NewBool(ctx, is_token);
}

static JSValue js_is_target(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    HttpSpan text;
    if (!read_text(ctx, argv[0], &text))
        return JS_EXCEPTION;
    bool is_target = is_latin1(text);
    for (size_t i = 0; i < text.length; i++)
        is_target &= (unsigned char)text.data[i] > ' ';
    JS_FreeCString(ctx, text.data);
    return JS_NewBool(ctx, is_target);
}

static JSValue js_check_name(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const char *label = NULL;
    if (!JS_IsUndefined(argv[1]) && !(label = JS_ToCString(ctx, argv[1])))
        return JS_EXCEPTION;
    HttpSpan name;
    bool ok = read_name(ctx, argv[0], label ? label : "Header name", &name);
    if (ok)
        JS_FreeCString(ctx, name.data);
    JS_FreeCString(ctx, label);
    return ok ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue js_check_value(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const char *name = JS_ToCString(ctx, argv[0]);
    bool ok = name && check_value(ctx, name, argv[1], JS_ToBool(ctx, argv[2]));
    JS_FreeCString(ctx, name);
    return ok ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue js_set_field(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    HttpSpan name;
    if (!read_name(ctx, argv[1], "Header name", &name))
        return JS_EXCEPTION;
    JSAtom key =
        check_value(ctx, name.data, argv[2], JS_ToBool(ctx, argv[3])) ? lower_case_atom(ctx, name) : JS_ATOM_NULL;
    JS_FreeCString(ctx, name.data);
    if (!key)
        return JS_EXCEPTION;
    JSValue pair = JS_NewArray(ctx);
    values_set_item(ctx, &pair, 0, JS_DupValue(ctx, argv[1]));
    values_set_item(ctx, &pair, 1, JS_DupValue(ctx, argv[2]));
    bool ok = !JS_IsException(pair) && values_put(ctx, argv[0], key, pair) >= 0;
    JS_FreeAtom(ctx, key);
    return ok ? JS_UNDEFINED : JS_EXCEPTION;
}

/* --- Writing --- */

static bool has_word(HttpSpan text, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = text.data; (at = strcasestr(at, word)); at++) {
        if ((at == text.data || !isalnum((unsigned char)at[-1])) && !isalnum((unsigned char)at[length]))
            return true;
    }
    return false;
}

static int classify(HttpSpan name, HttpSpan value)
{
    if (http_span_is(name, "connection"))
        return FOUND_CONNECTION | has_word(value, "close") * FOUND_CLOSE;
    if (http_span_is(name, "transfer-encoding"))
        return FOUND_CODING | has_word(value, "chunked") * FOUND_CHUNKED;
    return http_span_is(name, "content-length") * FOUND_LENGTH | http_span_is(name, "date") * FOUND_DATE |
           http_span_is(name, "expect") * FOUND_EXPECT | http_span_is(name, "trailer") * FOUND_TRAILER |
           http_span_is(name, "keep-alive") * FOUND_KEEP_ALIVE;
}

/* Values are checked here even if they were when set, since an array or an object may have changed. */
static bool format_value(FieldLines *formatter, HttpSpan name, JSValueConst value, bool continues_line)
{
    HttpSpan text;
    if (!read_value(formatter->ctx, name.data, value, formatter->is_relaxed, &text))
        return false;
    Bytes *lines = &formatter->lines;
    if (continues_line && !lines->failed) {
        lines->length -= 2;
        bytes_append(lines, "; ", 2);
    } else {
        bytes_append(lines, name.data, name.length);
        bytes_append(lines, ": ", 2);
    }
    bytes_append(lines, text.data, text.length);
    bytes_append(lines, "\r\n", 2);
    formatter->found |= classify(name, text);
    JS_FreeCString(formatter->ctx, text.data);
    return true;
}

static bool format_values(FieldLines *formatter, HttpSpan name, JSValueConst values)
{
    JSContext *ctx = formatter->ctx;
    int is_list = JS_IsArray(ctx, values);
    if (is_list <= 0)
        return is_list == 0 && format_value(formatter, name, values, false);
    uint32_t count;
    bool ok = length_of(ctx, values, &count);
    for (uint32_t i = 0; ok && i < count; i++) {
        JSValue value = JS_GetPropertyUint32(ctx, values, i);
        ok = !JS_IsException(value) && format_value(formatter, name, value, i > 0 && http_span_is(name, "cookie"));
        JS_FreeValue(ctx, value);
    }
    return ok;
}

/* Consumes both. */
static bool format_field(FieldLines *formatter, JSValue name_value, JSValue values)
{
    JSContext *ctx = formatter->ctx;
    HttpSpan name;
    bool ok =
        !JS_IsException(name_value) && !JS_IsException(values) && read_name(ctx, name_value, "Header name", &name);
    if (ok) {
        ok = format_values(formatter, name, values);
        JS_FreeCString(ctx, name.data);
    }
    JS_FreeValue(ctx, name_value);
    JS_FreeValue(ctx, values);
    return ok;
}

static bool format_pair(FieldLines *formatter, JSValueConst list, uint32_t at)
{
    JSValue name = JS_GetPropertyUint32(formatter->ctx, list, at);
    return !JS_IsException(name) && format_field(formatter, name, JS_GetPropertyUint32(formatter->ctx, list, at + 1));
}

static bool format_list(FieldLines *formatter, JSValueConst list)
{
    uint32_t count;
    bool ok = length_of(formatter->ctx, list, &count);
    for (uint32_t i = 0; ok && i < count; i += 2)
        ok = format_pair(formatter, list, i);
    return ok;
}

static bool format_object(FieldLines *formatter, JSValueConst fields, bool is_plain)
{
    JSContext *ctx = formatter->ctx;
    JSPropertyEnum *keys;
    uint32_t count;
    if (values_keys(ctx, fields, &keys, &count))
        return false;
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++) {
        JSValue value = values_get(ctx, fields, keys[i].atom);
        ok = !JS_IsException(value) &&
             (is_plain ? format_field(formatter, JS_AtomToString(ctx, keys[i].atom), JS_DupValue(ctx, value))
                       : format_pair(formatter, value, 0));
        JS_FreeValue(ctx, value);
    }
    JS_FreePropertyEnum(ctx, keys, count);
    return ok;
}

bool http_format_fields(FieldLines *formatter, JSValueConst fields, bool is_plain)
{
    int is_list = JS_IsArray(formatter->ctx, fields);
    return is_list >= 0 && (is_list ? format_list(formatter, fields) : format_object(formatter, fields, is_plain));
}

static const JSCFunctionListEntry functions[] = {
    JS_CFUNC_MAGIC_DEF("mergeFields", 3, read_fields, true),
    JS_CFUNC_MAGIC_DEF("listFields", 2, read_fields, false),
    JS_CFUNC_DEF("isToken", 1, js_is_token),
    JS_CFUNC_DEF("isTarget", 1, js_is_target),
    JS_CFUNC_DEF("checkName", 2, js_check_name),
    JS_CFUNC_DEF("checkValue", 3, js_check_value),
    JS_CFUNC_DEF("setField", 4, js_set_field),
};

bool http_define_fields(JSContext *ctx, JSValueConst binding)
{
    return JS_SetPropertyFunctionList(ctx, binding, functions, COUNT_OF(functions)) == 0;
}

/* The HTTP parser as a script object. */
#include "api/net/http.h"
#include "api/text/buffer.h"
#include "api/text/text.h"

/* The flags of a head. lib/node/http/incoming.ts has the same. */
enum {
    KEEP_ALIVE = 1,
    UPGRADE = 2,
    HAS_HOST = 4,
    HAS_EXPECT = 8,
    HAS_KEEP_ALIVE_FIELD = 16,
    IS_HTTP_1_1 = 32,
    HAS_FRAMING = 64,
};

static const char *const names[HTTP_NAME_COUNT] = {
    [HTTP_LINES] = "_lines",
    [HTTP_URL] = "url",
    [HTTP_METHOD] = "method",
    [HTTP_STATUS] = "statusCode",
    [HTTP_REASON] = "statusMessage",
    [HTTP_MAJOR] = "httpVersionMajor",
    [HTTP_MINOR] = "httpVersionMinor",
    [HTTP_VERSION] = "httpVersion",
    [HTTP_READABLE_STATE] = "_readableState",
    [HTTP_FIELDS] = "_fields",
    [HTTP_HEADER] = "_header",
    [HTTP_SEND_DATE] = "sendDate",
    [HTTP_SHOULD_KEEP_ALIVE] = "shouldKeepAlive",
    [HTTP_KEEP_ALIVE_LINE] = "_keepAliveLine",
    [HTTP_MOST_REQUESTS_REACHED] = "maxRequestsOnConnectionReached",
    [HTTP_LAST] = "_last",
    [HTTP_AGENT] = "agent",
    [HTTP_HAS_BODY] = "_hasBody",
    [HTTP_CONTENT_LENGTH] = "_contentLength",
    [HTTP_MAY_CHUNK] = "useChunkedEncodingByDefault",
    [HTTP_CHUNKED] = "chunkedEncoding",
    [HTTP_REMOVED_CONNECTION] = "_removedConnection",
    [HTTP_REMOVED_LENGTH] = "_removedContLen",
    [HTTP_REMOVED_CODING] = "_removedTE",
};

typedef struct Parser {
    HttpParser core;
    Http *http;
    size_t last_fed; /* The length of the newest input. */
    bool at_head;    /* The head's spans are still good. */
} Parser;

static JSClassID parser_class;

static void close_http(void *part)
{
    Http *http = part;
    for (int i = 0; i < HTTP_NAME_COUNT; i++)
        JS_FreeAtom(http->ctx, http->names[i]);
}

static const PartType http_part = {.size = sizeof(Http), .close = close_http};

Http *http_of(JSContext *ctx)
{
    return engine_part(ctx, &http_part);
}

static void finalize_parser(JSRuntime *rt, JSValue value)
{
    Parser *parser = JS_GetOpaque(value, parser_class);
    if (parser)
        bytes_free(&parser->core.input);
    js_free_rt(rt, parser);
}

static Parser *parser_of(JSContext *ctx, JSValueConst value)
{
    return JS_GetOpaque2(ctx, value, parser_class);
}

bool http_check_parser(JSContext *ctx, JSValueConst value)
{
    return parser_of(ctx, value) != NULL;
}

bool http_feed(JSContext *ctx, JSValueConst value, const void *bytes, size_t length)
{
    Parser *parser = parser_of(ctx, value);
    if (!parser)
        return false;
    parser->at_head = false;
    parser->last_fed = length;
    if (http_parser_feed(&parser->core, bytes, length))
        return true;
    JS_ThrowOutOfMemory(ctx);
    return false;
}

static JSValue parser_feed(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    size_t length;
    const uint8_t *bytes = values_bytes(ctx, argv[0], &length);
    return bytes && http_feed(ctx, self, bytes, length) ? JS_UNDEFINED : JS_EXCEPTION;
}

JSValue http_latin1(JSContext *ctx, HttpSpan span)
{
    return text_from_bytes(ctx, (const uint8_t *)span.data, span.length, ENCODING_LATIN1);
}

static bool is_version_1_1(const HttpHead *head)
{
    return head->major == 1 && head->minor == 1;
}

static JSValue parser_next(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Parser *parser = parser_of(ctx, self);
    if (!parser)
        return JS_EXCEPTION;
    const HttpHead *head = &parser->core.head;
    HttpEvent event = http_parser_next(&parser->core);
    parser->at_head = event == HTTP_HEAD;
    switch (event) {
    case HTTP_HEAD:
        return JS_NewInt32(ctx, head->keep_alive * KEEP_ALIVE | head->upgrade * UPGRADE | head->has_host * HAS_HOST |
                                    head->has_expect * HAS_EXPECT | head->has_keep_alive_field * HAS_KEEP_ALIVE_FIELD |
                                    is_version_1_1(head) * IS_HTTP_1_1 |
                                    (head->has_length || head->has_coding) * HAS_FRAMING);
    case HTTP_BODY:
        return buffer_new(ctx, parser->core.piece.data, parser->core.piece.length);
    case HTTP_END:
        return http_latin1(ctx, parser->core.piece);
    case HTTP_ERROR:
        return JS_NULL;
    default:
        return http_parser_is_busy(&parser->core) ? JS_FALSE : JS_UNDEFINED;
    }
}

static JSValue parser_describe(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Parser *parser = parser_of(ctx, self);
    if (!parser)
        return JS_EXCEPTION;
    if (!parser->at_head || !JS_IsObject(argv[0]))
        return JS_ThrowTypeError(ctx, "there is no head to describe");
    const HttpHead *head = &parser->core.head;
    bool is_response = parser->core.reads_responses;
    char version[] = {(char)('0' + head->major), '.', (char)('0' + head->minor)};
    /* All are made before any is set, since a setter could feed the parser. */
    struct {
        HttpName name;
        JSValue value;
    } facts[] = {
        {HTTP_LINES, http_latin1(ctx, parser->core.piece)},
        {is_response ? HTTP_STATUS : HTTP_METHOD,
         is_response ? JS_NewInt32(ctx, head->status) : JS_NewString(ctx, http_methods[head->method])},
        {is_response ? HTTP_REASON : HTTP_URL, http_latin1(ctx, http_parser_text(&parser->core))},
        {HTTP_MAJOR, JS_NewInt32(ctx, head->major)},
        {HTTP_MINOR, JS_NewInt32(ctx, head->minor)},
        {HTTP_VERSION, JS_NewStringLen(ctx, version, sizeof version)},
    };
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        if (ok && !JS_IsException(facts[i].value)) {
            ok = values_put(ctx, argv[0], parser->http->names[facts[i].name], facts[i].value) >= 0;
        } else {
            JS_FreeValue(ctx, facts[i].value);
            ok = false;
        }
    }
    return ok ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue describe_error(JSContext *ctx, const HttpParser *parser, size_t last_fed)
{
    if (!parser->error_code)
        return JS_ThrowTypeError(ctx, "the parser has not failed");
    size_t start = last_fed < parser->input.length ? parser->input.length - last_fed : 0;
    size_t position = parser->cursor > start ? parser->cursor - start : 0;
    JSValue error = JS_NewArray(ctx);
    values_set_item(ctx, &error, 0, JS_NewString(ctx, parser->error_code));
    values_set_item(ctx, &error, 1, JS_NewString(ctx, parser->error_reason));
    values_set_item(
        ctx, &error, 2,
        buffer_new(ctx, parser->input.data ? parser->input.data + start : "", parser->input.length - start));
    values_set_item(ctx, &error, 3, JS_NewInt64(ctx, (int64_t)position));
    return error;
}

enum { END, SKIP_BODY, TAKE_REST, IS_BUSY, KEEP_ALIVE_TIMEOUT, ERROR };

static JSValue parser_operation(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int operation)
{
    Parser *parser = parser_of(ctx, self);
    if (!parser)
        return JS_EXCEPTION;
    switch (operation) {
    case END:
        parser->core.input_ended = true;
        return JS_UNDEFINED;
    case SKIP_BODY:
        http_parser_skip_body(&parser->core);
        return JS_UNDEFINED;
    case TAKE_REST: {
        HttpSpan rest = http_parser_take_rest(&parser->core);
        return buffer_new(ctx, rest.data, rest.length);
    }
    case IS_BUSY:
        return JS_NewBool(ctx, http_parser_is_busy(&parser->core));
    case KEEP_ALIVE_TIMEOUT:
        return JS_NewInt64(ctx, (int64_t)parser->core.head.keep_alive_seconds * 1000);
    default:
        return describe_error(ctx, &parser->core, parser->last_fed);
    }
}

static JSValue create_parser(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    uint64_t limit, field_limit, leniency;
    if (JS_ToIndex(ctx, &limit, argv[1]) || JS_ToIndex(ctx, &field_limit, argv[2]) ||
        JS_ToIndex(ctx, &leniency, argv[3]))
        return JS_EXCEPTION;
    /* Making a Buffer must never load its class, and so run script, while the parser's input is being copied. */
    JSValue first_buffer = buffer_new(ctx, "", 0);
    JS_FreeValue(ctx, first_buffer);
    JSValue value = JS_IsException(first_buffer) ? JS_EXCEPTION : JS_NewObjectClass(ctx, (int)parser_class);
    Parser *parser = JS_IsException(value) ? NULL : js_malloc(ctx, sizeof *parser);
    if (!parser) {
        JS_FreeValue(ctx, value);
        return JS_EXCEPTION;
    }
    *parser = (Parser){.core = {.reads_responses = JS_ToBool(ctx, argv[0]),
                                .head_limit = limit,
                                .field_limit = field_limit,
                                .leniency = leniency},
                       .http = engine_part(ctx, &http_part)};
    JS_SetOpaque(value, parser);
    return value;
}

static JSValue define_state(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    JSAtom name = http_of(ctx)->names[HTTP_READABLE_STATE];
    return JS_DefinePropertyValue(ctx, argv[0], name, JS_DupValue(ctx, argv[1]), JS_PROP_C_W_E) < 0 ? JS_EXCEPTION
                                                                                                    : JS_UNDEFINED;
}

static const JSCFunctionListEntry parser_members[] = {
    JS_CFUNC_DEF("feed", 1, parser_feed),
    JS_CFUNC_DEF("next", 0, parser_next),
    JS_CFUNC_DEF("describe", 1, parser_describe),
    JS_CFUNC_MAGIC_DEF("end", 0, parser_operation, END),
    JS_CFUNC_MAGIC_DEF("skipBody", 0, parser_operation, SKIP_BODY),
    JS_CFUNC_MAGIC_DEF("takeRest", 0, parser_operation, TAKE_REST),
    JS_CFUNC_MAGIC_DEF("isBusy", 0, parser_operation, IS_BUSY),
    JS_CFUNC_MAGIC_DEF("keepAliveTimeout", 0, parser_operation, KEEP_ALIVE_TIMEOUT),
    JS_CFUNC_MAGIC_DEF("error", 0, parser_operation, ERROR),
};

static const JSCFunctionListEntry functions[] = {
    JS_CFUNC_DEF("createParser", 4, create_parser),
    JS_CFUNC_DEF("defineState", 2, define_state),
    JS_CFUNC_DEF("storeHead", 4, http_store_head),
};

static bool start_part(JSContext *ctx)
{
    Http *http = engine_part(ctx, &http_part);
    if (!http)
        return false;
    http->ctx = ctx;
    for (int i = 0; i < HTTP_NAME_COUNT; i++) {
        if (!http->names[i] && !(http->names[i] = JS_NewAtom(ctx, names[i])))
            return false;
    }
    return true;
}

JSValue http_binding(JSContext *ctx)
{
    static const JSClassDef definition = {"HTTPParser", .finalizer = finalize_parser};
    if (!start_part(ctx))
        return JS_EXCEPTION;
    JSValue prototype = values_define_class(ctx, &parser_class, &definition, parser_members, COUNT_OF(parser_members));
    if (JS_IsException(prototype))
        return prototype;
    JS_FreeValue(ctx, prototype);
    JSValue methods = JS_NewArray(ctx);
    for (uint32_t i = 0; i < http_method_count; i++)
        values_set_item(ctx, &methods, i, JS_NewString(ctx, http_methods[i]));
    JSValue binding = values_new_object(ctx, functions, COUNT_OF(functions));
    values_set(ctx, &binding, "methods", methods);
    if (JS_IsException(binding) || http_define_fields(ctx, binding))
        return binding;
    JS_FreeValue(ctx, binding);
    return JS_EXCEPTION;
}

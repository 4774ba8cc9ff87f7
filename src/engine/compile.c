/* The engine compiles the text as it is. Only if it refuses that, or meets a `for await`, does lib/loader/revise.ts
 * get to see it. */
#include "engine/compile.h"

#include "engine/insides.h"
#include "engine/library.h"
#include "engine/sandbox.h"

/* The arguments of the engine's compiler. */
typedef struct Text {
    JSContext *ctx;
    JSValue self;
    const char *text, *name;
    size_t length;
    int flags, scope;
} Text;

typedef struct Parsing {
    Bytes loops;              /* Of size_t: where each `for await` starts. */
    JSFunctionDef *exporting; /* The module whose `export` of a pattern is being parsed. */
} Parsing;

static Parsing *parsing_of(const JSParseState *parser)
{
    return engine_of(parser->ctx)->parsing;
}

int hook_next_token(JSParseState *parser)
{
    bool is_loop = parser->token.val == TOK_FOR;
    size_t start = (size_t)(parser->token.ptr - parser->buf_start);
    int status = real_next_token(parser);
    if (is_loop && parser->token.val == TOK_AWAIT)
        bytes_append(&parsing_of(parser)->loops, &start, sizeof start);
    return status;
}

/* The engine exports the names in an object's pattern, but not those in an array's. quickjs-ng 117c802 */
int hook_js_parse_destructuring_element(JSParseState *parser, int keyword, int is_argument, int has_value, int has_rest,
                                        int allows_default, int is_exported)
{
    Parsing *parsing = parsing_of(parser);
    JSFunctionDef *outer = parsing->exporting;
    parsing->exporting = is_exported ? parser->cur_func : NULL;
    int status =
        real_js_parse_destructuring_element(parser, keyword, is_argument, has_value, has_rest, allows_default, false);
    parsing->exporting = outer;
    return status;
}

int hook_js_define_var(JSParseState *parser, JSAtom name, int keyword)
{
    JSFunctionDef *function = parser->cur_func;
    if (real_js_define_var(parser, name, keyword) < 0)
        return -1;
    bool failed = parsing_of(parser)->exporting == function &&
                  !real_add_export_entry2(parser->ctx, parser, function->module, name, name, JS_EXPORT_TYPE_LOCAL);
    return failed ? -1 : 0;
}

static JSValue parse(const Text *input, Parsing *parsing)
{
    parsing->loops.length = 0;
    engine_of(input->ctx)->parsing = parsing;
    JSValue code = real___JS_EvalInternal(input->ctx, input->self, input->text, input->length, input->name,
                                          input->flags | JS_EVAL_FLAG_COMPILE_ONLY, input->scope);
    /* Looking ahead, it takes the `/` of `this.#a / 2` for a pattern's, and leaves that error pending. */
    if (!JS_IsException(code))
        JS_FreeValue(input->ctx, JS_GetException(input->ctx));
    return code;
}

/* The starts of the loops, as indexes into the text once it is a string. */
static JSValue list_loops(const Text *input, const Parsing *parsing)
{
    JSValue list = parsing->loops.failed ? JS_ThrowOutOfMemory(input->ctx) : JS_NewArray(input->ctx);
    size_t at = 0;
    for (uint32_t i = 0, units = 0; i < BYTES_COUNT(&parsing->loops, size_t); i++) {
        for (; at < BYTES_ITEMS(&parsing->loops, size_t)[i]; at++)
            units += (((uint8_t)input->text[at] & 0xC0) != 0x80) + ((uint8_t)input->text[at] >= 0xF0);
        values_set_item(input->ctx, &list, i, JS_NewUint32(input->ctx, units));
    }
    return list;
}

/* Has an export of revise.ts change the text, and compiles that. Takes over `detail`, which is for the export. */
static JSValue revise(Text *input, Parsing *parsing, const char *step, JSValue detail, const char **owned_text)
{
    static const char *const KINDS[] = {[JS_EVAL_TYPE_GLOBAL] = "script",
                                        [JS_EVAL_TYPE_MODULE] = "module",
                                        [JS_EVAL_TYPE_DIRECT] = "eval",
                                        [JS_EVAL_TYPE_INDIRECT] = "script"};
    JSContext *ctx = input->ctx;
    JSValue text = JS_NewObject(ctx);
    values_set(ctx, &text, "source", JS_NewStringLen(ctx, input->text, input->length));
    values_set(ctx, &text, "name", JS_NewString(ctx, input->name));
    values_set(ctx, &text, "kind", JS_NewString(ctx, KINDS[input->flags & JS_EVAL_TYPE_MASK]));
    values_set(ctx, &text, "realm", JS_DupValue(ctx, realm_of(ctx)->handle));
    JSValue revised = JS_IsException(text) || JS_IsException(detail)
                          ? JS_EXCEPTION
                          : library_call(ctx, "loader/revise", step, 2, (JSValue[]){text, detail});
    JS_FreeCString(ctx, *owned_text);
    input->text = *owned_text = JS_IsException(revised) ? NULL : JS_ToCStringLen(ctx, &input->length, revised);
    values_free(ctx, (JSValue[]){text, detail, revised}, 3);
    engine_of(ctx)->revisions++;
    return input->text ? parse(input, parsing) : JS_EXCEPTION;
}

static bool is_refusal(const Text *input, JSValueConst code)
{
    const Engine *engine = engine_of(input->ctx);
    return JS_IsException(code) && input->text && !engine->refused_memory &&
           !engine->rt->current_exception_is_uncatchable;
}

static JSValue compile(Text *input)
{
    JSContext *ctx = input->ctx;
    Parsing parsing = {0};
    const char *owned_text = NULL;
    JSValue code = parse(input, &parsing);
    if (is_refusal(input, code))
        code = revise(input, &parsing, "mend", JS_GetException(ctx), &owned_text);
    if (!JS_IsException(code) && (parsing.loops.length || parsing.loops.failed)) {
        /* The context has a reference of its own to a module. */
        if (JS_VALUE_GET_TAG(code) == JS_TAG_MODULE)
            JS_FreeValue(ctx, code);
        JS_FreeValue(ctx, code);
        code = revise(input, &parsing, "closeLoops", list_loops(input, &parsing), &owned_text);
    }
    if (is_refusal(input, code))
        code = revise(input, &parsing, "giveUp", JS_GetException(ctx), &owned_text);
    JS_FreeCString(ctx, owned_text);
    bytes_free(&parsing.loops);
    return code;
}

/* `frame` is that of a direct eval. */
static JSValue run(JSContext *ctx, JSValue code, JSValueConst self, JSStackFrame *frame)
{
    if (sandbox_declare(ctx, code))
        return real_JS_EvalFunctionInternal(ctx, code, self, frame ? object_of(frame->cur_func)->u.func.var_refs : NULL,
                                            frame);
    JS_FreeValue(ctx, code);
    return JS_EXCEPTION;
}

JSValue hook___JS_EvalInternal(JSContext *ctx, JSValue self, const char *text, size_t length, const char *name,
                               int flags, int scope)
{
    int type = flags & JS_EVAL_TYPE_MASK;
    const Realm *realm = realm_of(ctx);
    if (realm && realm->forbids_eval && (type == JS_EVAL_TYPE_DIRECT || type == JS_EVAL_TYPE_INDIRECT))
        return values_throw(ctx, "EvalError", NULL, "Code generation from strings disallowed for this context");
    Text input = {ctx, self, text, name, length, flags, scope};
    JSValue code = realm ? compile(&input) : parse(&input, &(Parsing){0});
    if (JS_IsException(code) || flags & JS_EVAL_FLAG_COMPILE_ONLY)
        return code;
    return run(ctx, code, self, type == JS_EVAL_TYPE_DIRECT ? ctx->rt->current_stack_frame : NULL);
}

JSValue compile_text(JSContext *ctx, JSValueConst source, JSValueConst name, bool is_module)
{
    const Engine *engine = engine_of(ctx);
    size_t length;
    const char *text = JS_ToCStringLen(ctx, &length, source);
    const char *file = text ? JS_ToCString(ctx, name) : NULL;
    int flags = JS_EVAL_FLAG_COMPILE_ONLY | (is_module ? JS_EVAL_TYPE_MODULE : JS_EVAL_TYPE_GLOBAL);
    /* A script for a sandbox compiles to other code. */
    JSValue code = !file                                 ? JS_EXCEPTION
                   : JS_IsObject(realm_of(ctx)->sandbox) ? JS_Eval(ctx, text, length, file, flags)
                                                         : engine->setup.compile(ctx, text, length, file, is_module);
    JS_FreeCString(ctx, file);
    JS_FreeCString(ctx, text);
    return code;
}

JSValue compile_run(JSContext *ctx, JSValue code)
{
    engine_of(ctx)->starts_module = JS_VALUE_GET_TAG(code) == JS_TAG_MODULE;
    JSValue result = run(ctx, code, ctx->global_obj, NULL);
    engine_of(ctx)->starts_module = false;
    return result;
}

static JSValue without_insertions(JSContext *ctx, JSValue text)
{
    JSValue written = library_call(ctx, "loader/rewrite/insertions", "withoutInsertions", 1, &text);
    JS_FreeValue(ctx, text);
    return written;
}

/* A function's text is as it was written, and a native one's is on one line, as on V8. */
JSValue hook_js_function_toString(JSContext *ctx, JSValue self, int argc, JSValue *argv)
{
    static const char INSERTION[] = "/*<rondo*/";
    const JSFunctionBytecode *code = code_of(self);
    if (!JS_IsFunction(ctx, self))
        return real_js_function_toString(ctx, self, argc, argv);
    if (code && code->has_debug && code->debug.source) {
        JSValue text = real_js_function_toString(ctx, self, argc, argv);
        bool is_rewritten = JS_IsString(text) &&
                            memmem(code->debug.source, (size_t)code->debug.source_len, INSERTION, strlen(INSERTION));
        return is_rewritten ? without_insertions(ctx, text) : text;
    }
    JSValue name = class_of(self) == JS_CLASS_BOUND_FUNCTION ? JS_UNDEFINED : own_value(ctx, self, JS_ATOM_name);
    const char *word = JS_IsString(name) ? JS_ToCString(ctx, name) : NULL;
    Bytes text = {0};
    bytes_format(&text, "function %s() { [native code] }", word ? word : "");
    JSValue result = JS_NewString(ctx, bytes_text(&text));
    bytes_free(&text);
    JS_FreeCString(ctx, word);
    JS_FreeValue(ctx, name);
    return result;
}

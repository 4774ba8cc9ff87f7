/* Turns text into scripts and ES modules. lib/loader/compile.ts is its only way in.
 *
 * QuickJS loads a module's whole graph while it compiles the root, and a failure half-way leaves the others pointing
 * at a freed module. So each module is compiled alone, against a stand-in for its imports, and is linked only when the
 * library has the whole graph in hand: the specification's ParseModule, then Link, then Evaluate. */
#include "engine/library.h"
#include "loop/forks.h"
#include "loop/rejections.h"

typedef enum Stage { STAGE_RUNNING, STAGE_PARSING, STAGE_LINKING } Stage;

typedef struct Compiler {
    Stage stage;
    /* While parsing, the requests that have been seen. While linking, the modules to answer with. Borrowed. */
    JSValue list;
    uint32_t count;
    JSValue specifier, referrer; /* Held from the normalizer to the loader, which QuickJS calls straight after it. */
    JSModuleDef *stand_in;
} Compiler;

static const PartType compiler_part = {.size = sizeof(Compiler)};

/* Code: a compiled script or a module, which are engine values that script must never hold. */
static JSClassID code_class;

static void code_finalize(JSRuntime *rt, JSValue object)
{
    JSValue *code = JS_GetOpaque(object, code_class);
    if (code)
        JS_FreeValueRT(rt, *code);
    js_free_rt(rt, code);
}

static void code_mark(JSRuntime *rt, JSValueConst object, JS_MarkFunc *mark)
{
    const JSValue *code = JS_GetOpaque(object, code_class);
    if (code)
        JS_MarkValue(rt, *code, mark);
}

/* Takes over `value`, which may be an exception. */
static JSValue code_new(JSContext *ctx, JSValue value)
{
    if (JS_IsException(value))
        return value;
    JSValue object = JS_NewObjectClass(ctx, (int)code_class);
    JSValue *code = JS_IsException(object) ? NULL : js_malloc(ctx, sizeof *code);
    if (!code) {
        JS_FreeValue(ctx, object);
        JS_FreeValue(ctx, value);
        return JS_EXCEPTION;
    }
    *code = value;
    JS_SetOpaque(object, code);
    return object;
}

static JSValue module_value(JSModuleDef *module)
{
    return JS_MKPTR(JS_TAG_MODULE, module);
}

static JSModuleDef *module_of(JSContext *ctx, JSValueConst object)
{
    const JSValue *code = JS_GetOpaque2(ctx, object, code_class);
    if (code && JS_VALUE_GET_TAG(*code) == JS_TAG_MODULE)
        return JS_VALUE_GET_PTR(*code);
    if (code)
        JS_ThrowTypeError(ctx, "not a module");
    return NULL;
}

static JSValue compile(JSContext *ctx, JSValueConst source, JSValueConst name, int type)
{
    size_t length;
    const char *text = JS_ToCStringLen(ctx, &length, source);
    const char *file = text ? JS_ToCString(ctx, name) : NULL;
    JSValue code = JS_EXCEPTION;
    if (file && type == JS_EVAL_TYPE_GLOBAL)
        code = loop_compile_script(ctx, text, length, file);
    else if (file)
        code = JS_Eval(ctx, text, length, file, type | JS_EVAL_FLAG_COMPILE_ONLY);
    JS_FreeCString(ctx, file);
    JS_FreeCString(ctx, text);
    return code;
}

static JSValue compile_script(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return code_new(ctx, compile(ctx, argv[0], argv[1], JS_EVAL_TYPE_GLOBAL));
}

static JSValue run(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const JSValue *code = JS_GetOpaque2(ctx, argv[0], code_class);
    if (!code)
        return JS_EXCEPTION;
    engine_of(ctx)->starts_module = JS_VALUE_GET_TAG(*code) == JS_TAG_MODULE;
    JSValue result = JS_EvalFunction(ctx, JS_DupValue(ctx, *code));
    engine_of(ctx)->starts_module = false;
    return result;
}

static JSValue evaluate_in_realm(JSContext *realm, JSValueConst self, int argc, JSValueConst *argv)
{
    JSValue code = compile(realm, argv[0], argv[1], JS_EVAL_TYPE_GLOBAL);
    return JS_IsException(code) ? code : JS_EvalFunction(realm, code);
}

/* A native function keeps the realm that it was made in alive, and runs in it. */
static JSValue create_realm(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    JSContext *realm = JS_NewContext(JS_GetRuntime(ctx));
    if (!realm)
        return JS_ThrowOutOfMemory(ctx);
    JS_SetContextOpaque(realm, loop_of(ctx));
    JSValue evaluate = JS_NewCFunction(realm, evaluate_in_realm, "", 2);
    JS_FreeContext(realm);
    return evaluate;
}

/* `import()` gets the stand-in, whose `then` export makes it wait until the library has the real namespace. */
static int init_stand_in(JSContext *ctx, JSModuleDef *module)
{
    JSValue exports = library_require(ctx, "loader/es-modules");
    JSValue then = JS_IsException(exports) ? exports : JS_GetPropertyStr(ctx, exports, "answerImport");
    JS_FreeValue(ctx, exports);
    return JS_IsException(then) ? -1 : JS_SetModuleExport(ctx, module, "then", then);
}

static JSModuleDef *stand_in(JSContext *ctx, Compiler *compiler)
{
    if (!compiler->stand_in) {
        JSModuleDef *module = JS_NewCModule(ctx, "rondo:import", init_stand_in);
        if (module && JS_AddModuleExport(ctx, module, "then") == 0)
            compiler->stand_in = module;
    }
    return compiler->stand_in;
}

/* Gives a name that no module has, so that QuickJS always goes on to the loader. */
static char *normalize(JSContext *ctx, const char *referrer, const char *specifier, void *opaque)
{
    Compiler *compiler = opaque;
    char *name = js_strdup(ctx, "rondo:request");
    if (name) {
        compiler->specifier = JS_NewString(ctx, specifier);
        compiler->referrer = JS_NewString(ctx, referrer);
    }
    return name;
}

static JSModuleDef *next_dependency(JSContext *ctx, Compiler *compiler)
{
    JSValue object = JS_GetPropertyUint32(ctx, compiler->list, compiler->count++);
    JSModuleDef *module = JS_IsException(object) ? NULL : module_of(ctx, object);
    JS_FreeValue(ctx, object);
    return module;
}

static bool note_request(JSContext *ctx, Compiler *compiler, JSValueConst specifier, JSValueConst attributes)
{
    return JS_DefinePropertyValueUint32(ctx, compiler->list, compiler->count++, JS_DupValue(ctx, specifier),
                                        JS_PROP_C_W_E) >= 0 &&
           JS_DefinePropertyValueUint32(ctx, compiler->list, compiler->count++, JS_DupValue(ctx, attributes),
                                        JS_PROP_C_W_E) >= 0;
}

static JSModuleDef *load(JSContext *ctx, const char *name, void *opaque, JSValueConst attributes)
{
    Compiler *compiler = opaque;
    JSValue request[] = {compiler->specifier, compiler->referrer, attributes};
    JSModuleDef *module = NULL;
    if (JS_IsException(request[0]) || JS_IsException(request[1])) {
        /* Memory ran out. */
    } else if (compiler->stage == STAGE_LINKING) {
        module = next_dependency(ctx, compiler);
    } else if (compiler->stage == STAGE_PARSING) {
        module = note_request(ctx, compiler, request[0], attributes) ? stand_in(ctx, compiler) : NULL;
    } else if (ctx != engine_of(ctx)->ctx) {
        JS_ThrowTypeError(ctx, "import() is not available in a vm context");
    } else if (stand_in(ctx, compiler)) {
        JSValue result = library_call(ctx, "loader/es-modules", "noteImport", COUNT_OF(request), request);
        module = JS_IsException(result) ? NULL : compiler->stand_in;
        JS_FreeValue(ctx, result);
    }
    JS_FreeValue(ctx, request[0]);
    JS_FreeValue(ctx, request[1]);
    return module;
}

static Compiler *enter_stage(JSContext *ctx, Stage stage, JSValueConst list)
{
    Compiler *compiler = engine_part(ctx, &compiler_part);
    compiler->stage = stage;
    compiler->list = list;
    compiler->count = 0;
    return compiler;
}

/* Gives up the module for its bytecode, which the caller frees with js_free. */
static uint8_t *take_bytecode(JSContext *ctx, JSValue module, size_t *size)
{
    if (JS_IsException(module))
        return NULL;
    uint8_t *bytecode = JS_WriteObject(ctx, size, module, JS_WRITE_OBJ_BYTECODE);
    JS_FreeValue(ctx, module);
    /* The context's own reference, as the engine drops it when a compile fails. */
    JS_FreeValue(ctx, module);
    return bytecode;
}

static JSValue parse_module(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Compiler *compiler = enter_stage(ctx, STAGE_PARSING, argv[2]);
    JSValue module = compile(ctx, argv[0], argv[1], JS_EVAL_TYPE_MODULE);
    compiler->stage = STAGE_RUNNING;
    if (compiler->count > 0) {
        /* Its imports are tied to the stand-in, and those of a copy are not. */
        size_t size;
        uint8_t *bytecode = take_bytecode(ctx, module, &size);
        module = bytecode ? JS_ReadObject(ctx, bytecode, size, JS_READ_OBJ_BYTECODE) : JS_EXCEPTION;
        js_free(ctx, bytecode);
    }
    return code_new(ctx, module);
}

static JSValue module_bytecode(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Compiler *compiler = enter_stage(ctx, STAGE_PARSING, argv[2]);
    size_t size;
    uint8_t *bytecode = take_bytecode(ctx, compile(ctx, argv[0], argv[1], JS_EVAL_TYPE_MODULE), &size);
    compiler->stage = STAGE_RUNNING;
    JSValue bytes = bytecode ? values_new_bytes(ctx, bytecode, size) : JS_EXCEPTION;
    js_free(ctx, bytecode);
    return bytes;
}

static JSValue link_module(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    JSModuleDef *module = module_of(ctx, argv[0]);
    if (!module)
        return JS_EXCEPTION;
    Compiler *compiler = enter_stage(ctx, STAGE_LINKING, argv[1]);
    int result = JS_ResolveModule(ctx, module_value(module));
    compiler->stage = STAGE_RUNNING;
    return result < 0 ? JS_EXCEPTION : JS_UNDEFINED;
}

static int init_synthetic(JSContext *ctx, JSModuleDef *module)
{
    JSValue body = JS_GetModulePrivateValue(ctx, module);
    JSValue result = JS_Call(ctx, body, JS_UNDEFINED, 0, NULL);
    JS_FreeValue(ctx, body);
    JS_FreeValue(ctx, result);
    return JS_IsException(result) ? -1 : 0;
}

static JSValue create_module(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const char *name = JS_ToCString(ctx, argv[0]);
    JSModuleDef *module = name ? JS_NewCModule(ctx, name, init_synthetic) : NULL;
    JS_FreeCString(ctx, name);
    if (!module)
        return JS_EXCEPTION;
    JS_SetModulePrivateValue(ctx, module, JS_DupValue(ctx, argv[1]));
    return code_new(ctx, JS_DupValue(ctx, module_value(module)));
}

enum { EXPORT_ADD, EXPORT_SET };

static JSValue change_export(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int change)
{
    JSModuleDef *module = module_of(ctx, argv[0]);
    const char *name = module ? JS_ToCString(ctx, argv[1]) : NULL;
    if (!name)
        return JS_EXCEPTION;
    int result = change == EXPORT_ADD ? JS_AddModuleExport(ctx, module, name)
                                      : JS_SetModuleExport(ctx, module, name, JS_DupValue(ctx, argv[2]));
    JS_FreeCString(ctx, name);
    return result < 0 ? JS_EXCEPTION : JS_UNDEFINED;
}

static JSValue namespace_of(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    JSModuleDef *module = module_of(ctx, argv[0]);
    return module ? JS_GetModuleNamespace(ctx, module) : JS_EXCEPTION;
}

static JSValue meta_of(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    JSModuleDef *module = module_of(ctx, argv[0]);
    return module ? JS_GetImportMeta(ctx, module) : JS_EXCEPTION;
}

static JSValue promise_state(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return JS_NewInt32(ctx, (int)JS_PromiseState(ctx, argv[0]));
}

static JSValue promise_result(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return JS_PromiseResult(ctx, argv[0]);
}

/* A module body that throws also rejects a promise of the engine's, which nobody can handle. */
static JSValue forget_rejections_with(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Loop *loop = loop_of(ctx);
    for (size_t i = 0; i < BYTES_COUNT(&loop->rejections, Rejection); i++) {
        JSValueConst promise = BYTES_ITEMS(&loop->rejections, Rejection)[i].promise;
        JSValue reason = JS_PromiseResult(ctx, promise);
        if (JS_SameValue(ctx, reason, argv[0]))
            rejections_forget(loop, promise);
        JS_FreeValue(ctx, reason);
    }
    return JS_UNDEFINED;
}

static JSValue capture_frames(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    JSValue error = JS_CallConstructor(ctx, engine_of(ctx)->error_constructor, 0, NULL);
    JSValue frames = JS_IsException(error) ? error : JS_GetPropertyStr(ctx, error, "stack");
    JS_FreeValue(ctx, error);
    return frames;
}

JSValue compile_binding(JSContext *ctx)
{
    static const JSClassDef definition = {"Code", .finalizer = code_finalize, .gc_mark = code_mark};
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_DEF("compileScript", 2, compile_script),
        JS_CFUNC_DEF("runCode", 1, run),
        JS_CFUNC_DEF("createRealm", 0, create_realm),
        JS_CFUNC_DEF("evaluateModule", 1, run),
        JS_CFUNC_DEF("parseModule", 3, parse_module),
        JS_CFUNC_DEF("moduleBytecode", 3, module_bytecode),
        JS_CFUNC_DEF("linkModule", 2, link_module),
        JS_CFUNC_DEF("createModule", 2, create_module),
        JS_CFUNC_MAGIC_DEF("addExport", 2, change_export, EXPORT_ADD),
        JS_CFUNC_MAGIC_DEF("setExport", 3, change_export, EXPORT_SET),
        JS_CFUNC_DEF("namespaceOf", 1, namespace_of),
        JS_CFUNC_DEF("metaOf", 1, meta_of),
        JS_CFUNC_DEF("promiseState", 1, promise_state),
        JS_CFUNC_DEF("promiseResult", 1, promise_result),
        JS_CFUNC_DEF("forgetRejectionsWith", 1, forget_rejections_with),
        JS_CFUNC_DEF("captureFrames", 0, capture_frames),
    };
    Compiler *compiler = engine_part(ctx, &compiler_part);
    JSValue prototype = compiler ? values_define_class(ctx, &code_class, &definition, NULL, 0) : JS_EXCEPTION;
    if (JS_IsException(prototype))
        return JS_EXCEPTION;
    JS_FreeValue(ctx, prototype);
    JS_SetModuleLoaderFunc2(JS_GetRuntime(ctx), normalize, load, NULL, compiler);
    return values_new_object(ctx, functions, COUNT_OF(functions));
}

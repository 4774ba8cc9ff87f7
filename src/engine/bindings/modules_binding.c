/* ES modules, for lib/loader/es-modules.ts. lib/bindings/engine/modules.d.ts describes each function.
 *
 * QuickJS would load a module's whole graph while it compiles the root. Here each is compiled alone, and is linked only
 * when the library has the whole graph in hand: the specification's ParseModule, then Link, then Evaluate. */
#include "engine/compile.h"
#include "engine/insides.h"
#include "engine/library.h"

/* A module is an engine value that script must never hold, so an object stands for it. */
static JSClassID module_class;

static JSValue value_of(JSModuleDef *module)
{
    return JS_MKPTR(JS_TAG_MODULE, module);
}

static void module_finalize(JSRuntime *rt, JSValue object)
{
    JS_FreeValueRT(rt, value_of(JS_GetOpaque(object, module_class)));
}

static void module_mark(JSRuntime *rt, JSValueConst object, JS_MarkFunc *mark)
{
    JS_MarkValue(rt, value_of(JS_GetOpaque(object, module_class)), mark);
}

/* Takes over `module`, which may be an exception. */
static JSValue wrap(JSContext *ctx, JSValue module)
{
    JSValue object = JS_IsException(module) ? module : JS_NewObjectClass(ctx, (int)module_class);
    if (JS_IsException(object))
        JS_FreeValue(ctx, module);
    else
        JS_SetOpaque(object, JS_VALUE_GET_PTR(module));
    return object;
}

static JSModuleDef *module_of(JSValueConst object)
{
    return JS_GetOpaque(object, module_class);
}

int hook_js_resolve_module(JSContext *ctx, JSModuleDef *module)
{
    return 0;
}

/* `import()` has checked its arguments, and a microtask later comes here. */
JSValue hook_js_dynamic_import_job(JSContext *ctx, int argc, JSValue *argv)
{
    return library_call(ctx, "loader/es-modules", "startImport", argc, argv);
}

/* A body that throws rejects a promise of the engine's, which nobody could handle. */
JSValue hook_js_async_function_call(JSContext *ctx, JSValue body, JSValue self, int argc, JSValue *argv, int flags)
{
    JSValue promise = real_js_async_function_call(ctx, body, self, argc, argv, flags);
    JSRuntime *rt = ctx->rt;
    if (JS_PromiseState(ctx, promise) == JS_PROMISE_REJECTED && rt->host_promise_rejection_tracker)
        rt->host_promise_rejection_tracker(ctx, promise, JS_UNDEFINED, true, rt->host_promise_rejection_tracker_opaque);
    return promise;
}

static JSValue parse(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return wrap(ctx, compile_text(ctx, argv[0], argv[1], true));
}

static void add_name(JSContext *ctx, JSValue *list, uint32_t *length, int request, JSAtom name)
{
    values_set_item(ctx, list, (*length)++, JS_NewInt32(ctx, request));
    values_set_item(ctx, list, (*length)++, JS_AtomToString(ctx, name));
}

static JSValue imports_of(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const JSModuleDef *module = module_of(argv[0]);
    JSValue list = JS_NewArray(ctx);
    uint32_t length = 0;
    for (int i = 0; i < module->import_entries_count; i++)
        add_name(ctx, &list, &length, module->import_entries[i].req_module_idx, module->import_entries[i].import_name);
    for (int i = 0; i < module->star_export_entries_count; i++)
        add_name(ctx, &list, &length, module->star_export_entries[i].req_module_idx, JS_ATOM__star_);
    for (int i = 0; i < module->export_entries_count; i++) {
        const JSExportEntry *entry = &module->export_entries[i];
        if (entry->export_type == JS_EXPORT_TYPE_INDIRECT)
            add_name(ctx, &list, &length, entry->u.req_module_idx, entry->local_name);
    }
    return list;
}

static JSValue requests_of(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const JSModuleDef *module = module_of(argv[0]);
    JSValue list = JS_NewArray(ctx);
    for (int i = 0; i < module->req_module_entries_count; i++) {
        JSValue request = JS_NewObject(ctx);
        values_set(ctx, &request, "specifier", JS_AtomToString(ctx, module->req_module_entries[i].module_name));
        values_set(ctx, &request, "attributes", JS_DupValue(ctx, module->req_module_entries[i].attributes));
        values_set_item(ctx, &list, (uint32_t)i, request);
    }
    return list;
}

static JSValue link_request(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    module_of(argv[0])->req_module_entries[JS_VALUE_GET_INT(argv[1])].module = module_of(argv[2]);
    return JS_UNDEFINED;
}

static JSValue evaluate(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    return compile_run(ctx, JS_DupValue(ctx, value_of(module_of(argv[0]))));
}

static int run_synthetic(JSContext *ctx, JSModuleDef *module)
{
    JSValue result = JS_Call(ctx, module->private_value, JS_UNDEFINED, 0, NULL);
    JS_FreeValue(ctx, result);
    return JS_IsException(result) ? -1 : 0;
}

static JSValue create(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const char *name = JS_ToCString(ctx, argv[0]);
    JSModuleDef *module = name ? JS_NewCModule(ctx, name, run_synthetic) : NULL;
    JS_FreeCString(ctx, name);
    if (!module)
        return JS_EXCEPTION;
    JS_SetModulePrivateValue(ctx, module, JS_DupValue(ctx, argv[1]));
    return wrap(ctx, JS_DupValue(ctx, value_of(module)));
}

static JSValue change_export(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int adds)
{
    JSModuleDef *module = module_of(argv[0]);
    const char *name = JS_ToCString(ctx, argv[1]);
    if (!name)
        return JS_EXCEPTION;
    int status =
        adds ? JS_AddModuleExport(ctx, module, name) : JS_SetModuleExport(ctx, module, name, JS_DupValue(ctx, argv[2]));
    JS_FreeCString(ctx, name);
    return status < 0 ? JS_EXCEPTION : JS_UNDEFINED;
}

enum { NAMESPACE, META, IS_RUNNING, HAS_TOP_LEVEL_AWAIT };

static JSValue get_fact(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int fact)
{
    JSModuleDef *module = module_of(argv[0]);
    if (fact == NAMESPACE || fact == META)
        return fact == META ? JS_GetImportMeta(ctx, module) : JS_GetModuleNamespace(ctx, module);
    return JS_NewBool(ctx, fact == IS_RUNNING ? module->status == JS_MODULE_STATUS_EVALUATING : module->has_tla);
}

JSValue modules_binding(JSContext *ctx)
{
    static const JSClassDef definition = {"Module", module_finalize, module_mark};
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_DEF("parse", 2, parse),
        JS_CFUNC_DEF("requestsOf", 1, requests_of),
        JS_CFUNC_DEF("importsOf", 1, imports_of),
        JS_CFUNC_DEF("link", 3, link_request),
        JS_CFUNC_DEF("evaluateModule", 1, evaluate),
        JS_CFUNC_DEF("create", 2, create),
        JS_CFUNC_MAGIC_DEF("addExport", 2, change_export, true),
        JS_CFUNC_MAGIC_DEF("setExport", 3, change_export, false),
        JS_CFUNC_MAGIC_DEF("namespaceOf", 1, get_fact, NAMESPACE),
        JS_CFUNC_MAGIC_DEF("metaOf", 1, get_fact, META),
        JS_CFUNC_MAGIC_DEF("isRunning", 1, get_fact, IS_RUNNING),
        JS_CFUNC_MAGIC_DEF("hasTopLevelAwait", 1, get_fact, HAS_TOP_LEVEL_AWAIT),
    };
    JSValue prototype = values_define_class(ctx, &module_class, &definition, NULL, 0);
    JS_FreeValue(ctx, prototype);
    return JS_IsException(prototype) ? prototype : values_new_object(ctx, functions, COUNT_OF(functions));
}

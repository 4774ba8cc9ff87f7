/* Lets the library ask which of its modules exist, and which are loaded. */
#include "engine/library.h"
#include "engine/realm.h"
#include "engine/values.h"

static JSValue has_module(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int must_be_loaded)
{
    const char *id = JS_ToCString(ctx, argv[0]);
    if (!id)
        return JS_EXCEPTION;
    Engine *engine = engine_of(ctx);
    int index = library_find(engine->setup.library, id);
    JS_FreeCString(ctx, id);
    return JS_NewBool(ctx, index >= 0 && (!must_be_loaded || JS_IsObject(engine->realm->modules[index])));
}

static JSValue list_ids(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const Library *library = engine_of(ctx)->setup.library;
    JSValue ids = JS_NewArray(ctx);
    for (uint32_t i = 0; i < library->module_count; i++)
        values_set_item(ctx, &ids, i, JS_NewString(ctx, library->names + library->modules[i].id));
    return ids;
}

JSValue library_index(JSContext *ctx)
{
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_MAGIC_DEF("has", 1, has_module, false),
        JS_CFUNC_MAGIC_DEF("isLoaded", 1, has_module, true),
        JS_CFUNC_DEF("ids", 0, list_ids),
    };
    return values_new_object(ctx, functions, COUNT_OF(functions));
}

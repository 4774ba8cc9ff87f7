/* The engine looks for a name behind `export *` by searching every module again, which makes a namespace cubic in their
 * number. This indexes them once. No fix is known upstream. */
#include "engine/insides.h"

/* A name that two modules export has `true` in place of the module. */
static bool add_exports(JSContext *ctx, JSValueConst index, JSModuleDef *module)
{
    for (int i = 0; i < module->export_entries_count; i++) {
        JSAtom name = module->export_entries[i].export_name;
        if (name == JS_ATOM_default)
            continue;
        bool is_shared = JS_GetOwnProperty(ctx, NULL, index, name) != 0;
        JSValue exporter = is_shared ? JS_TRUE : JS_DupValue(ctx, JS_MKPTR(JS_TAG_MODULE, module));
        if (JS_DefinePropertyValue(ctx, index, name, exporter, JS_PROP_C_W_E) < 0)
            return false;
    }
    return true;
}

/* Borrowed: for each name, the module that exports it among all that the root's stars lead to. The root keeps it. */
static JSValue index_of(JSContext *ctx, JSModuleDef *root)
{
    if (JS_IsObject(root->private_value))
        return root->private_value;
    JSValue index = JS_NewObjectProto(ctx, JS_NULL);
    Table seen = {0};
    Bytes open = {0};
    bool is_whole = !JS_IsException(index) && bytes_append(&open, (void *)&root, sizeof(JSModuleDef *));
    for (size_t at = 0; is_whole && at < BYTES_COUNT(&open, JSModuleDef *); at++) {
        JSModuleDef *module = BYTES_ITEMS(&open, JSModuleDef *)[at];
        if (table_find(&seen, (uintptr_t)module))
            continue;
        is_whole = table_put(&seen, (uintptr_t)module) && (module == root || add_exports(ctx, index, module));
        for (int i = 0; is_whole && i < module->star_export_entries_count; i++) {
            const JSReqModuleEntry *request =
                &module->req_module_entries[module->star_export_entries[i].req_module_idx];
            is_whole = bytes_append(&open, (const void *)&request->module, sizeof(JSModuleDef *));
        }
    }
    table_free(&seen);
    bytes_free(&open);
    if (is_whole)
        return root->private_value = index;
    JS_FreeValue(ctx, index);
    return JS_ThrowOutOfMemory(ctx);
}

static bool exports_itself(const JSModuleDef *module, JSAtom name)
{
    for (int i = 0; i < module->export_entries_count; i++) {
        if (module->export_entries[i].export_name == name)
            return true;
    }
    return false;
}

int hook_js_resolve_export(JSContext *ctx, JSModuleDef **holder, JSExportEntry **entry, JSModuleDef *module,
                           JSAtom name)
{
    if (module->star_export_entries_count && !exports_itself(module, name)) {
        JSValue index = index_of(ctx, module);
        if (JS_IsException(index))
            return JS_RESOLVE_RES_EXCEPTION;
        JSValue exporter = JS_GetProperty(ctx, index, name);
        if (JS_VALUE_GET_TAG(exporter) == JS_TAG_MODULE)
            module = JS_VALUE_GET_PTR(exporter);
        JS_FreeValue(ctx, exporter);
    }
    return real_js_resolve_export(ctx, holder, entry, module, name);
}

int hook_get_exported_names(JSContext *ctx, GetExportNamesState *names, JSModuleDef *module, int is_behind_star)
{
    if (!module->star_export_entries_count)
        return real_get_exported_names(ctx, names, module, is_behind_star);
    JSValue index = index_of(ctx, module);
    JSPropertyEnum *keys;
    uint32_t count;
    if (JS_IsException(index) || JS_GetOwnPropertyNames(ctx, &keys, &count, index, JS_GPN_STRING_MASK) < 0)
        return -1;
    size_t most = (size_t)module->export_entries_count + count + 1;
    ExportedNameEntry *list = names->exported_names = js_mallocz(ctx, most * sizeof *list);
    /* The engine resolves each name that comes without its entry. */
    for (int i = 0; list && i < module->export_entries_count; i++) {
        JSExportEntry *own = &module->export_entries[i];
        list[names->exported_names_count++] =
            (ExportedNameEntry){own->export_name, .u.me = own->export_type == JS_EXPORT_TYPE_LOCAL ? own : NULL};
    }
    for (uint32_t i = 0; list && i < count; i++) {
        if (!exports_itself(module, keys[i].atom))
            list[names->exported_names_count++].export_name = keys[i].atom;
    }
    JS_FreePropertyEnum(ctx, keys, count);
    return list ? 0 : -1;
}

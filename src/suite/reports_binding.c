/* See lib/bindings/suite/reports.d.ts. */
#include <errno.h>

#include "base/escape.h"
#include "base/save.h"
#include "explore/reports/report.h"

static JSValue escape(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int is_for_shell)
{
    size_t length;
    const char *text = JS_ToCStringLen(ctx, &length, argv[0]);
    if (!text)
        return JS_EXCEPTION;
    Bytes escaped = {0};
    if (is_for_shell)
        escape_shell(&escaped, text);
    else
        escape_xml(&escaped, text, length);
    JSValue value = JS_NewStringLen(ctx, bytes_text(&escaped), escaped.length);
    bytes_free(&escaped);
    JS_FreeCString(ctx, text);
    return value;
}

static JSValue save(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    size_t length;
    const char *path = JS_ToCString(ctx, argv[0]), *text = JS_ToCStringLen(ctx, &length, argv[1]);
    int status = path && text ? save_file(path, text, length) : -ENOMEM;
    JS_FreeCString(ctx, path);
    JS_FreeCString(ctx, text);
    return status < 0 ? JS_NewString(ctx, strerror(-status)) : JS_UNDEFINED;
}

JSValue reports_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_MAGIC_DEF("escapeXml", 1, escape, false),
        JS_CFUNC_MAGIC_DEF("escapeShell", 1, escape, true),
        JS_CFUNC_DEF("save", 2, save),
    };
    JSValue binding = values_new_object(ctx, functions, COUNT_OF(functions));
    JSValue chances = JS_NewObject(ctx), kinds = JS_NewObject(ctx);
    for (const ChanceName *chance = CHANCE_NAMES; chance->name; chance++)
        values_set(ctx, &chances, chance->name, JS_NewString(ctx, chance->words));
    for (size_t kind = 0; KIND_NAMES[kind]; kind++)
        values_set(ctx, &kinds, KIND_NAMES[kind], JS_NewString(ctx, KIND_WORDS[kind]));
    values_set(ctx, &binding, "chances", chances);
    values_set(ctx, &binding, "kinds", kinds);
    return binding;
}

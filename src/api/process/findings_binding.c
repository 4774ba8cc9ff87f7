/* What the library tells a simulation for its verdict. lib/bindings/process/findings.d.ts describes each. */
#include "loop/door.h"

static Findings *findings_of(JSContext *ctx)
{
    return loop_of(ctx)->stopped || loop_of(ctx)->setup->is_child ? NULL : loop_findings(loop_of(ctx));
}

/* False with an exception. */
static bool set_text(JSContext *ctx, Bytes *text, JSValueConst value)
{
    const char *given = JS_IsString(value) ? JS_ToCString(ctx, value) : NULL;
    text->length = 0;
    if (given)
        bytes_append_text(text, given);
    JS_FreeCString(ctx, given);
    return given || !JS_IsString(value);
}

static JSValue note_unfinished(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Findings *findings = loop_of(ctx)->is_worker ? NULL : findings_of(ctx);
    if (!findings)
        return JS_UNDEFINED;
    findings->facts.has_tests = true;
    return set_text(ctx, &findings->unfinished, argv[0]) ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue count_test(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Findings *findings = findings_of(ctx);
    if (findings) {
        findings->facts.tests_run++;
        findings->facts.tests_passed += JS_ToBool(ctx, argv[0]) > 0;
    }
    return JS_UNDEFINED;
}

static JSValue note_lack(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Findings *findings = loop_of(ctx)->stopped ? NULL : loop_findings(loop_of(ctx));
    return !findings || findings->lack.length || set_text(ctx, &findings->lack, argv[0]) ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue note_never_fired(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Findings *findings = findings_of(ctx);
    return !findings || set_text(ctx, &findings->never_fired, argv[0]) ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue note_bundles(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Findings *findings = findings_of(ctx);
    return !findings || set_text(ctx, &findings->bundles, argv[0]) ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue note_arguments(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Findings *findings = findings_of(ctx);
    if (findings)
        findings->reads_arguments = true;
    return JS_UNDEFINED;
}

static JSValue begin_motion(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Findings *findings = findings_of(ctx);
    if (findings)
        findings->facts.has_motion = true;
    return JS_NewBool(ctx, !loop_of(ctx)->setup->is_still);
}

JSValue findings_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_DEF("noteUnfinished", 1, note_unfinished),
        JS_CFUNC_DEF("countTest", 1, count_test),
        JS_CFUNC_DEF("noteLack", 1, note_lack),
        JS_CFUNC_DEF("noteNeverFired", 1, note_never_fired),
        JS_CFUNC_DEF("noteBundles", 1, note_bundles),
        JS_CFUNC_DEF("beginMotion", 0, begin_motion),
        JS_CFUNC_DEF("noteArguments", 0, note_arguments),
    };
    return values_new_object(ctx, functions, COUNT_OF(functions));
}

/* `RegExp.$1` and its kin, which QuickJS lacks. https://github.com/tc39/proposal-regexp-legacy-features */
#include "engine/insides.h"
#include "engine/realm.h"

int lre_exec(uint8_t **captures, const uint8_t *pattern, const uint8_t *text, int start, int length, int shift,
             void *ctx);
int lre_get_capture_count(const uint8_t *pattern);

enum { WHOLE, LAST_GROUP = 10, INPUT, LEFT, RIGHT };

/* The library's own matches do not count. */
static bool is_for_program(JSContext *ctx)
{
    const JSStackFrame *frame = ctx->rt->current_stack_frame;
    while (frame && !code_of(frame->cur_func))
        frame = frame->prev_frame;
    return frame && !code_is_library(ctx->rt, code_of(frame->cur_func));
}

int hook_lre_exec(uint8_t **captures, const uint8_t *pattern, const uint8_t *text, int start, int length, int shift,
                  void *opaque)
{
    JSContext *ctx = opaque;
    int result = lre_exec(captures, pattern, text, start, length, shift, ctx);
    if (result != 1 || !is_for_program(ctx))
        return result;
    LastMatch *last = &((Engine *)ctx->rt->user_opaque)->last_match;
    values_replace(ctx, &last->input, JS_MKPTR(JS_TAG_STRING, CONTAINER_OF(text, JSString, u)));
    int count = lre_get_capture_count(pattern);
    last->count = count < LAST_GROUP ? count : LAST_GROUP;
    for (int i = 0; i <= last->count; i++) {
        bool is_last = i == last->count;
        uint8_t **ends = captures + 2 * (is_last ? count - 1 : i);
        bool has_text = ends[0] && ends[1] && !(is_last && count == 1);
        for (int end = 0; end < 2; end++)
            last->groups[is_last ? LAST_GROUP : i][end] = has_text ? (int)(ends[end] - text) >> shift : 0;
    }
    return result;
}

static JSValue get_part(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int part)
{
    LastMatch *last = &engine_of(ctx)->last_match;
    if (!last->count || (part < LAST_GROUP && part >= last->count))
        return JS_AtomToString(ctx, JS_ATOM_empty_string);
    JSString *input = JS_VALUE_GET_PTR(last->input);
    int start = part <= LAST_GROUP ? last->groups[part][0] : part == RIGHT ? last->groups[WHOLE][1] : 0;
    int end = part <= LAST_GROUP ? last->groups[part][1] : part == LEFT ? last->groups[WHOLE][0] : (int)input->len;
    return real_js_sub_string(ctx, input, start, end);
}

bool last_match_install(JSContext *ctx)
{
    static const struct {
        char name[13];
        uint8_t part;
    } PARTS[] = {{"input", INPUT},
                 {"$_", INPUT},
                 {"lastMatch", WHOLE},
                 {"$&", WHOLE},
                 {"lastParen", LAST_GROUP},
                 {"$+", LAST_GROUP},
                 {"leftContext", LEFT},
                 {"$`", LEFT},
                 {"rightContext", RIGHT},
                 {"$'", RIGHT},
                 {"$1", 1},
                 {"$2", 2},
                 {"$3", 3},
                 {"$4", 4},
                 {"$5", 5},
                 {"$6", 6},
                 {"$7", 7},
                 {"$8", 8},
                 {"$9", 9}};
    bool installed = true;
    for (size_t i = 0; installed && i < COUNT_OF(PARTS); i++) {
        /* As a setter it does nothing. */
        JSValue access = JS_NewCFunctionMagic(ctx, get_part, "", 0, JS_CFUNC_generic_magic, PARTS[i].part);
        JSAtom name = JS_NewAtom(ctx, PARTS[i].name);
        installed =
            !JS_IsException(access) && JS_DefinePropertyGetSet(ctx, ctx->regexp_ctor, name, access,
                                                               JS_DupValue(ctx, access), JS_PROP_CONFIGURABLE) > 0;
        JS_FreeAtom(ctx, name);
    }
    return installed;
}

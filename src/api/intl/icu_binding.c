/* Converts the arguments and the results of the functions that call ICU. ECMA-402 itself is in lib/base/intl. */
#include "api/intl/icu.h"
#include "api/text/text.h"

/* ICU's headers add its version to each name, which this lets happen before the name is quoted. */
#define VERSIONED_NAME(name) DYNAMIC_NAME(name)

static const LateLibrary ICU = {
    {sizeof(Icu)}, "libicui18n.so." U_ICU_VERSION_SHORT, ICU_FUNCTIONS(VERSIONED_NAME), "Support for locales"};

static const IcuFunction *const GROUPS[] = {icu_locale_functions, icu_number_functions, icu_date_functions,
                                            icu_text_functions};

enum { GROUP_SIZE = 64, FIRST_ROOM = 256, MOST_ROOM = 1 << 29, USUAL_OBJECT_SIZE = 4096 };

typedef struct Owned {
    void *object;
    void (*close)(void *);
    Claim claim;
} Owned;

static JSClassID owned_class;

static void finalize(JSRuntime *rt, JSValue value)
{
    Owned *owned = JS_GetOpaque(value, owned_class);
    if (owned) {
        owned->close(owned->object);
        claim_release(&owned->claim);
    }
    js_free_rt(rt, owned);
}

JSValue icu_wrap(IcuCall *call, void *object, void (*close)(void *))
{
    JSContext *ctx = call->ctx;
    JSValue wrapper = U_FAILURE(call->status) ? JS_UNDEFINED : JS_NewObjectClass(ctx, (int)owned_class);
    Owned *owned = JS_IsObject(wrapper) ? js_malloc(ctx, sizeof *owned) : NULL;
    if (owned) {
        *owned = (Owned){object, close};
        JS_SetOpaque(wrapper, owned);
        if (claim_grow(ctx, &owned->claim, USUAL_OBJECT_SIZE))
            return wrapper;
    } else if (object) {
        close(object);
    }
    JS_FreeValue(ctx, wrapper);
    return U_FAILURE(call->status) ? JS_UNDEFINED : JS_EXCEPTION;
}

JSValue icu_text(IcuCall *call, const UChar *text, int32_t length)
{
    if (U_FAILURE(call->status))
        return JS_UNDEFINED;
    return text_from_bytes(call->ctx, (const uint8_t *)(text ? text : u""), length * sizeof *text, ENCODING_UTF16LE);
}

void icu_add_field(IcuCall *call, JSValue *array, uint32_t *count, const int32_t field[4])
{
    for (int at = 0; at < 4; at++)
        values_set_item(call->ctx, array, (*count)++, JS_NewInt32(call->ctx, field[at]));
}

JSValue icu_formatted(IcuCall *call, const UFormattedValue *formatted, bool lists_fields)
{
    const Icu *icu = call->icu;
    UErrorCode *status = &call->status;
    int32_t length = 0;
    const UChar *text = icu->ufmtval_getString(formatted, &length, status);
    JSValue array = JS_NewArray(call->ctx);
    uint32_t count = 0;
    values_set_item(call->ctx, &array, count++, icu_text(call, text, length));
    UConstrainedFieldPosition *position = lists_fields ? icu->ucfpos_open(status) : NULL;
    while (position && icu->ufmtval_nextPosition(formatted, position, status)) {
        int32_t field[4] = {icu->ucfpos_getCategory(position, status), icu->ucfpos_getField(position, status)};
        icu->ucfpos_getIndexes(position, &field[2], &field[3], status);
        icu_add_field(call, &array, &count, field);
    }
    if (position)
        icu->ucfpos_close(position);
    return array;
}

static bool read_argument(JSContext *ctx, char letter, IcuArgument *argument, TextBytes *text)
{
    switch (letter) {
    case 'n':
        return (argument->name = JS_ToCString(ctx, argument->value));
    case 'd':
        return JS_ToFloat64(ctx, &argument->number, argument->value) == 0;
    case 'i':
        return JS_ToInt32(ctx, &argument->integer, argument->value) == 0;
    case 'o': {
        const Owned *owned = JS_GetOpaque2(ctx, argument->value, owned_class);
        return owned && (argument->object = owned->object);
    }
    case 't':
        if (!text_to_bytes(ctx, argument->value, ENCODING_UTF16LE, text))
            return false;
        argument->text = text->length ? (const UChar *)(const void *)text->data : u"";
        argument->length = (int32_t)(text->length / sizeof(UChar));
        return true;
    default:
        return true;
    }
}

static JSValue run_with_room(IcuCall *call, const IcuFunction *function)
{
    UChar first[FIRST_ROOM];
    for (call->room = FIRST_ROOM;; call->room *= 8) {
        UChar *more = call->room > FIRST_ROOM ? js_malloc(call->ctx, call->room * sizeof(UChar)) : NULL;
        if (call->room > FIRST_ROOM && !more)
            return JS_EXCEPTION;
        call->out = more ? more : first;
        call->status = U_ZERO_ERROR;
        JSValue result = function->run(call);
        call->out = NULL;
        js_free(call->ctx, more);
        if (U_SUCCESS(call->status) || JS_IsException(result))
            return result;
        JS_FreeValue(call->ctx, result);
        if (call->status != U_BUFFER_OVERFLOW_ERROR || call->room >= MOST_ROOM)
            return JS_ThrowRangeError(call->ctx, "ICU's %s has failed with status %d", function->name, call->status);
    }
}

static JSValue dispatch(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int number)
{
    const IcuFunction *function = &GROUPS[number / GROUP_SIZE][number % GROUP_SIZE];
    IcuCall call = {ctx, late_library_load(ctx, &ICU)};
    TextBytes texts[ICU_MOST_ARGUMENTS] = {0};
    bool is_ready = call.icu;
    for (int at = 0; is_ready && function->signature[at]; at++) {
        call.at[at].value = argv[at];
        is_ready = read_argument(ctx, function->signature[at], &call.at[at], &texts[at]);
    }
    JSValue result = is_ready ? run_with_room(&call, function) : JS_EXCEPTION;
    for (int at = 0; function->signature[at]; at++) {
        JS_FreeCString(ctx, call.at[at].name);
        text_bytes_free(ctx, &texts[at]);
    }
    return result;
}

JSValue icu_binding(JSContext *ctx)
{
    JSValue prototype = values_define_class(ctx, &owned_class, &(JSClassDef){"Icu", finalize}, NULL, 0);
    JS_FreeValue(ctx, prototype);
    JSValue binding = JS_IsException(prototype) ? JS_EXCEPTION : JS_NewObject(ctx);
    for (int group = 0; group < (int)COUNT_OF(GROUPS); group++) {
        for (int at = 0; GROUPS[group][at].name; at++) {
            const char *name = GROUPS[group][at].name;
            values_set(ctx, &binding, name,
                       JS_NewCFunctionMagic(ctx, dispatch, name, ICU_MOST_ARGUMENTS, JS_CFUNC_generic_magic,
                                            group * GROUP_SIZE + at));
        }
    }
    return binding;
}

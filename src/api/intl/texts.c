/* Collation, case, lists, segments, and the decoders of legacy encodings. */
#include "api/intl/icu.h"

static JSValue open_collator(IcuCall *call)
{
    return ICU_WRAP(call, call->icu->ucol_open(call->at[0].name, &call->status), ucol_close);
}

static JSValue collator_attribute(IcuCall *call)
{
    return JS_NewInt32(call->ctx, call->icu->ucol_getAttribute(call->at[0].object, call->at[1].integer, &call->status));
}

static JSValue compare(IcuCall *call)
{
    const IcuArgument *left = &call->at[1], *right = &call->at[2];
    return JS_NewInt32(
        call->ctx, call->icu->ucol_strcoll(call->at[0].object, left->text, left->length, right->text, right->length));
}

static JSValue change_case(IcuCall *call)
{
    int32_t length = (call->at[2].integer ? call->icu->u_strToUpper : call->icu->u_strToLower)(
        call->out, call->room, call->at[1].text, call->at[1].length, call->at[0].name, &call->status);
    return icu_text(call, call->out, length);
}

static JSValue open_list(IcuCall *call)
{
    return ICU_WRAP(
        call,
        call->icu->ulistfmt_openForType(call->at[0].name, call->at[1].integer, call->at[2].integer, &call->status),
        ulistfmt_close);
}

/* The items come as one text, and an Int32Array of their lengths. */
static JSValue format_list(IcuCall *call)
{
    const Icu *icu = call->icu;
    size_t size;
    const int32_t *lengths = (const void *)values_bytes(call->ctx, call->at[2].value, &size);
    int32_t count = lengths ? (int32_t)(size / sizeof *lengths) : 0;
    const UChar **items = lengths ? (const UChar **)js_malloc(call->ctx, (count + 1) * sizeof *items) : NULL;
    if (!items)
        return JS_EXCEPTION;
    items[0] = call->at[1].text;
    for (int32_t at = 0; at < count; at++)
        items[at + 1] = items[at] + lengths[at];
    UFormattedList *result = icu->ulistfmt_openResult(&call->status);
    icu->ulistfmt_formatStringsToResult(call->at[0].object, items, lengths, count, result, &call->status);
    JSValue value = icu_formatted(call, icu->ulistfmt_resultAsValue(result, &call->status), true);
    icu->ulistfmt_closeResult(result);
    js_free(call->ctx, (void *)items);
    return value;
}

static JSValue open_segmenter(IcuCall *call)
{
    return ICU_WRAP(call, call->icu->ubrk_open(call->at[1].integer, call->at[0].name, NULL, 0, &call->status),
                    ubrk_close);
}

static JSValue segment(IcuCall *call)
{
    const Icu *icu = call->icu;
    UBreakIterator *breaks = call->at[0].object;
    icu->ubrk_setText(breaks, call->at[1].text, call->at[1].length, &call->status);
    JSValue array = JS_NewArray(call->ctx);
    uint32_t count = 0;
    for (int32_t end; U_SUCCESS(call->status) && (end = icu->ubrk_next(breaks)) != UBRK_DONE;) {
        bool is_word = icu->ubrk_getRuleStatus(breaks) >= UBRK_WORD_NONE_LIMIT;
        values_set_item(call->ctx, &array, count++, JS_NewInt32(call->ctx, is_word ? -end : end));
    }
    return array;
}

/* ICU's own substitute is sometimes U+001A. */
static void replace_bad_bytes(const void *is_fatal, UConverterToUnicodeArgs *state, const char *bytes, int32_t length,
                              UConverterCallbackReason reason, UErrorCode *status)
{
    if (reason > UCNV_IRREGULAR || is_fatal || state->target == state->targetLimit)
        return;
    *state->target++ = 0xFFFD;
    *status = U_ZERO_ERROR;
}

static JSValue open_decoder(IcuCall *call)
{
    UConverter *converter = call->icu->ucnv_open(call->at[0].name, &call->status);
    call->icu->ucnv_setToUCallBack(converter, replace_bad_bytes, call->at[1].integer ? converter : NULL, NULL, NULL,
                                   &call->status);
    return ICU_WRAP(call, converter, ucnv_close);
}

/* It has state, and so cannot be run again: it makes its own room, for two units from each byte and from those held. */
static JSValue decode(IcuCall *call)
{
    enum { MOST_HELD = 32 };
    size_t length;
    const char *input = (const char *)values_bytes(call->ctx, call->at[1].value, &length);
    size_t room = input ? 2 * (length + MOST_HELD) : 0;
    UChar *text = input ? js_malloc(call->ctx, room * sizeof *text) : NULL, *end = text;
    if (!text)
        return JS_EXCEPTION;
    UErrorCode status = U_ZERO_ERROR;
    bool is_last = call->at[2].integer;
    call->icu->ucnv_toUnicode(call->at[0].object, &end, text + room, &input, input + length, NULL, is_last, &status);
    if (is_last)
        call->icu->ucnv_reset(call->at[0].object);
    JSValue result = U_SUCCESS(status) ? icu_text(call, text, (int32_t)(end - text)) : JS_UNDEFINED;
    js_free(call->ctx, text);
    return result;
}

const IcuFunction icu_text_functions[] = {
    {"openCollator", "n", open_collator},
    {"collatorAttribute", "oi", collator_attribute},
    {"compare", "ott", compare},
    {"changeCase", "nti", change_case},
    {"openList", "nii", open_list},
    {"formatList", "otv", format_list},
    {"openSegmenter", "ni", open_segmenter},
    {"segment", "ot", segment},
    {"openDecoder", "ni", open_decoder},
    {"decode", "ovi", decode},
    {NULL},
};

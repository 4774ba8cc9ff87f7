/* Numbers, currencies, plurals and relative times. A number is a double, or a string of exact digits. */
#include <string.h>

#include "api/intl/icu.h"

static JSValue numbering_system(IcuCall *call)
{
    UNumberingSystem *system = call->icu->unumsys_open(call->at[0].name, &call->status);
    bool has_digits = system && !call->icu->unumsys_isAlgorithmic(system);
    JSValue name = JS_NewString(call->ctx, has_digits ? call->icu->unumsys_getName(system) : "latn");
    call->icu->unumsys_close(system);
    return name;
}

static JSValue currency_digits(IcuCall *call)
{
    UChar code[4] = {0};
    memcpy(code, call->at[0].text, (call->at[0].length == 3 ? 3 : 0) * sizeof(UChar));
    return JS_NewInt32(call->ctx, call->icu->ucurr_getDefaultFractionDigits(code, &call->status));
}

static JSValue open_number(IcuCall *call)
{
    const IcuArgument *skeleton = &call->at[1];
    return ICU_WRAP(
        call,
        call->icu->unumf_openForSkeletonAndLocale(skeleton->text, skeleton->length, call->at[0].name, &call->status),
        unumf_close);
}

static JSValue open_number_range(IcuCall *call)
{
    const IcuArgument *skeleton = &call->at[1];
    return ICU_WRAP(call,
                    call->icu->unumrf_openForSkeletonWithCollapseAndIdentityFallback(
                        skeleton->text, skeleton->length, UNUM_RANGE_COLLAPSE_AUTO,
                        UNUM_IDENTITY_FALLBACK_APPROXIMATELY, call->at[0].name, NULL, &call->status),
                    unumrf_close);
}

static double double_of(IcuCall *call, int at)
{
    double number = 0;
    JS_ToFloat64(call->ctx, &number, call->at[at].value);
    return number;
}

/* The first argument is the formatter, and the number follows. */
static UFormattedNumber *format_one(IcuCall *call)
{
    const Icu *icu = call->icu;
    UFormattedNumber *result = icu->unumf_openResult(&call->status);
    if (JS_IsString(call->at[1].value))
        icu->unumf_formatDecimal(call->at[0].object, call->at[1].name, -1, result, &call->status);
    else
        icu->unumf_formatDouble(call->at[0].object, double_of(call, 1), result, &call->status);
    return result;
}

static UFormattedNumberRange *format_two(IcuCall *call)
{
    const Icu *icu = call->icu;
    UFormattedNumberRange *result = icu->unumrf_openResult(&call->status);
    if (JS_IsString(call->at[1].value))
        icu->unumrf_formatDecimalRange(call->at[0].object, call->at[1].name, -1, call->at[2].name, -1, result,
                                       &call->status);
    else
        icu->unumrf_formatDoubleRange(call->at[0].object, double_of(call, 1), double_of(call, 2), result,
                                      &call->status);
    return result;
}

static JSValue format_number(IcuCall *call)
{
    UFormattedNumber *result = format_one(call);
    JSValue value = icu_formatted(call, call->icu->unumf_resultAsValue(result, &call->status), call->at[2].integer);
    call->icu->unumf_closeResult(result);
    return value;
}

static JSValue format_number_range(IcuCall *call)
{
    UFormattedNumberRange *result = format_two(call);
    JSValue value = icu_formatted(call, call->icu->unumrf_resultAsValue(result, &call->status), true);
    call->icu->unumrf_closeResult(result);
    return value;
}

static JSValue open_plurals(IcuCall *call)
{
    return ICU_WRAP(call, call->icu->uplrules_openForType(call->at[0].name, call->at[1].integer, &call->status),
                    uplrules_close);
}

static JSValue list_plurals(IcuCall *call)
{
    return icu_names(call, call->icu->uplrules_getKeywords(call->at[0].object, &call->status));
}

static JSValue select_plural(IcuCall *call)
{
    UFormattedNumber *result = format_one(call);
    int32_t length =
        call->icu->uplrules_selectFormatted(call->at[2].object, result, call->out, call->room, &call->status);
    call->icu->unumf_closeResult(result);
    return icu_text(call, call->out, length);
}

static JSValue select_range_plural(IcuCall *call)
{
    UFormattedNumberRange *result = format_two(call);
    int32_t length =
        call->icu->uplrules_selectForRange(call->at[3].object, result, call->out, call->room, &call->status);
    call->icu->unumrf_closeResult(result);
    return icu_text(call, call->out, length);
}

static JSValue open_relative_time(IcuCall *call)
{
    const Icu *icu = call->icu;
    const char *locale = call->at[0].name;
    UNumberFormat *numbers = icu->unum_open(UNUM_DECIMAL, NULL, 0, locale, NULL, &call->status);
    if (numbers)
        icu->unum_setAttribute(numbers, UNUM_MINIMUM_GROUPING_DIGITS, UNUM_MINIMUM_GROUPING_DIGITS_AUTO);
    return ICU_WRAP(
        call, icu->ureldatefmt_open(locale, numbers, call->at[1].integer, UDISPCTX_CAPITALIZATION_NONE, &call->status),
        ureldatefmt_close);
}

static JSValue format_relative_time(IcuCall *call)
{
    const Icu *icu = call->icu;
    UFormattedRelativeDateTime *result = icu->ureldatefmt_openResult(&call->status);
    (call->at[3].integer ? icu->ureldatefmt_formatNumericToResult : icu->ureldatefmt_formatToResult)(
        call->at[0].object, call->at[1].number, call->at[2].integer, result, &call->status);
    JSValue value = icu_formatted(call, icu->ureldatefmt_resultAsValue(result, &call->status), true);
    icu->ureldatefmt_closeResult(result);
    return value;
}

const IcuFunction icu_number_functions[] = {
    {"numberingSystem", "n", numbering_system},
    {"currencyDigits", "t", currency_digits},
    {"openNumber", "nt", open_number},
    {"openNumberRange", "nt", open_number_range},
    {"formatNumber", "oni", format_number},
    {"formatNumberRange", "onn", format_number_range},
    {"openPlurals", "ni", open_plurals},
    {"listPlurals", "o", list_plurals},
    {"selectPlural", "ono", select_plural},
    {"selectRangePlural", "onno", select_range_plural},
    {"openRelativeTime", "ni", open_relative_time},
    {"formatRelativeTime", "odii", format_relative_time},
    {NULL},
};

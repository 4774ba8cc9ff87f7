/* ICU's C API, loaded on first use, and what the functions of its binding share. */
#pragma once

#include <unicode/ubrk.h>
#include <unicode/ucal.h>
#include <unicode/ucnv.h>
#include <unicode/ucol.h>
#include <unicode/ucurr.h>
#include <unicode/udat.h>
#include <unicode/udateintervalformat.h>
#include <unicode/udatpg.h>
#include <unicode/uldnames.h>
#include <unicode/ulistformatter.h>
#include <unicode/uloc.h>
#include <unicode/unumberformatter.h>
#include <unicode/unumberrangeformatter.h>
#include <unicode/unumsys.h>
#include <unicode/upluralrules.h>
#include <unicode/ureldatefmt.h>
#include <unicode/ures.h>
#include <unicode/ustring.h>

#include "api/late_library.h"

/* clang-format off */
#define ICU_FUNCTIONS(X) \
    X(uloc_getDefault) X(uloc_forLanguageTag) X(uloc_toLanguageTag) X(uloc_addLikelySubtags) X(uloc_minimizeSubtags) \
    X(uloc_isRightToLeft) X(uloc_openAvailableByType) X(uenum_next) X(uenum_close) X(ures_openDirect) \
    X(ures_getByKey) X(ures_getByIndex) X(ures_getType) X(ures_getSize) X(ures_getKey) X(ures_getString) \
    X(ures_getIntVector) X(ures_close) X(uldn_openForContext) X(uldn_localeDisplayName) X(uldn_regionDisplayName) \
    X(uldn_scriptDisplayName) X(uldn_keyValueDisplayName) X(uldn_close) \
    X(ucurr_getDefaultFractionDigits) X(unumsys_open) X(unumsys_getName) \
    X(unumsys_isAlgorithmic) X(unumsys_close) X(unumsys_openAvailableNames) \
    X(ufmtval_getString) X(ufmtval_nextPosition) X(ucfpos_open) X(ucfpos_getCategory) X(ucfpos_getField) \
    X(ucfpos_getIndexes) X(ucfpos_close) X(ufieldpositer_open) X(ufieldpositer_next) X(ufieldpositer_close) \
    X(unumf_openForSkeletonAndLocale) X(unumf_openResult) X(unumf_formatDouble) X(unumf_formatDecimal) \
    X(unumf_resultAsValue) X(unumf_closeResult) X(unumf_close) \
    X(unumrf_openForSkeletonWithCollapseAndIdentityFallback) X(unumrf_openResult) X(unumrf_formatDoubleRange) \
    X(unumrf_formatDecimalRange) X(unumrf_resultAsValue) X(unumrf_closeResult) X(unumrf_close) \
    X(uplrules_openForType) X(uplrules_selectFormatted) X(uplrules_selectForRange) X(uplrules_getKeywords) \
    X(uplrules_close) X(unum_open) X(unum_setAttribute) X(ureldatefmt_open) X(ureldatefmt_openResult) \
    X(ureldatefmt_formatToResult) X(ureldatefmt_formatNumericToResult) X(ureldatefmt_resultAsValue) \
    X(ureldatefmt_closeResult) X(ureldatefmt_close) \
    X(udatpg_open) X(udatpg_getBestPatternWithOptions) X(udatpg_getSkeleton) X(udatpg_getDefaultHourCycle) \
    X(udatpg_getFieldDisplayName) X(udatpg_close) X(udat_open) X(udat_toPattern) X(udat_formatForFields) \
    X(udat_getCalendar) X(udat_close) X(ucal_clone) X(ucal_setMillis) X(ucal_setGregorianChange) X(ucal_close) \
    X(ucal_getHostTimeZone) X(ucal_getCanonicalTimeZoneID) X(ucal_openTimeZoneIDEnumeration) \
    X(ucal_getKeywordValuesForLocale) X(udtitvfmt_open) X(udtitvfmt_openResult) X(udtitvfmt_formatCalendarToResult) \
    X(udtitvfmt_resultAsValue) X(udtitvfmt_closeResult) X(udtitvfmt_close) \
    X(ucol_open) X(ucol_getAttribute) X(ucol_strcoll) X(ucol_close) X(ucol_openAvailableLocales) \
    X(ucol_getKeywordValues) X(ucol_getKeywordValuesForLocale) X(ulistfmt_openForType) X(ulistfmt_openResult) \
    X(ulistfmt_formatStringsToResult) X(ulistfmt_resultAsValue) X(ulistfmt_closeResult) X(ulistfmt_close) \
    X(ubrk_open) X(ubrk_setText) X(ubrk_next) X(ubrk_getRuleStatus) X(ubrk_close) X(u_strToUpper) X(u_strToLower) \
    X(ucnv_open) X(ucnv_setToUCallBack) X(ucnv_toUnicode) X(ucnv_reset) X(ucnv_close)
/* clang-format on */

typedef struct Icu {
    ICU_FUNCTIONS(DYNAMIC_FIELD)
} Icu;

enum { ICU_MOST_ARGUMENTS = 5 };

/* The member that is set depends on the argument's letter in the signature. */
typedef struct IcuArgument {
    const char *name;  /* n: a locale, a key or digits, in ASCII. */
    const UChar *text; /* t, with `length`. */
    int32_t length;
    double number;      /* d */
    int integer;        /* i */
    void *object;       /* o: what an earlier call has opened. */
    JSValueConst value; /* Any letter, and v. */
} IcuArgument;

typedef struct IcuCall {
    JSContext *ctx;
    const Icu *icu;
    IcuArgument at[ICU_MOST_ARGUMENTS];
    UErrorCode status; /* A failure becomes the call's exception. */
    UChar *out;        /* For a result. If it overflows, the function is run again with more room. */
    int32_t room;
} IcuCall;

typedef struct IcuFunction {
    const char *name, *signature;
    JSValue (*run)(IcuCall *call);
} IcuFunction;

/* Each ends with an entry that has no name. */
extern const IcuFunction icu_locale_functions[], icu_number_functions[], icu_date_functions[], icu_text_functions[];

/* Each of these gives undefined if the call has failed. */

JSValue icu_text(IcuCall *call, const UChar *text, int32_t length);

/* An object that owns `object`, which is closed at once if the call has failed. */
JSValue icu_wrap(IcuCall *call, void *object, void (*close)(void *));
#define ICU_WRAP(call, object, close) icu_wrap(call, object, (void (*)(void *))(call)->icu->close)

/* An array of the names, which it closes. */
JSValue icu_names(IcuCall *call, UEnumeration *names);

/* An array that starts with the text. If asked, the fields follow: a category, a field, a start and an end for each. */
JSValue icu_formatted(IcuCall *call, const UFormattedValue *formatted, bool lists_fields);

/* Appends a field to such an array, which has `*count` items. */
void icu_add_field(IcuCall *call, JSValue *array, uint32_t *count, const int32_t field[4]);

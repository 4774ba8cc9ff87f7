/* Locales, the lists and tables of ICU's data, and the names of things. */
#include <string.h>

#include "api/intl/icu.h"

typedef int32_t LocaleChange(const char *locale, char *out, int32_t room, UErrorCode *status);

static JSValue ascii_result(IcuCall *call, int32_t length)
{
    return U_FAILURE(call->status) ? JS_UNDEFINED : JS_NewStringLen(call->ctx, (const char *)call->out, length);
}

static JSValue change(IcuCall *call, LocaleChange *function)
{
    return ascii_result(call, function(call->at[0].name, (char *)call->out, call->room, &call->status));
}

static JSValue maximize(IcuCall *call)
{
    return change(call, call->icu->uloc_addLikelySubtags);
}

static JSValue minimize(IcuCall *call)
{
    return change(call, call->icu->uloc_minimizeSubtags);
}

static JSValue id_of_tag(IcuCall *call)
{
    return ascii_result(
        call, call->icu->uloc_forLanguageTag(call->at[0].name, (char *)call->out, call->room, NULL, &call->status));
}

static JSValue tag_of_id(IcuCall *call)
{
    return ascii_result(
        call, call->icu->uloc_toLanguageTag(call->at[0].name, (char *)call->out, call->room, false, &call->status));
}

static JSValue default_locale(IcuCall *call)
{
    return JS_NewString(call->ctx, call->icu->uloc_getDefault());
}

static JSValue is_right_to_left(IcuCall *call)
{
    return JS_NewBool(call->ctx, call->icu->uloc_isRightToLeft(call->at[0].name));
}

static UEnumeration *open_list(IcuCall *call, const char *list, const char *subject)
{
    const Icu *icu = call->icu;
    UErrorCode *status = &call->status;
    if (strcmp(list, "locales") == 0)
        return icu->uloc_openAvailableByType(ULOC_AVAILABLE_WITH_LEGACY_ALIASES, status);
    if (strcmp(list, "collators") == 0)
        return icu->ucol_openAvailableLocales(status);
    if (strcmp(list, "collations") == 0)
        return subject ? icu->ucol_getKeywordValuesForLocale("collation", subject, false, status)
                       : icu->ucol_getKeywordValues("collation", status);
    if (strcmp(list, "calendars") == 0)
        return icu->ucal_getKeywordValuesForLocale("calendar", subject ? subject : "", subject != NULL, status);
    if (strcmp(list, "numberingSystems") == 0)
        return icu->unumsys_openAvailableNames(status);
    USystemTimeZoneType type = strcmp(list, "places") == 0 ? UCAL_ZONE_TYPE_CANONICAL_LOCATION : UCAL_ZONE_TYPE_ANY;
    return icu->ucal_openTimeZoneIDEnumeration(type, subject, NULL, status);
}

JSValue icu_names(IcuCall *call, UEnumeration *names)
{
    JSValue array = JS_NewArray(call->ctx);
    const char *name;
    for (uint32_t count = 0; (name = call->icu->uenum_next(names, NULL, &call->status)); count++)
        values_set_item(call->ctx, &array, count, JS_NewString(call->ctx, name));
    call->icu->uenum_close(names);
    return array;
}

static JSValue list(IcuCall *call)
{
    return icu_names(call, open_list(call, call->at[0].name, *call->at[1].name ? call->at[1].name : NULL));
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as ICU's own data. */
static JSValue describe_resource(IcuCall *call, const UResourceBundle *resource)
{
    const Icu *icu = call->icu;
    JSContext *ctx = call->ctx;
    UResType type = icu->ures_getType(resource);
    int32_t length = 0;
    if (type == URES_STRING) {
        const UChar *text = icu->ures_getString(resource, &length, &call->status);
        return icu_text(call, text, length);
    }
    JSValue value = type == URES_TABLE ? JS_NewObjectProto(ctx, JS_NULL) : JS_NewArray(ctx);
    const int32_t *numbers = type == URES_INT_VECTOR ? icu->ures_getIntVector(resource, &length, &call->status) : NULL;
    for (int32_t at = 0; numbers && at < length; at++)
        values_set_item(ctx, &value, at, JS_NewInt32(ctx, numbers[at]));
    for (int32_t at = 0; type == URES_TABLE && at < icu->ures_getSize(resource); at++) {
        UResourceBundle *item = icu->ures_getByIndex(resource, at, NULL, &call->status);
        if (item)
            values_set(ctx, &value, icu->ures_getKey(item), describe_resource(call, item));
        icu->ures_close(item);
    }
    return value;
}

static JSValue read_resource(IcuCall *call)
{
    const Icu *icu = call->icu;
    UErrorCode status = U_ZERO_ERROR;
    UResourceBundle *resource = icu->ures_openDirect(NULL, call->at[0].name, &status);
    for (int at = 1; at < 4 && *call->at[at].name; at++)
        resource = icu->ures_getByKey(resource, call->at[at].name, resource, &status);
    JSValue value = U_SUCCESS(status) ? describe_resource(call, resource) : JS_UNDEFINED;
    icu->ures_close(resource);
    return value;
}

static JSValue open_names(IcuCall *call)
{
    UDisplayContext contexts[] = {call->at[1].integer ? UDISPCTX_LENGTH_SHORT : UDISPCTX_LENGTH_FULL,
                                  call->at[2].integer ? UDISPCTX_DIALECT_NAMES : UDISPCTX_STANDARD_NAMES,

                                  call->at[3].integer ? UDISPCTX_SUBSTITUTE : UDISPCTX_NO_SUBSTITUTE};
    return ICU_WRAP(call, call->icu->uldn_openForContext(call->at[0].name, contexts, COUNT_OF(contexts), &call->status),
                    uldn_close);
}

static JSValue display_name(IcuCall *call)
{
    const Icu *icu = call->icu;
    const ULocaleDisplayNames *names = call->at[0].object;
    const char *type = call->at[1].name, *code = call->at[2].name;
    __typeof__(uldn_localeDisplayName) *find = strcmp(type, "language") == 0 ? icu->uldn_localeDisplayName
                                               : strcmp(type, "region") == 0 ? icu->uldn_regionDisplayName
                                               : strcmp(type, "script") == 0 ? icu->uldn_scriptDisplayName
                                                                             : NULL;
    int32_t length = find ? find(names, code, call->out, call->room, &call->status)
                          : icu->uldn_keyValueDisplayName(names, type, code, call->out, call->room, &call->status);
    if (call->status != U_ILLEGAL_ARGUMENT_ERROR)
        return icu_text(call, call->out, length);
    call->status = U_ZERO_ERROR;
    return JS_UNDEFINED;
}

const IcuFunction icu_locale_functions[] = {
    {"maximize", "n", maximize},
    {"minimize", "n", minimize},
    {"idOfTag", "n", id_of_tag},
    {"tagOfId", "n", tag_of_id},
    {"defaultLocale", "", default_locale},
    {"isRightToLeft", "n", is_right_to_left},
    {"list", "nn", list},
    {"readResource", "nnnn", read_resource},
    {"openNames", "niii", open_names},
    {"displayName", "onn", display_name},
    {NULL},
};

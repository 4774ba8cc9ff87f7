/* Time zones, and the patterns and formats of dates. */
#include <stdlib.h>

#include "api/intl/icu.h"

/* The earliest time that a Date can have. */
#define START_OF_TIME (-8.64e15)

static JSValue zone_setting(IcuCall *call)
{
    const char *setting = getenv("TZ");
    return setting ? JS_NewString(call->ctx, setting) : JS_UNDEFINED;
}

static JSValue local_zone(IcuCall *call)
{
    return icu_text(call, call->out, call->icu->ucal_getHostTimeZone(call->out, call->room, &call->status));
}

static JSValue canonical_zone(IcuCall *call)
{
    UErrorCode status = U_ZERO_ERROR;
    int32_t length = call->icu->ucal_getCanonicalTimeZoneID(call->at[0].text, call->at[0].length, call->out, call->room,
                                                            NULL, &status);
    return U_SUCCESS(status) ? icu_text(call, call->out, length) : JS_UNDEFINED;
}

static JSValue open_patterns(IcuCall *call)
{
    return ICU_WRAP(call, call->icu->udatpg_open(call->at[0].name, &call->status), udatpg_close);
}

static JSValue best_pattern(IcuCall *call)
{
    return icu_text(call, call->out,
                    call->icu->udatpg_getBestPatternWithOptions(call->at[0].object, call->at[1].text,
                                                                call->at[1].length, UDATPG_MATCH_HOUR_FIELD_LENGTH,
                                                                call->out, call->room, &call->status));
}

static JSValue skeleton_of(IcuCall *call)
{
    return icu_text(call, call->out,
                    call->icu->udatpg_getSkeleton(NULL, call->at[0].text, call->at[0].length, call->out, call->room,
                                                  &call->status));
}

static JSValue hour_cycle(IcuCall *call)
{
    return JS_NewInt32(call->ctx, call->icu->udatpg_getDefaultHourCycle(call->at[0].object, &call->status));
}

static JSValue field_name(IcuCall *call)
{
    return icu_text(call, call->out,
                    call->icu->udatpg_getFieldDisplayName(call->at[0].object, call->at[1].integer, call->at[2].integer,
                                                          call->out, call->room, &call->status));
}

static JSValue open_date(IcuCall *call)
{
    const Icu *icu = call->icu;
    const IcuArgument *zone = &call->at[1], *pattern = &call->at[2];
    UDateFormat *format = icu->udat_open(call->at[4].integer, call->at[3].integer, call->at[0].name, zone->text,
                                         zone->length, pattern->text, pattern->length, &call->status);
    /* The language's calendar was Gregorian all along. Other calendars refuse this, and have no need of it. */
    if (format)
        icu->ucal_setGregorianChange((UCalendar *)icu->udat_getCalendar(format), START_OF_TIME,
                                     &(UErrorCode){U_ZERO_ERROR});
    return ICU_WRAP(call, format, udat_close);
}

static JSValue pattern_of(IcuCall *call)
{
    return icu_text(call, call->out,
                    call->icu->udat_toPattern(call->at[0].object, false, call->out, call->room, &call->status));
}

static JSValue format_date(IcuCall *call)
{
    const Icu *icu = call->icu;
    UFieldPositionIterator *fields = call->at[2].integer ? icu->ufieldpositer_open(&call->status) : NULL;
    int32_t length =
        icu->udat_formatForFields(call->at[0].object, call->at[1].number, call->out, call->room, fields, &call->status);
    JSValue array = JS_NewArray(call->ctx);
    uint32_t count = 0;
    values_set_item(call->ctx, &array, count++, icu_text(call, call->out, length));
    int32_t field[4] = {UFIELD_CATEGORY_DATE};
    while (fields && (field[1] = icu->ufieldpositer_next(fields, &field[2], &field[3])) >= 0)
        icu_add_field(call, &array, &count, field);
    icu->ufieldpositer_close(fields);
    return array;
}

static JSValue open_date_range(IcuCall *call)
{
    const IcuArgument *zone = &call->at[1], *skeleton = &call->at[2];
    return ICU_WRAP(call,
                    call->icu->udtitvfmt_open(call->at[0].name, skeleton->text, skeleton->length, zone->text,
                                              zone->length, &call->status),
                    udtitvfmt_close);
}

static JSValue format_date_range(IcuCall *call)
{
    const Icu *icu = call->icu;
    UCalendar *ends[2];
    for (int at = 0; at < 2; at++) {
        ends[at] = icu->ucal_clone(icu->udat_getCalendar(call->at[1].object), &call->status);
        if (ends[at])
            icu->ucal_setMillis(ends[at], call->at[2 + at].number, &call->status);
    }
    UFormattedDateInterval *result = icu->udtitvfmt_openResult(&call->status);
    icu->udtitvfmt_formatCalendarToResult(call->at[0].object, ends[0], ends[1], result, &call->status);
    JSValue value = icu_formatted(call, icu->udtitvfmt_resultAsValue(result, &call->status), true);
    icu->udtitvfmt_closeResult(result);
    icu->ucal_close(ends[0]);
    icu->ucal_close(ends[1]);
    return value;
}

const IcuFunction icu_date_functions[] = {
    {"zoneSetting", "", zone_setting},
    {"localZone", "", local_zone},
    {"canonicalZone", "t", canonical_zone},
    {"openPatterns", "n", open_patterns},
    {"bestPattern", "ot", best_pattern},
    {"skeletonOf", "t", skeleton_of},
    {"hourCycle", "o", hour_cycle},
    {"fieldName", "oii", field_name},
    {"openDate", "nttii", open_date},
    {"patternOf", "o", pattern_of},
    {"formatDate", "odi", format_date},
    {"openDateRange", "ntt", open_date_range},
    {"formatDateRange", "oodd", format_date_range},
    {NULL},
};

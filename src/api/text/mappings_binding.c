/* The `mappings` of a source map: https://tc39.es/ecma426/#sec-mappings. A bundle's take seconds to decode in script,
 * and a search does that in every order that reads a stack. See lib/bindings/text/mappings.d.ts. */
#include <stdlib.h>
#include <string.h>

#include "engine/values.h"

enum { COLUMN, SOURCE, SOURCE_LINE, SOURCE_COLUMN, FIELD_COUNT };

typedef struct Segment {
    int32_t line, fields[FIELD_COUNT];
} Segment;

/* Negative for any other character. */
static int digit_of(char character)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const char *found = memchr(digits, character, sizeof digits - 1);
    return found ? (int)(found - digits) : -1;
}

static uint32_t read_change(const char **at)
{
    enum { CONTINUES = 32 };
    uint32_t number = 0;
    for (int shift = 0, digit = CONTINUES; digit & CONTINUES && (digit = digit_of(**at)) >= 0; shift += 5, ++*at) {
        if (shift == 35)
            break;
        number |= (uint32_t)(digit & ~CONTINUES) << shift;
    }
    return number & 1 ? -(number >> 1) : number >> 1;
}

static int compare_places(const void *first, const void *second)
{
    const Segment *one = first, *other = second;
    if (one->line != other->line)
        return one->line < other->line ? -1 : 1;
    return (one->fields[COLUMN] > other->fields[COLUMN]) - (one->fields[COLUMN] < other->fields[COLUMN]);
}

static JSValue decode(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const char *text = JS_ToCString(ctx, argv[0]);
    if (!text)
        return JS_EXCEPTION;
    Bytes segments = {0};
    Segment current = {0}, last = {0};
    bool is_sorted = true;
    for (const char *at = text; *at;) {
        int count = 0;
        for (; digit_of(*at) >= 0; count++) {
            uint32_t change = read_change(&at);
            if (count < FIELD_COUNT)
                current.fields[count] = (int32_t)((uint32_t)current.fields[count] + change);
        }
        if (count) {
            is_sorted &= compare_places(&last, &current) <= 0;
            last = current;
            last.fields[SOURCE] = count < FIELD_COUNT ? -1 : last.fields[SOURCE];
            bytes_append(&segments, &last, sizeof last);
        } else if (*at++ == ';') {
            current.line++;
            current.fields[COLUMN] = 0;
        }
    }
    JS_FreeCString(ctx, text);
    if (!is_sorted && !segments.failed)
        qsort(segments.data, BYTES_COUNT(&segments, Segment), sizeof(Segment), compare_places);
    JSValue result = segments.failed
                         ? JS_ThrowOutOfMemory(ctx)
                         : JS_NewArrayBufferCopy(ctx, (const uint8_t *)bytes_text(&segments), segments.length);
    bytes_free(&segments);
    return result;
}

JSValue mappings_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry functions[] = {JS_CFUNC_DEF("decode", 1, decode)};
    return values_new_object(ctx, functions, COUNT_OF(functions));
}

/* Buffer's methods that read and write numbers. The library words the errors. */
#include <math.h>
#include <string.h>

#include "api/text/buffer.h"
#include "api/webidl.h"
#include "engine/library.h"

/* A method's magic is its size in bytes, 0 if that is an argument, and these. */
enum { SIZE = 15, SIGNED = 16, FLOAT = 32, BIG_ENDIAN_ORDER = 64, LE = 0, BE = BIG_ENDIAN_ORDER };

static JSValue refuse(JSContext *ctx, const char *fault, JSValueConst value, int64_t first, int64_t second)
{
    JSValue arguments[] = {value, JS_NewInt64(ctx, first), JS_NewInt64(ctx, second)};
    JSValue error = library_call(ctx, "node/buffer/faults", fault, 3, arguments);
    return JS_IsException(error) ? error : JS_Throw(ctx, error);
}

/* -1 unless the value is a whole number that could be an index. */
static int64_t as_index(JSValueConst value)
{
    if (JS_VALUE_GET_TAG(value) == JS_TAG_INT)
        return JS_VALUE_GET_INT(value);
    double number = JS_TAG_IS_FLOAT64(JS_VALUE_GET_TAG(value)) ? JS_VALUE_GET_FLOAT64(value) : -1;
    return number >= 0 && number <= INT32_MAX && number == trunc(number) ? (int64_t)number : -1;
}

/* 0 with an exception. */
static int size_of(JSContext *ctx, int magic, const JSValueConst *given)
{
    if (magic & SIZE)
        return magic & SIZE;
    int64_t size = as_index(*given);
    if (size >= 1 && size <= 6)
        return (int)size;
    refuse(ctx, "badByteLength", *given, 0, 0);
    return 0;
}

static uint8_t *locate(JSContext *ctx, JSValueConst self, JSValueConst offset, int size, int magic)
{
    size_t length;
    uint8_t *bytes = values_bytes(ctx, self, &length);
    if (!bytes)
        return NULL;
    int64_t at = JS_IsUndefined(offset) && (magic & SIZE) ? 0 : as_index(offset);
    if (at >= 0 && (size_t)at + size <= length)
        return bytes + at;
    refuse(ctx, "badOffset", offset, (int64_t)length - size, 0);
    return NULL;
}

static JSValue read_number(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic)
{
    int size = size_of(ctx, magic, argv + 1);
    const uint8_t *bytes = size ? locate(ctx, self, argv[0], size, magic) : NULL;
    if (!bytes)
        return JS_EXCEPTION;
    uint64_t bits = 0;
    for (int at = 0; at < size; at++)
        bits = bits << 8 | bytes[magic & BIG_ENDIAN_ORDER ? at : size - 1 - at];

    if (magic & FLOAT) {
        union {
            uint32_t bits;
            float value;
        } narrow = {(uint32_t)bits};
        union {
            uint64_t bits;
            double value;
        } wide = {bits};
        return JS_NewFloat64(ctx, size == 4 ? narrow.value : wide.value);
    }
    if (size == 8)
        return magic & SIGNED ? JS_NewBigInt64(ctx, (int64_t)bits) : JS_NewBigUint64(ctx, bits);
    int spare = 64 - 8 * size;
    return JS_NewInt64(ctx, magic & SIGNED ? (int64_t)(bits << spare) >> spare : (int64_t)bits);
}

static bool big_bits(JSContext *ctx, JSValueConst value, bool is_signed, uint64_t *bits)
{
    int64_t low = 0;
    if (JS_IsBigInt(ctx, value) && JS_ToBigInt64(ctx, &low, value) < 0)
        return false;
    *bits = (uint64_t)low;
    JSValue kept = is_signed ? JS_NewBigInt64(ctx, low) : JS_NewBigUint64(ctx, *bits);
    if (JS_IsException(kept))
        return false;
    bool fits = JS_StrictEq(ctx, kept, value);
    JS_FreeValue(ctx, kept);
    if (!fits)
        refuse(ctx, "badValue", value, 8, is_signed);
    return fits;
}

static bool bits_of(JSContext *ctx, JSValueConst value, int size, int magic, uint64_t *bits)
{
    bool is_signed = magic & SIGNED;
    if (size == 8 && !(magic & FLOAT))
        return big_bits(ctx, value, is_signed, bits);
    double number;
    if (JS_ToFloat64(ctx, &number, value) < 0)
        return false;
    if (magic & FLOAT) {
        float narrow = (float)number;
        uint32_t narrow_bits;
        memcpy(&narrow_bits, &narrow, sizeof narrow);
        memcpy(bits, &number, sizeof number);
        if (size == 4)
            *bits = narrow_bits;
        return true;
    }
    double limit = (double)((uint64_t)1 << (8 * size - is_signed));
    if (number > limit - 1 || number < (is_signed ? -limit : 0)) {
        refuse(ctx, "badValue", JS_NewFloat64(ctx, number), size, is_signed);
        return false;
    }
    *bits = isnan(number) ? 0 : (uint64_t)(int64_t)number;
    return true;
}

static JSValue write_number(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic)
{
    uint64_t bits;
    int size = size_of(ctx, magic, argv + 2);
    uint8_t *bytes = size && bits_of(ctx, argv[0], size, magic, &bits) ? locate(ctx, self, argv[1], size, magic) : NULL;
    if (!bytes)
        return JS_EXCEPTION;
    for (int at = 0; at < size; at++, bits >>= 8)
        bytes[magic & BIG_ENDIAN_ORDER ? size - 1 - at : at] = (uint8_t)bits;
    return JS_NewInt64(ctx, (JS_IsUndefined(argv[1]) ? 0 : as_index(argv[1])) + size);
}

#define NUMBER(name, magic)                                                                                            \
    IDL_METHOD("read" name, 2, read_number, magic), IDL_METHOD("write" name, 3, write_number, magic)
#define BOTH_ORDERS(name, magic) NUMBER(name "LE", (magic) | LE), NUMBER(name "BE", (magic) | BE)
#define ALIAS(verb, size)                                                                                              \
    {                                                                                                                  \
        verb "Uint" size, JS_PROP_C_W_E, JS_DEF_ALIAS, .u.alias = { verb "UInt" size, -1 }                             \
    }
#define ALIASES(size) ALIAS("read", size), ALIAS("write", size)

bool buffer_define_numbers(JSContext *ctx, JSValueConst prototype)
{
    static const JSCFunctionListEntry METHODS[] = {
        NUMBER("UInt8", 1),
        NUMBER("Int8", 1 | SIGNED),
        BOTH_ORDERS("UInt16", 2),
        BOTH_ORDERS("Int16", 2 | SIGNED),
        BOTH_ORDERS("UInt32", 4),
        BOTH_ORDERS("Int32", 4 | SIGNED),
        BOTH_ORDERS("UInt", 0),
        BOTH_ORDERS("Int", SIGNED),
        BOTH_ORDERS("BigUInt64", 8),
        BOTH_ORDERS("BigInt64", 8 | SIGNED),
        BOTH_ORDERS("Float", 4 | FLOAT),
        BOTH_ORDERS("Double", 8 | FLOAT),
        ALIASES("8"),
        ALIASES("16LE"),
        ALIASES("16BE"),
        ALIASES("32LE"),
        ALIASES("32BE"),
        ALIASES("LE"),
        ALIASES("BE"),
        ALIAS("readBig", "64LE"),
        ALIAS("readBig", "64BE"),
        ALIAS("writeBig", "64LE"),
        ALIAS("writeBig", "64BE"),
    };
    return JS_SetPropertyFunctionList(ctx, prototype, METHODS, COUNT_OF(METHODS)) == 0;
}

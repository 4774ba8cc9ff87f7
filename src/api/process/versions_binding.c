/* The versions of the libraries that are loaded late, from their headers, so that asking loads none. */
#include <openssl/opensslv.h>
#include <unicode/uvernum.h>
#include <zlib.h>
#include <zstd.h>

#include "engine/values.h"

JSValue versions_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry VERSIONS[] = {
        JS_PROP_STRING_DEF("icu", U_ICU_VERSION, JS_PROP_ENUMERABLE),
        JS_PROP_STRING_DEF("openssl", OPENSSL_VERSION_STR, JS_PROP_ENUMERABLE),
        JS_PROP_STRING_DEF("zlib", ZLIB_VERSION, JS_PROP_ENUMERABLE),
        JS_PROP_STRING_DEF("zstd", ZSTD_VERSION_STRING, JS_PROP_ENUMERABLE),
    };
    return values_new_object(ctx, VERSIONS, COUNT_OF(VERSIONS));
}

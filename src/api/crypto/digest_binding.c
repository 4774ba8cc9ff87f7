/* Hashes and HMAC. */
#include "api/crypto/openssl.h"
#include "api/text/buffer.h"
#include "api/text/text.h"
#include "loop/forks.h"
#include "loop/loop.h"

/* One of `hash` and `mac` is set, until the result has been taken. */
typedef struct Digester {
    const OpenSsl *ssl;
    const EVP_MD *digest;
    EVP_MD_CTX *hash;
    HMAC_CTX *mac;
} Digester;

static JSClassID digester_class;

static void release(Digester *digester)
{
    digester->ssl->EVP_MD_CTX_free(digester->hash);
    digester->ssl->HMAC_CTX_free(digester->mac);
    digester->hash = NULL;
    digester->mac = NULL;
}

static void finalize(JSRuntime *rt, JSValue value)
{
    Digester *digester = JS_GetOpaque(value, digester_class);
    if (digester)
        release(digester);
    js_free_rt(rt, digester);
}

static JSValue throw_failed(JSContext *ctx, const OpenSsl *ssl)
{
    ssl->ERR_clear_error();
    return values_throw(ctx, "Error", "ERR_CRYPTO_OPERATION_FAILED", "The digest operation failed");
}

/* Takes over the contexts. */
static JSValue wrap(JSContext *ctx, Digester *digester, bool is_ready)
{
    JSValue object = is_ready ? JS_NewObjectClass(ctx, (int)digester_class) : throw_failed(ctx, digester->ssl);
    Digester *kept = JS_IsException(object) ? NULL : js_malloc(ctx, sizeof *kept);
    if (!kept) {
        release(digester);
        JS_FreeValue(ctx, object);
        return JS_EXCEPTION;
    }
    *kept = *digester;
    JS_SetOpaque(object, kept);
    return object;
}

static JSValue create(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const EVP_MD *digest = openssl_digest(ctx, argv[0]);
    if (!digest)
        return JS_HasException(ctx) ? JS_EXCEPTION : JS_UNDEFINED;
    const OpenSsl *ssl = openssl_load(ctx);
    Digester digester = {ssl, digest};
    if (JS_IsUndefined(argv[1])) {
        digester.hash = ssl->EVP_MD_CTX_new();
        return wrap(ctx, &digester, digester.hash && ssl->EVP_DigestInit_ex(digester.hash, digest, NULL));
    }
    size_t length;
    const uint8_t *key = values_bytes(ctx, argv[1], &length);
    if (!key)
        return JS_EXCEPTION;
    digester.mac = ssl->HMAC_CTX_new();
    return wrap(ctx, &digester, digester.mac && ssl->HMAC_Init_ex(digester.mac, key, (int)length, digest, NULL));
}

/* Call it once no more script can run. */
static Digester *open_digester(JSContext *ctx, JSValueConst self)
{
    Digester *digester = JS_GetOpaque2(ctx, self, digester_class);
    if (!digester || digester->hash || digester->mac)
        return digester;
    values_throw(ctx, "Error", "ERR_CRYPTO_HASH_FINALIZED", "Digest already called");
    return NULL;
}

static JSValue method_update(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    TextBytes bytes;
    if (!text_or_bytes(ctx, argv[0], argv[1], &bytes))
        return JS_EXCEPTION;
    Digester *digester = open_digester(ctx, self);
    JSValue result = digester ? JS_UNDEFINED : JS_EXCEPTION;
    if (digester && !(digester->hash ? digester->ssl->EVP_DigestUpdate(digester->hash, bytes.data, bytes.length)
                                     : digester->ssl->HMAC_Update(digester->mac, bytes.data, bytes.length)))
        result = throw_failed(ctx, digester->ssl);
    text_bytes_free(ctx, &bytes);
    return result;
}

static bool is_extendable(const Digester *digester)
{
    return digester->hash && digester->ssl->EVP_MD_get_flags(digester->digest) & EVP_MD_FLAG_XOF;
}

static JSValue method_finish(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Encoding encoding;
    uint32_t wanted;
    Digester *digester = JS_ToUint32(ctx, &wanted, argv[1]) == 0 && text_encoding(ctx, argv[0], &encoding)
                             ? open_digester(ctx, self)
                             : NULL;
    if (!digester)
        return JS_EXCEPTION;
    const OpenSsl *ssl = digester->ssl;
    bool has_any_size = is_extendable(digester);
    unsigned length = wanted;
    uint8_t *out = js_malloc(ctx, (size_t)EVP_MAX_MD_SIZE + (has_any_size ? wanted : 0));
    if (!out)
        return JS_EXCEPTION;
    int is_done = digester->mac  ? ssl->HMAC_Final(digester->mac, out, &length)
                  : has_any_size ? wanted == 0 || ssl->EVP_DigestFinalXOF(digester->hash, out, wanted)
                                 : ssl->EVP_DigestFinal_ex(digester->hash, out, &length);
    release(digester);
    JSValue result = !is_done                  ? throw_failed(ctx, ssl)
                     : JS_IsUndefined(argv[0]) ? buffer_new(ctx, out, length)
                                               : text_from_bytes(ctx, out, length, encoding);
    js_free(ctx, out);
    return result;
}

static JSValue method_copy(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const Digester *original = open_digester(ctx, self);
    if (!original)
        return JS_EXCEPTION;
    Digester copy = {original->ssl, original->digest, original->ssl->EVP_MD_CTX_new()};
    return wrap(ctx, &copy, copy.hash && copy.ssl->EVP_MD_CTX_copy_ex(copy.hash, original->hash));
}

static JSValue get_size(JSContext *ctx, JSValueConst self)
{
    const Digester *digester = open_digester(ctx, self);
    if (!digester)
        return JS_EXCEPTION;
    return is_extendable(digester) ? JS_UNDEFINED : JS_NewInt32(ctx, digester->ssl->EVP_MD_get_size(digester->digest));
}

static void add_name(const EVP_MD *digest, const char *name, const char *alias_of, void *names)
{
    bytes_format(names, "%s ", name);
}

static JSValue list_names(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const OpenSsl *ssl = openssl_load(ctx);
    if (!ssl)
        return JS_EXCEPTION;
    Bytes names = {0};
    ssl->EVP_MD_do_all_sorted(add_name, &names);
    JSValue text = names.failed ? JS_ThrowOutOfMemory(ctx) : JS_NewString(ctx, bytes_text(&names));
    bytes_free(&names);
    return text;
}

static JSValue are_equal(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    size_t length, other_length;
    const OpenSsl *ssl = openssl_load(ctx);
    const uint8_t *left = ssl ? values_bytes(ctx, argv[0], &length) : NULL;
    const uint8_t *right = left ? values_bytes(ctx, argv[1], &other_length) : NULL;
    return right ? JS_NewBool(ctx, length == other_length && ssl->CRYPTO_memcmp(left, right, length) == 0)
                 : JS_EXCEPTION;
}

/* Starting OpenSSL takes longer than many a run, so a search does it once, ahead of its fork. */
static JSValue expect_use(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    /* If the library is missing, the first real use says so. */
    if (loop_will_fork(loop_of(ctx)) && !openssl_digest(ctx, argv[0]))
        JS_FreeValue(ctx, JS_GetException(ctx));
    return JS_UNDEFINED;
}

JSValue digest_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry METHODS[] = {
        JS_CFUNC_DEF("update", 2, method_update),
        JS_CFUNC_DEF("finish", 2, method_finish),
        JS_CFUNC_DEF("copy", 0, method_copy),
        JS_CGETSET_DEF("size", get_size, NULL),
    };
    static const JSCFunctionListEntry FUNCTIONS[] = {
        JS_CFUNC_DEF("create", 2, create),
        JS_CFUNC_DEF("expectUse", 1, expect_use),
        JS_CFUNC_DEF("names", 0, list_names),
        JS_CFUNC_DEF("areEqual", 2, are_equal),
    };
    JSValue prototype =
        values_define_class(ctx, &digester_class, &(JSClassDef){"Digester", finalize}, METHODS, COUNT_OF(METHODS));
    JS_FreeValue(ctx, prototype);
    return JS_IsException(prototype) ? JS_EXCEPTION : values_new_object(ctx, FUNCTIONS, COUNT_OF(FUNCTIONS));
}

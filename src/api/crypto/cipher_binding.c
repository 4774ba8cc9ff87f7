/* Symmetric ciphers. The library keeps the order of calls and words the errors: a method fails with null or false. */
#include <limits.h>

#include "api/crypto/openssl.h"
#include "api/text/buffer.h"

typedef struct Cipher {
    const OpenSsl *ssl;
    EVP_CIPHER_CTX *state;
    bool is_keyed;
} Cipher;

enum { MOST_TAG = 16 };

static JSClassID cipher_class;

static void finalize(JSRuntime *rt, JSValue value)
{
    Cipher *cipher = JS_GetOpaque(value, cipher_class);
    if (cipher)
        cipher->ssl->EVP_CIPHER_CTX_free(cipher->state);
    js_free_rt(rt, cipher);
}

static bool succeeded(const Cipher *cipher, int result)
{
    if (result <= 0)
        cipher->ssl->ERR_clear_error();
    return result > 0;
}

/* CCM, OCB, XTS and SIV each want their calls in an order of their own. */
static bool is_offered(const OpenSsl *ssl, const EVP_CIPHER *algorithm)
{
    int mode = ssl->EVP_CIPHER_get_mode(algorithm);
    return mode <= EVP_CIPH_GCM_MODE || mode == EVP_CIPH_WRAP_MODE;
}

static JSValue wrap(JSContext *ctx, const OpenSsl *ssl, const EVP_CIPHER *algorithm, bool encrypts)
{
    JSValue object = JS_NewObjectClass(ctx, (int)cipher_class);
    Cipher *cipher = JS_IsException(object) ? NULL : js_malloc(ctx, sizeof *cipher);
    if (cipher) {
        *cipher = (Cipher){ssl, ssl->EVP_CIPHER_CTX_new()};
        JS_SetOpaque(object, cipher);
    }
    if (!cipher || !cipher->state ||
        !succeeded(cipher, ssl->EVP_CipherInit_ex(cipher->state, algorithm, NULL, NULL, NULL, encrypts))) {
        JS_FreeValue(ctx, object);
        return JS_ThrowOutOfMemory(ctx);
    }
    values_set(ctx, &object, "keyLength", JS_NewInt32(ctx, ssl->EVP_CIPHER_CTX_get_key_length(cipher->state)));
    values_set(ctx, &object, "ivLength", JS_NewInt32(ctx, ssl->EVP_CIPHER_CTX_get_iv_length(cipher->state)));
    values_set(ctx, &object, "authenticates",
               JS_NewBool(ctx, ssl->EVP_CIPHER_get_flags(algorithm) & EVP_CIPH_FLAG_AEAD_CIPHER));
    return object;
}

static JSValue create(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const OpenSsl *ssl = openssl_load(ctx);
    const char *name = ssl ? JS_ToCString(ctx, argv[0]) : NULL;
    if (!name)
        return JS_EXCEPTION;
    EVP_CIPHER *algorithm = ssl->EVP_CIPHER_fetch(NULL, name, NULL);
    ssl->ERR_clear_error();
    JS_FreeCString(ctx, name);
    JSValue object = !algorithm                   ? JS_UNDEFINED
                     : is_offered(ssl, algorithm) ? wrap(ctx, ssl, algorithm, JS_ToBool(ctx, argv[1]))
                                                  : JS_NULL;
    ssl->EVP_CIPHER_free(algorithm);
    return object;
}

static JSValue method_start(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    size_t key_length, iv_length;
    Cipher *cipher = JS_GetOpaque2(ctx, self, cipher_class);
    const uint8_t *key = cipher ? values_bytes(ctx, argv[0], &key_length) : NULL;
    const uint8_t *iv = key ? values_bytes(ctx, argv[1], &iv_length) : NULL;
    if (!iv)
        return JS_EXCEPTION;
    const OpenSsl *ssl = cipher->ssl;
    /* Only GCM accepts another length. */
    if (iv_length != (size_t)ssl->EVP_CIPHER_CTX_get_iv_length(cipher->state))
        succeeded(cipher, ssl->EVP_CIPHER_CTX_ctrl(cipher->state, EVP_CTRL_AEAD_SET_IVLEN, (int)iv_length, NULL));
    cipher->is_keyed = key_length == (size_t)ssl->EVP_CIPHER_CTX_get_key_length(cipher->state) &&
                       iv_length == (size_t)ssl->EVP_CIPHER_CTX_get_iv_length(cipher->state) &&
                       succeeded(cipher, ssl->EVP_CipherInit_ex(cipher->state, NULL, NULL, key, iv, -1));
    return JS_NewBool(ctx, cipher->is_keyed);
}

enum { UPDATE, AUTHENTICATE, FINISH };

static JSValue method_process(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int step)
{
    size_t length = 0;
    const uint8_t *input = NULL;
    Cipher *cipher = JS_GetOpaque2(ctx, self, cipher_class);
    if (!cipher || (step != FINISH && !(input = values_bytes(ctx, argv[0], &length))))
        return JS_EXCEPTION;
    if (!cipher->is_keyed || length > INT_MAX - EVP_MAX_BLOCK_LENGTH)
        return JS_NULL;
    uint8_t *out = js_malloc(ctx, length + EVP_MAX_BLOCK_LENGTH);
    if (!out)
        return JS_EXCEPTION;
    int size = 0;
    int status = step == FINISH ? cipher->ssl->EVP_CipherFinal_ex(cipher->state, out, &size)
                                : cipher->ssl->EVP_CipherUpdate(cipher->state, step == UPDATE ? out : NULL, &size,
                                                                input, (int)length);
    JSValue result = succeeded(cipher, status) ? buffer_new(ctx, out, step == AUTHENTICATE ? 0 : size) : JS_NULL;
    js_free(ctx, out);
    return result;
}

static JSValue method_exchange_tag(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int control)
{
    size_t length;
    Cipher *cipher = JS_GetOpaque2(ctx, self, cipher_class);
    uint8_t *tag = cipher ? values_bytes(ctx, argv[0], &length) : NULL;
    if (!tag)
        return JS_EXCEPTION;
    return JS_NewBool(
        ctx, length > 0 && length <= MOST_TAG &&
                 succeeded(cipher, cipher->ssl->EVP_CIPHER_CTX_ctrl(cipher->state, control, (int)length, tag)));
}

static JSValue method_set_padding(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Cipher *cipher = JS_GetOpaque2(ctx, self, cipher_class);
    return cipher ? JS_NewBool(ctx, succeeded(cipher, cipher->ssl->EVP_CIPHER_CTX_set_padding(cipher->state,
                                                                                              JS_ToBool(ctx, argv[0]))))
                  : JS_EXCEPTION;
}

JSValue cipher_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry METHODS[] = {
        JS_CFUNC_DEF("start", 2, method_start),
        JS_CFUNC_MAGIC_DEF("update", 1, method_process, UPDATE),
        JS_CFUNC_MAGIC_DEF("authenticate", 1, method_process, AUTHENTICATE),
        JS_CFUNC_MAGIC_DEF("finish", 0, method_process, FINISH),
        JS_CFUNC_MAGIC_DEF("readTag", 1, method_exchange_tag, EVP_CTRL_AEAD_GET_TAG),
        JS_CFUNC_MAGIC_DEF("expectTag", 1, method_exchange_tag, EVP_CTRL_AEAD_SET_TAG),
        JS_CFUNC_DEF("setPadding", 1, method_set_padding),
    };
    static const JSCFunctionListEntry FUNCTIONS[] = {JS_CFUNC_DEF("create", 2, create)};
    JSValue prototype =
        values_define_class(ctx, &cipher_class, &(JSClassDef){"Cipher", finalize}, METHODS, COUNT_OF(METHODS));
    JS_FreeValue(ctx, prototype);
    return JS_IsException(prototype) ? JS_EXCEPTION : values_new_object(ctx, FUNCTIONS, COUNT_OF(FUNCTIONS));
}

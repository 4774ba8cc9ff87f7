/* Keys from passwords, which is slow on purpose and so may go to the thread pool. */
#include "api/crypto/openssl.h"
#include "api/pool_work.h"
#include "api/text/buffer.h"

/* Both functions take a callback, a password, a salt and these numbers. */
enum { KEY_LENGTH, COST, BLOCK_SIZE, PARALLELISM, MOST_MEMORY, NUMBER_COUNT };
enum { FIRST_NUMBER = 3 };

typedef struct Derivation {
    PoolWork work;
    const OpenSsl *ssl;
    const EVP_MD *digest; /* NULL for scrypt. */
    Bytes password, salt, key;
    uint64_t numbers[NUMBER_COUNT];
    bool is_done;
} Derivation;

/* Without a key, it only checks the parameters. */
static bool scrypt(const Derivation *derivation, char *key)
{
    const uint64_t *numbers = derivation->numbers;
    return derivation->ssl->EVP_PBE_scrypt(derivation->password.data, derivation->password.length,
                                           (const uint8_t *)derivation->salt.data, derivation->salt.length,
                                           numbers[COST], numbers[BLOCK_SIZE], numbers[PARALLELISM],
                                           numbers[MOST_MEMORY], (uint8_t *)key, derivation->key.length);
}

static bool pbkdf2(const Derivation *derivation)
{
    return derivation->ssl->PKCS5_PBKDF2_HMAC(derivation->password.data, (int)derivation->password.length,
                                              (const uint8_t *)derivation->salt.data, (int)derivation->salt.length,
                                              (int)derivation->numbers[COST], derivation->digest,
                                              (int)derivation->key.length, (uint8_t *)derivation->key.data);
}

static void run(PoolWork *work)
{
    Derivation *derivation = (Derivation *)work;
    derivation->is_done = derivation->key.length == 0 ||
                          (derivation->digest ? pbkdf2(derivation) : scrypt(derivation, derivation->key.data));
    derivation->ssl->ERR_clear_error();
}

static void release(JSContext *ctx, Derivation *derivation)
{
    bytes_free(&derivation->password);
    bytes_free(&derivation->salt);
    bytes_free(&derivation->key);
    js_free(ctx, derivation);
}

static JSValue finish(JSContext *ctx, PoolWork *work)
{
    Derivation *derivation = (Derivation *)work;
    JSValue key = derivation->is_done
                      ? buffer_new(ctx, derivation->key.data, derivation->key.length)
                      : values_throw(ctx, "Error", "ERR_CRYPTO_OPERATION_FAILED", "Deriving bits failed");
    release(ctx, derivation);
    return key;
}

static bool read_arguments(JSContext *ctx, Derivation *derivation, JSValueConst *argv, int number_count)
{
    for (int at = 0; at < number_count; at++) {
        if (JS_ToIndex(ctx, &derivation->numbers[at], argv[FIRST_NUMBER + at]) < 0)
            return false;
    }
    if (!pool_work_copy(ctx, argv[1], &derivation->password) || !pool_work_copy(ctx, argv[2], &derivation->salt))
        return false;
    if (!bytes_extend(&derivation->key, derivation->numbers[KEY_LENGTH]))
        JS_ThrowOutOfMemory(ctx);
    return !derivation->key.failed;
}

/* Returns null if the digest, or scrypt's parameters, will not do. */
static JSValue derive(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int is_scrypt)
{
    const OpenSsl *ssl = openssl_load(ctx);
    Derivation *derivation = ssl ? js_malloc(ctx, sizeof *derivation) : NULL;
    if (!derivation)
        return JS_EXCEPTION;
    *derivation = (Derivation){.work = {.run = run, .finish = finish}, .ssl = ssl};
    int number_count = is_scrypt ? NUMBER_COUNT : COST + 1;
    if (read_arguments(ctx, derivation, argv, number_count)) {
        if (!is_scrypt)
            derivation->digest = openssl_digest(ctx, argv[FIRST_NUMBER + number_count]);
        if (is_scrypt ? scrypt(derivation, NULL) : derivation->digest != NULL)
            return pool_work_start(ctx, &derivation->work, argv[0], is_scrypt ? "scrypt" : "pbkdf");
    }
    ssl->ERR_clear_error();
    release(ctx, derivation);
    return JS_HasException(ctx) ? JS_EXCEPTION : JS_NULL;
}

JSValue derive_binding(JSContext *ctx)
{
    static const JSCFunctionListEntry FUNCTIONS[] = {
        JS_CFUNC_MAGIC_DEF("pbkdf2", FIRST_NUMBER + 3, derive, false),
        JS_CFUNC_MAGIC_DEF("scrypt", FIRST_NUMBER + NUMBER_COUNT, derive, true),
    };
    return values_new_object(ctx, FUNCTIONS, COUNT_OF(FUNCTIONS));
}

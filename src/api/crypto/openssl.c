#include "api/crypto/openssl.h"

#include <string.h>
#include <strings.h>

#include "base/trust.h"

typedef struct NamedDigest {
    char name[48];
    EVP_MD *digest;
} NamedDigest;

typedef struct Loaded {
    OpenSsl ssl;
    Bytes digests; /* Of NamedDigest. Fetching one costs more than hashing a short text. */
} Loaded;

static void free_loaded(void *part)
{
    Loaded *loaded = part;
    for (size_t at = 0; at < BYTES_COUNT(&loaded->digests, NamedDigest); at++)
        loaded->ssl.EVP_MD_free(BYTES_ITEMS(&loaded->digests, NamedDigest)[at].digest);
    bytes_free(&loaded->digests);
}

static Loaded *load(JSContext *ctx)
{
    static const PartType type = {sizeof(Loaded), NULL, free_loaded};
    Loaded *loaded = engine_part(ctx, &type);
    if (!loaded || loaded->ssl.ERR_clear_error)
        return loaded;
    const char *failure = trust_load("libcrypto.so.3", OPENSSL_FUNCTIONS(DYNAMIC_NAME), &loaded->ssl);
    if (failure)
        values_throw(ctx, "Error", "ERR_RONDO_UNSUPPORTED", "Cryptography needs OpenSSL 3: %s", failure);
    return failure ? NULL : loaded;
}

const OpenSsl *openssl_load(JSContext *ctx)
{
    Loaded *loaded = load(ctx);
    return loaded ? &loaded->ssl : NULL;
}

static EVP_MD *fetch(const OpenSsl *ssl, const char *name)
{
    EVP_MD *digest = ssl->EVP_MD_fetch(NULL, name, NULL);
    /* Old names such as RSA-SHA256 are only in the old table. */
    const EVP_MD *known = digest ? NULL : ssl->EVP_get_digestbyname(name);
    if (known)
        digest = ssl->EVP_MD_fetch(NULL, ssl->EVP_MD_get0_name(known), NULL);
    ssl->ERR_clear_error();
    return digest;
}

static const EVP_MD *find(JSContext *ctx, Loaded *loaded, const char *name)
{
    for (size_t at = 0; at < BYTES_COUNT(&loaded->digests, NamedDigest); at++) {
        const NamedDigest *known = &BYTES_ITEMS(&loaded->digests, NamedDigest)[at];
        if (strcasecmp(known->name, name) == 0)
            return known->digest;
    }
    NamedDigest entry;
    if (strlen(name) >= sizeof entry.name || !(entry.digest = fetch(&loaded->ssl, name)))
        return NULL;
    memcpy(entry.name, name, strlen(name) + 1);
    if (bytes_append(&loaded->digests, &entry, sizeof entry))
        return entry.digest;
    loaded->ssl.EVP_MD_free(entry.digest);
    JS_ThrowOutOfMemory(ctx);
    return NULL;
}

const EVP_MD *openssl_digest(JSContext *ctx, JSValueConst name)
{
    Loaded *loaded = load(ctx);
    const char *text = loaded ? JS_ToCString(ctx, name) : NULL;
    const EVP_MD *digest = text ? find(ctx, loaded, text) : NULL;
    JS_FreeCString(ctx, text);
    return digest;
}

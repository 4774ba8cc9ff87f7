/* OpenSSL's libcrypto, loaded on first use. */
#pragma once

#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>

#include "base/dynamic.h"
#include "engine/values.h"

/* clang-format off */
#define OPENSSL_FUNCTIONS(X) \
    X(EVP_MD_fetch) X(EVP_MD_free) X(EVP_MD_get_size) X(EVP_MD_get_flags) X(EVP_MD_get0_name) X(EVP_get_digestbyname) \
    X(EVP_MD_do_all_sorted) X(EVP_MD_CTX_new) X(EVP_MD_CTX_free) X(EVP_MD_CTX_copy_ex) X(EVP_DigestInit_ex) \
    X(EVP_DigestUpdate) X(EVP_DigestFinal_ex) X(EVP_DigestFinalXOF) X(HMAC_CTX_new) X(HMAC_CTX_free) X(HMAC_Init_ex) \
    X(HMAC_Update) X(HMAC_Final) X(PKCS5_PBKDF2_HMAC) X(EVP_PBE_scrypt) X(CRYPTO_memcmp) X(EVP_CIPHER_fetch) \
    X(EVP_CIPHER_free) X(EVP_CIPHER_get_mode) X(EVP_CIPHER_get_flags) X(EVP_CIPHER_CTX_new) X(EVP_CIPHER_CTX_free) \
    X(EVP_CIPHER_CTX_get_key_length) X(EVP_CIPHER_CTX_get_iv_length) X(EVP_CIPHER_CTX_ctrl) \
    X(EVP_CIPHER_CTX_set_padding) X(EVP_CipherInit_ex) X(EVP_CipherUpdate) X(EVP_CipherFinal_ex) X(ERR_clear_error)
/* clang-format on */

typedef struct OpenSsl {
    OPENSSL_FUNCTIONS(DYNAMIC_FIELD)
} OpenSsl;

/* Both results last as long as the engine. NULL with an exception if the library cannot be loaded. */
const OpenSsl *openssl_load(JSContext *ctx);

/* NULL if there is no such digest, and then with an exception only if something else went wrong. */
const EVP_MD *openssl_digest(JSContext *ctx, JSValueConst name);

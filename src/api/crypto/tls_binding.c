/* TLS contexts. */
#include <ctype.h>

#include "api/crypto/tls.h"
#include "api/text/text.h"
#include "base/trust.h"

static const PartType ssl_part = {.size = sizeof(OpenSsl)};
static JSClassID context_class;

typedef struct Context {
    const OpenSsl *ssl;
    SSL_CTX *native;
} Context;

const OpenSsl *tls_library(JSContext *ctx)
{
    const OpenSsl *ssl = engine_part(ctx, &ssl_part);
    ssl->ERR_clear_error();
    return ssl;
}

JSValue tls_throw(JSContext *ctx, const OpenSsl *ssl)
{
    unsigned long error = ssl->ERR_get_error();
    const char *reason = error ? ssl->ERR_reason_error_string(error) : NULL;
    if (!reason)
        reason = "internal error";
    int library = ERR_GET_LIB(error);
    char code[128];
    static const char *const libraries[ERR_LIB_SSL + 1] = {
        [ERR_LIB_SSL] = "SSL", [ERR_LIB_PEM] = "OSSL_PEM", [ERR_LIB_X509] = "OSSL_X509", [ERR_LIB_ASN1] = "OSSL_ASN1"};
    snprintf(code, sizeof code, "ERR_%s_%s", library <= ERR_LIB_SSL && libraries[library] ? libraries[library] : "OSSL",
             reason);
    for (char *c = code; *c; c++)
        *c = (char)(*c == ' ' ? '_' : toupper((unsigned char)*c));
    return values_throw(ctx, "Error", code, "%s", reason);
}

static void finalize_context(JSRuntime *rt, JSValue value)
{
    Context *context = JS_GetOpaque(value, context_class);
    if (context)
        context->ssl->SSL_CTX_free(context->native);
    js_free_rt(rt, context);
}

static JSValue create_context(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    int oldest, newest;
    if (JS_ToInt32(ctx, &oldest, argv[0]) || JS_ToInt32(ctx, &newest, argv[1]))
        return JS_EXCEPTION;
    JSValue value = JS_NewObjectClass(ctx, (int)context_class);
    Context *context = JS_IsException(value) ? NULL : js_malloc(ctx, sizeof *context);
    if (context) {
        const OpenSsl *ssl = tls_library(ctx);
        *context = (Context){ssl, ssl->SSL_CTX_new(ssl->TLS_method())};
        JS_SetOpaque(value, context);
        if (context->native && ssl->SSL_CTX_ctrl(context->native, SSL_CTRL_SET_MIN_PROTO_VERSION, oldest, NULL) &&
            ssl->SSL_CTX_ctrl(context->native, SSL_CTRL_SET_MAX_PROTO_VERSION, newest, NULL)) {
            tls_prepare_for_sessions(ssl, context->native);
            return value;
        }
        tls_throw(ctx, ssl);
    }
    JS_FreeValue(ctx, value);
    return JS_EXCEPTION;
}

enum { AUTHORITIES, CERTIFICATES, KEY, REVOCATIONS, DH_PARAMETERS };

static bool use_certificates(const Context *context, BIO *pem, int role)
{
    const OpenSsl *ssl = context->ssl;
    size_t count = 0;
    bool ok = true;
    for (X509 *certificate; ok && (certificate = ssl->PEM_read_bio_X509(pem, NULL, NULL, "")); count++) {
        if (role == AUTHORITIES)
            ok = ssl->X509_STORE_add_cert(ssl->SSL_CTX_get_cert_store(context->native), certificate) &&
                 ssl->SSL_CTX_add_client_CA(context->native, certificate);
        else if (count == 0)
            ok = ssl->SSL_CTX_use_certificate(context->native, certificate);
        else
            ok = ssl->SSL_CTX_ctrl(context->native, SSL_CTRL_CHAIN_CERT, 1, certificate);
        ssl->X509_free(certificate);
    }
    /* As on Node, authorities end at the first that cannot be read, while a chain must be whole. */
    bool is_at_end = ERR_GET_REASON(ssl->ERR_peek_last_error()) == PEM_R_NO_START_LINE;
    return ok && (role == AUTHORITIES || (count > 0 && is_at_end));
}

static bool use_revocations(const Context *context, BIO *pem)
{
    const OpenSsl *ssl = context->ssl;
    X509_STORE *store = ssl->SSL_CTX_get_cert_store(context->native);
    X509_CRL *list = ssl->PEM_read_bio_X509_CRL(pem, NULL, NULL, "");
    bool ok = list && ssl->X509_STORE_add_crl(store, list) &&
              ssl->X509_STORE_set_flags(store, X509_V_FLAG_CRL_CHECK | X509_V_FLAG_CRL_CHECK_ALL);
    ssl->X509_CRL_free(list);
    return ok;
}

static bool use_pem(const Context *context, BIO *pem, int role, const char *passphrase)
{
    const OpenSsl *ssl = context->ssl;
    if (role == AUTHORITIES || role == CERTIFICATES)
        return use_certificates(context, pem, role);
    if (role == REVOCATIONS)
        return use_revocations(context, pem);
    EVP_PKEY *key = role == KEY ? ssl->PEM_read_bio_PrivateKey(pem, NULL, NULL, (void *)passphrase)
                                : ssl->PEM_read_bio_Parameters(pem, NULL);
    bool ok = key && (role == KEY ? ssl->SSL_CTX_use_PrivateKey : ssl->SSL_CTX_set0_tmp_dh_pkey)(context->native, key);
    if (role == KEY || !ok)
        ssl->EVP_PKEY_free(key);
    return ok;
}

static JSValue context_add_pem(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int role)
{
    Context *context = JS_GetOpaque2(ctx, self, context_class);
    const char *passphrase = NULL;
    if (!context || (role == KEY && !(passphrase = JS_ToCString(ctx, argv[1]))))
        return JS_EXCEPTION;
    TextBytes text;
    JSValue result = JS_EXCEPTION;
    if (text_or_bytes(ctx, argv[0], JS_UNDEFINED, &text)) {
        const OpenSsl *ssl = tls_library(ctx);
        BIO *pem = ssl->BIO_new(ssl->BIO_s_mem());
        bool ok =
            pem && ssl->BIO_write_ex(pem, text.data, text.length, NULL) && use_pem(context, pem, role, passphrase);
        result = ok ? JS_UNDEFINED : tls_throw(ctx, ssl);
        ssl->BIO_free(pem);
        text_bytes_free(ctx, &text);
    }
    JS_FreeCString(ctx, passphrase);
    return result;
}

/* A file that cannot be read adds no trust, which each handshake then reports. */
static JSValue context_trust_system(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Context *context = JS_GetOpaque2(ctx, self, context_class);
    const char *files[] = {trust_file(), getenv("NODE_EXTRA_CA_CERTS")};
    for (size_t i = 0; context && i < COUNT_OF(files); i++) {
        if (files[i])
            context->ssl->SSL_CTX_load_verify_file(context->native, files[i]);
    }
    return context ? JS_UNDEFINED : JS_EXCEPTION;
}

enum { CIPHERS, SUITES, GROUPS, SIGNATURES };

static JSValue context_set_list(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int kind)
{
    Context *context = JS_GetOpaque2(ctx, self, context_class);
    const char *list = context ? JS_ToCString(ctx, argv[0]) : NULL;
    if (!list)
        return JS_EXCEPTION;
    const OpenSsl *ssl = tls_library(ctx);
    int control = kind == GROUPS ? SSL_CTRL_SET_GROUPS_LIST : SSL_CTRL_SET_SIGALGS_LIST;
    /* OpenSSL takes an empty list of ciphers, but reports that none matched. */
    bool ok = kind == CIPHERS  ? ssl->SSL_CTX_set_cipher_list(context->native, list) || !*list
              : kind == SUITES ? ssl->SSL_CTX_set_ciphersuites(context->native, list)
                               : ssl->SSL_CTX_ctrl(context->native, control, 0, (void *)list);
    JS_FreeCString(ctx, list);
    if (!ok && kind == GROUPS)
        return values_throw(ctx, "Error", "ERR_CRYPTO_OPERATION_FAILED", "Failed to set ECDH curve");
    return ok ? JS_UNDEFINED : tls_throw(ctx, ssl);
}

enum { OPTIONS, PARTIAL_CHAIN, AUTOMATIC_DH };

static JSValue context_switch_on(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int what)
{
    Context *context = JS_GetOpaque2(ctx, self, context_class);
    int64_t bits = 0;
    if (!context || (what == OPTIONS && JS_ToInt64(ctx, &bits, argv[0])))
        return JS_EXCEPTION;
    const OpenSsl *ssl = context->ssl;
    if (what == OPTIONS)
        ssl->SSL_CTX_set_options(context->native, (uint64_t)bits);
    else if (what == PARTIAL_CHAIN)
        ssl->X509_STORE_set_flags(ssl->SSL_CTX_get_cert_store(context->native), X509_V_FLAG_PARTIAL_CHAIN);
    else
        ssl->SSL_CTX_ctrl(context->native, SSL_CTRL_SET_DH_AUTO, 1, NULL);
    return JS_UNDEFINED;
}

static JSValue context_create_session(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Context *context = JS_GetOpaque2(ctx, self, context_class);
    return context ? tls_new_session(ctx, context->native, argv) : JS_EXCEPTION;
}

static const JSCFunctionListEntry context_members[] = {
    JS_CFUNC_MAGIC_DEF("addAuthorities", 1, context_add_pem, AUTHORITIES),
    JS_CFUNC_MAGIC_DEF("setCertificates", 1, context_add_pem, CERTIFICATES),
    JS_CFUNC_MAGIC_DEF("setKey", 2, context_add_pem, KEY),
    JS_CFUNC_DEF("trustSystem", 0, context_trust_system),
    JS_CFUNC_MAGIC_DEF("addRevocations", 1, context_add_pem, REVOCATIONS),
    JS_CFUNC_MAGIC_DEF("setDhParameters", 1, context_add_pem, DH_PARAMETERS),
    JS_CFUNC_MAGIC_DEF("setCiphers", 1, context_set_list, CIPHERS),
    JS_CFUNC_MAGIC_DEF("setSuites", 1, context_set_list, SUITES),
    JS_CFUNC_MAGIC_DEF("setGroups", 1, context_set_list, GROUPS),
    JS_CFUNC_MAGIC_DEF("setSignatures", 1, context_set_list, SIGNATURES),
    JS_CFUNC_MAGIC_DEF("addOptions", 1, context_switch_on, OPTIONS),
    JS_CFUNC_MAGIC_DEF("allowPartialChain", 0, context_switch_on, PARTIAL_CHAIN),
    JS_CFUNC_MAGIC_DEF("chooseDhParameters", 0, context_switch_on, AUTOMATIC_DH),
    JS_CFUNC_DEF("createSession", 4, context_create_session),
};

static const JSCFunctionListEntry functions[] = {
    JS_CFUNC_DEF("createContext", 2, create_context),
    JS_CFUNC_DEF("describeCertificate", 1, tls_describe_certificate),
};

JSValue tls_binding(JSContext *ctx)
{
    static const JSClassDef definition = {"SecureContext", .finalizer = finalize_context};
    OpenSsl *ssl = engine_part(ctx, &ssl_part);
    if (!ssl)
        return JS_EXCEPTION;
    const char *failure = trust_load("libssl.so.3", SSL_FUNCTIONS(DYNAMIC_NAME), ssl);
    if (failure)
        return values_throw(ctx, "Error", "ERR_RONDO_UNSUPPORTED", "TLS needs OpenSSL 3: %s", failure);
    JSValue prototype =
        values_define_class(ctx, &context_class, &definition, context_members, COUNT_OF(context_members));
    JS_FreeValue(ctx, prototype);
    return !JS_IsException(prototype) && tls_define_session(ctx)
               ? values_new_object(ctx, functions, COUNT_OF(functions))
               : JS_EXCEPTION;
}

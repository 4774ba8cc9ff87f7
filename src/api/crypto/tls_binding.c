/* TLS contexts and certificates. */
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
    snprintf(code, sizeof code, "ERR_%s_%s",
             library == ERR_LIB_SSL   ? "SSL"
             : library == ERR_LIB_PEM ? "OSSL_PEM"
                                      : "OSSL",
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

enum { AUTHORITIES, CERTIFICATES, KEY };

static bool use_pem(const Context *context, BIO *pem, int role, const char *passphrase)
{
    const OpenSsl *ssl = context->ssl;
    if (role == KEY) {
        EVP_PKEY *key = ssl->PEM_read_bio_PrivateKey(pem, NULL, NULL, (void *)passphrase);
        bool ok = key && ssl->SSL_CTX_use_PrivateKey(context->native, key);
        ssl->EVP_PKEY_free(key);
        return ok;
    }
    size_t count = 0;
    bool ok = true;
    for (X509 *certificate; ok && (certificate = ssl->PEM_read_bio_X509(pem, NULL, NULL, "")); count++) {
        if (role == AUTHORITIES)
            ok = ssl->X509_STORE_add_cert(ssl->SSL_CTX_get_cert_store(context->native), certificate);
        else if (count == 0)
            ok = ssl->SSL_CTX_use_certificate(context->native, certificate);
        else
            ok = ssl->SSL_CTX_ctrl(context->native, SSL_CTRL_CHAIN_CERT, 1, certificate);
        ssl->X509_free(certificate);
    }
    return ok && (count > 0 || role == AUTHORITIES);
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

static JSValue context_set_ciphers(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Context *context = JS_GetOpaque2(ctx, self, context_class);
    const char *list = context ? JS_ToCString(ctx, argv[0]) : NULL;
    if (!list)
        return JS_EXCEPTION;
    bool ok = tls_library(ctx)->SSL_CTX_set_cipher_list(context->native, list);
    JS_FreeCString(ctx, list);
    return ok ? JS_UNDEFINED : tls_throw(ctx, context->ssl);
}

static JSValue context_create_session(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    Context *context = JS_GetOpaque2(ctx, self, context_class);
    return context ? tls_new_session(ctx, context->native, argv) : JS_EXCEPTION;
}

/* NULL with an exception. */
static X509 *read_certificate(JSContext *ctx, const OpenSsl *ssl, JSValueConst der)
{
    size_t length;
    const uint8_t *bytes = values_bytes(ctx, der, &length);
    X509 *certificate = bytes ? ssl->d2i_X509(NULL, &bytes, (long)length) : NULL;
    if (bytes && !certificate)
        tls_throw(ctx, ssl);
    return certificate;
}

/* Sets a property to what has been printed since the last call. */
static void set_printed(JSContext *ctx, const OpenSsl *ssl, JSValue *target, const char *name, BIO *printed)
{
    char *text = NULL;
    long length = ssl->BIO_ctrl(printed, BIO_CTRL_INFO, 0, (void *)&text);
    values_set(ctx, target, name, text_from_utf8(ctx, length > 0 ? text : "", (size_t)length));
    ssl->BIO_ctrl(printed, BIO_CTRL_RESET, 0, NULL);
}

static JSValue describe_certificate(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const unsigned long name_style = ASN1_STRFLGS_ESC_CTRL | ASN1_STRFLGS_UTF8_CONVERT | XN_FLAG_SEP_MULTILINE;
    const OpenSsl *ssl = tls_library(ctx);
    X509 *certificate = read_certificate(ctx, ssl, argv[0]);
    if (!certificate)
        return JS_EXCEPTION;
    BIO *out = ssl->BIO_new(ssl->BIO_s_mem());
    JSValue facts = out ? JS_NewObject(ctx) : JS_ThrowOutOfMemory(ctx);
    if (out) {
        ssl->X509_NAME_print_ex(out, ssl->X509_get_subject_name(certificate), 0, name_style);
        set_printed(ctx, ssl, &facts, "subject", out);
        ssl->X509_NAME_print_ex(out, ssl->X509_get_issuer_name(certificate), 0, name_style);
        set_printed(ctx, ssl, &facts, "issuer", out);
        int names = ssl->X509_get_ext_by_NID(certificate, NID_subject_alt_name, -1);
        if (names >= 0)
            ssl->X509V3_EXT_print(out, ssl->X509_get_ext(certificate, names), 0, 0);
        set_printed(ctx, ssl, &facts, "subjectaltname", out);
        ssl->ASN1_TIME_print(out, ssl->X509_get0_notBefore(certificate));
        set_printed(ctx, ssl, &facts, "valid_from", out);
        ssl->ASN1_TIME_print(out, ssl->X509_get0_notAfter(certificate));
        set_printed(ctx, ssl, &facts, "valid_to", out);
    }
    ssl->BIO_free(out);
    ssl->X509_free(certificate);
    return facts;
}

static JSValue covers_host(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    size_t length;
    const char *host = JS_ToCStringLen(ctx, &length, argv[1]);
    const OpenSsl *ssl = tls_library(ctx);
    X509 *certificate = host ? read_certificate(ctx, ssl, argv[0]) : NULL;
    JSValue result = JS_EXCEPTION;
    if (certificate) {
        /* To OpenSSL a leading dot asks for any subdomain. */
        int found = JS_ToBool(ctx, argv[2])
                        ? ssl->X509_check_ip_asc(certificate, host, 0)
                        : host[0] != '.' && ssl->X509_check_host(certificate, host, length, 0, NULL) == 1;
        result = JS_NewBool(ctx, found == 1);
    }
    ssl->X509_free(certificate);
    JS_FreeCString(ctx, host);
    return result;
}

static const JSCFunctionListEntry context_members[] = {
    JS_CFUNC_MAGIC_DEF("addAuthorities", 1, context_add_pem, AUTHORITIES),
    JS_CFUNC_MAGIC_DEF("setCertificates", 1, context_add_pem, CERTIFICATES),
    JS_CFUNC_MAGIC_DEF("setKey", 2, context_add_pem, KEY),
    JS_CFUNC_DEF("trustSystem", 0, context_trust_system),
    JS_CFUNC_DEF("setCiphers", 1, context_set_ciphers),
    JS_CFUNC_DEF("createSession", 4, context_create_session),
};

static const JSCFunctionListEntry functions[] = {
    JS_CFUNC_DEF("createContext", 2, create_context),
    JS_CFUNC_DEF("describeCertificate", 1, describe_certificate),
    JS_CFUNC_DEF("coversHost", 3, covers_host),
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

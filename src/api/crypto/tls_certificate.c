/* What a certificate says. */
#include "api/crypto/tls.h"
#include "api/text/buffer.h"
#include "api/text/text.h"

/* What has been printed since the last call. */
static JSValue take_printed(JSContext *ctx, const OpenSsl *ssl, BIO *printed, Encoding encoding)
{
    char *text = NULL;
    long length = ssl->BIO_ctrl(printed, BIO_CTRL_INFO, 0, (void *)&text);
    JSValue result = text_from_bytes(ctx, (const uint8_t *)(length > 0 ? text : ""), (size_t)length, encoding);
    ssl->BIO_ctrl(printed, BIO_CTRL_RESET, 0, NULL);
    return result;
}

static void print_bytes(const OpenSsl *ssl, BIO *out, const void *bytes, size_t length)
{
    ssl->BIO_write_ex(out, bytes, length, NULL);
}

/* OpenSSL's own printing replaces the bytes of a name that it cannot show, so that one name could pass for another. */
static JSValue describe_alternative(JSContext *ctx, const OpenSsl *ssl, GENERAL_NAME *name, BIO *out)
{
    static const char *const kinds[GEN_RID + 1] = {
        [GEN_DNS] = "DNS:", [GEN_EMAIL] = "email:", [GEN_URI] = "URI:", [GEN_DIRNAME] = "DirName:"};
    const char *kind = kinds[name->type];
    if (kind)
        print_bytes(ssl, out, kind, strlen(kind));
    if (name->type == GEN_DIRNAME)
        ssl->X509_NAME_print_ex(out, name->d.dirn, 0, XN_FLAG_RFC2253 & ~ASN1_STRFLGS_ESC_MSB & ~ASN1_STRFLGS_ESC_CTRL);
    else if (kind)
        print_bytes(ssl, out, name->d.ia5->data, (size_t)name->d.ia5->length);
    else
        ssl->GENERAL_NAME_print(out, name);
    return take_printed(ctx, ssl, out, name->type == GEN_DIRNAME ? ENCODING_UTF8 : ENCODING_LATIN1);
}

static JSValue describe_alternatives(JSContext *ctx, const OpenSsl *ssl, const X509 *certificate, BIO *out)
{
    GENERAL_NAMES *names = ssl->X509_get_ext_d2i(certificate, NID_subject_alt_name, NULL, NULL);
    JSValue list = JS_NewArray(ctx);
    for (int i = 0; i < ssl->OPENSSL_sk_num((OPENSSL_STACK *)names); i++) {
        GENERAL_NAME *name = ssl->OPENSSL_sk_value((OPENSSL_STACK *)names, i);
        values_set_item(ctx, &list, (uint32_t)i, describe_alternative(ctx, ssl, name, out));
    }
    ssl->GENERAL_NAMES_free(names);
    return list;
}

/* As Node has it: an RSA key with its algorithm, a point on a curve alone, and no other. */
static JSValue describe_key(JSContext *ctx, const OpenSsl *ssl, const X509 *certificate)
{
    const EVP_PKEY *key = ssl->X509_get0_pubkey(certificate);
    const ASN1_BIT_STRING *bits = ssl->X509_get0_pubkey_bitstr(certificate);
    if (key && ssl->EVP_PKEY_is_a(key, "EC"))
        return buffer_new(ctx, bits->data, (size_t)bits->length);
    uint8_t *der = NULL;
    int length = key && ssl->EVP_PKEY_is_a(key, "RSA") ? ssl->i2d_PUBKEY(key, &der) : 0;
    JSValue result = length > 0 ? buffer_new(ctx, der, (size_t)length) : JS_UNDEFINED;
    ssl->CRYPTO_free(der, __FILE__, __LINE__);
    return result;
}

JSValue tls_describe_certificate(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const unsigned long name_style = ASN1_STRFLGS_ESC_CTRL | ASN1_STRFLGS_UTF8_CONVERT | XN_FLAG_SEP_MULTILINE;
    const OpenSsl *ssl = tls_library(ctx);
    size_t length;
    const uint8_t *bytes = values_bytes(ctx, argv[0], &length);
    X509 *certificate = bytes ? ssl->d2i_X509(NULL, &bytes, (long)length) : NULL;
    if (!certificate)
        return bytes ? tls_throw(ctx, ssl) : JS_EXCEPTION;
    BIO *out = ssl->BIO_new(ssl->BIO_s_mem());
    JSValue facts = out ? JS_NewObject(ctx) : JS_ThrowOutOfMemory(ctx);
    if (out) {
        ssl->X509_NAME_print_ex(out, ssl->X509_get_subject_name(certificate), 0, name_style);
        values_set(ctx, &facts, "subject", take_printed(ctx, ssl, out, ENCODING_UTF8));
        ssl->X509_NAME_print_ex(out, ssl->X509_get_issuer_name(certificate), 0, name_style);
        values_set(ctx, &facts, "issuer", take_printed(ctx, ssl, out, ENCODING_UTF8));
        values_set(ctx, &facts, "alternatives", describe_alternatives(ctx, ssl, certificate, out));
        values_set(ctx, &facts, "ca", JS_NewBool(ctx, ssl->X509_check_ca(certificate) == 1));
        values_set(ctx, &facts, "pubkey", describe_key(ctx, ssl, certificate));
        ssl->ASN1_TIME_print(out, ssl->X509_get0_notBefore(certificate));
        values_set(ctx, &facts, "valid_from", take_printed(ctx, ssl, out, ENCODING_UTF8));
        ssl->ASN1_TIME_print(out, ssl->X509_get0_notAfter(certificate));
        values_set(ctx, &facts, "valid_to", take_printed(ctx, ssl, out, ENCODING_UTF8));
        ssl->i2a_ASN1_INTEGER(out, ssl->X509_get0_serialNumber(certificate));
        values_set(ctx, &facts, "serialNumber", take_printed(ctx, ssl, out, ENCODING_UTF8));
    }
    ssl->BIO_free(out);
    ssl->X509_free(certificate);
    return facts;
}

/* One end of a TLS connection, between two buffers in memory. */
#include "api/crypto/tls.h"
#include "api/text/buffer.h"
#include "api/text/text.h"

enum { RECORD_SIZE = 16 * 1024 };

typedef struct Session {
    const OpenSsl *ssl;
    SSL *native;
    BIO *input, *output; /* `native` owns them. */
    Bytes protocols, key_log;
} Session;

static JSClassID session_class;

#define VERIFY_ERROR(name)                                                                                             \
    {                                                                                                                  \
        X509_V_ERR_##name, #name                                                                                       \
    }
static const struct {
    long number;
    const char *code;
} verify_errors[] = {
    VERIFY_ERROR(UNABLE_TO_GET_ISSUER_CERT),
    VERIFY_ERROR(UNABLE_TO_GET_ISSUER_CERT_LOCALLY),
    VERIFY_ERROR(UNABLE_TO_VERIFY_LEAF_SIGNATURE),
    VERIFY_ERROR(CERT_SIGNATURE_FAILURE),
    VERIFY_ERROR(CERT_NOT_YET_VALID),
    VERIFY_ERROR(CERT_HAS_EXPIRED),
    VERIFY_ERROR(DEPTH_ZERO_SELF_SIGNED_CERT),
    VERIFY_ERROR(SELF_SIGNED_CERT_IN_CHAIN),
    VERIFY_ERROR(CERT_CHAIN_TOO_LONG),
    VERIFY_ERROR(CERT_REVOKED),
    VERIFY_ERROR(UNABLE_TO_GET_CRL),
    VERIFY_ERROR(CRL_SIGNATURE_FAILURE),
    VERIFY_ERROR(CRL_NOT_YET_VALID),
    VERIFY_ERROR(CRL_HAS_EXPIRED),
    VERIFY_ERROR(INVALID_CA),
    VERIFY_ERROR(PATH_LENGTH_EXCEEDED),
    VERIFY_ERROR(INVALID_PURPOSE),
    VERIFY_ERROR(CERT_UNTRUSTED),
    VERIFY_ERROR(CERT_REJECTED),
};

static void finalize_session(JSRuntime *rt, JSValue value)
{
    Session *session = JS_GetOpaque(value, session_class);
    if (!session)
        return;
    session->ssl->SSL_free(session->native);
    bytes_free(&session->protocols);
    bytes_free(&session->key_log);
    js_free_rt(rt, session);
}

static int select_protocol(SSL *native, const uint8_t **chosen, uint8_t *length, const uint8_t *offered,
                           unsigned offered_length, void *library)
{
    const OpenSsl *ssl = library;
    const Bytes *own = &((Session *)ssl->SSL_get_ex_data(native, 0))->protocols;
    if (!own->length)
        return SSL_TLSEXT_ERR_NOACK;
    int found = ssl->SSL_select_next_proto((uint8_t **)chosen, length, (const uint8_t *)own->data,
                                           (unsigned)own->length, offered, offered_length);
    return found == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_ALERT_FATAL;
}

/* OpenSSL hands this callback no pointer of ours, and the library that it is from is loaded late. */
static _Thread_local Session *shaking_hands;

static void log_key(const SSL *native, const char *line)
{
    if (shaking_hands)
        bytes_format(&shaking_hands->key_log, "%s\n", line);
}

void tls_prepare_for_sessions(const OpenSsl *ssl, SSL_CTX *context)
{
    ssl->SSL_CTX_set_alpn_select_cb(context, select_protocol, (void *)ssl);
    ssl->SSL_CTX_set_keylog_callback(context, log_key);
    /* Sessions are never resumed, and the certificate that was judged must stay the one in use. */
    ssl->SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
    ssl->SSL_CTX_set_num_tickets(context, 0);
    ssl->SSL_CTX_ctrl(context, SSL_CTRL_SET_SESS_CACHE_MODE, SSL_SESS_CACHE_OFF, NULL);
}

/* The handshake goes on, and the library reads the verdict before it lets any data through. */
static int defer_verdict(int ok, X509_STORE_CTX *store)
{
    return 1;
}

static bool start_session(Session *session, SSL_CTX *context, bool is_server, const char *servername,
                          bool asks_for_certificate)
{
    const OpenSsl *ssl = session->ssl;
    SSL *native = session->native = ssl->SSL_new(context);
    if (!native)
        return false;
    session->input = ssl->BIO_new(ssl->BIO_s_mem());
    session->output = ssl->BIO_new(ssl->BIO_s_mem());
    ssl->SSL_set_bio(native, session->input, session->output);
    if (!session->input || !session->output || !ssl->SSL_set_ex_data(native, 0, session))
        return false;
    ssl->SSL_set_verify(native, !is_server || asks_for_certificate ? SSL_VERIFY_PEER : SSL_VERIFY_NONE, defer_verdict);
    (is_server ? ssl->SSL_set_accept_state : ssl->SSL_set_connect_state)(native);
    if (is_server)
        return true;
    return (!*servername ||
            ssl->SSL_ctrl(native, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name, (void *)servername)) &&
           ssl->SSL_set_alpn_protos(native, (const uint8_t *)session->protocols.data,
                                    (unsigned)session->protocols.length) == 0;
}

JSValue tls_new_session(JSContext *ctx, SSL_CTX *context, JSValueConst *argv)
{
    size_t length;
    const char *servername = JS_ToCString(ctx, argv[1]);
    const uint8_t *protocols = servername ? values_bytes(ctx, argv[2], &length) : NULL;
    JSValue value = protocols ? JS_NewObjectClass(ctx, (int)session_class) : JS_EXCEPTION;
    Session *session = JS_IsException(value) ? NULL : js_mallocz(ctx, sizeof *session);
    bool ok = false;
    if (session) {
        session->ssl = tls_library(ctx);
        JS_SetOpaque(value, session);
        ok = bytes_append(&session->protocols, protocols, length) &&
             start_session(session, context, JS_ToBool(ctx, argv[0]), servername, JS_ToBool(ctx, argv[3]));
        if (!ok)
            tls_throw(ctx, session->ssl);
    }
    JS_FreeCString(ctx, servername);
    if (!ok)
        JS_FreeValue(ctx, value);
    return ok ? value : JS_EXCEPTION;
}

/* What a call that made no progress comes to: `waiting`, `closed`, or an exception. */
static JSValue stalled(JSContext *ctx, const Session *session, int result, JSValue waiting, JSValue closed)
{
    int reason = session->ssl->SSL_get_error(session->native, result);
    return reason == SSL_ERROR_WANT_READ     ? waiting
           : reason == SSL_ERROR_ZERO_RETURN ? closed
                                             : tls_throw(ctx, session->ssl);
}

static JSValue describe_distrust(JSContext *ctx, const Session *session, long verdict)
{
    const char *code = "UNSPECIFIED";
    for (size_t i = 0; i < COUNT_OF(verify_errors); i++) {
        if (verify_errors[i].number == verdict)
            code = verify_errors[i].code;
    }
    JSValue pair = JS_NewArray(ctx);
    values_set_item(ctx, &pair, 0, JS_NewString(ctx, code));
    values_set_item(ctx, &pair, 1, JS_NewString(ctx, session->ssl->X509_verify_cert_error_string(verdict)));
    return pair;
}

/* The chain by which the other end was judged, from its own certificate on. */
static JSValue describe_chain(JSContext *ctx, const Session *session)
{
    const OpenSsl *ssl = session->ssl;
    const OPENSSL_STACK *chain = (OPENSSL_STACK *)ssl->SSL_get0_verified_chain(session->native);
    JSValue list = JS_NewArray(ctx);
    for (int i = 0; i < ssl->OPENSSL_sk_num(chain); i++) {
        uint8_t *der = NULL;
        int length = ssl->i2d_X509(ssl->OPENSSL_sk_value(chain, i), &der);
        values_set_item(ctx, &list, (uint32_t)i,
                        length > 0 ? buffer_new(ctx, der, (size_t)length) : tls_throw(ctx, ssl));
        ssl->CRYPTO_free(der, __FILE__, __LINE__);
    }
    return list;
}

static JSValue describe_session(JSContext *ctx, const Session *session)
{
    const OpenSsl *ssl = session->ssl;
    const SSL_CIPHER *cipher = ssl->SSL_get_current_cipher(session->native);
    const char *servername = ssl->SSL_get_servername(session->native, TLSEXT_NAMETYPE_host_name);
    const X509 *certificate = ssl->SSL_get0_peer_certificate(session->native);
    const uint8_t *protocol;
    unsigned protocol_length;
    ssl->SSL_get0_alpn_selected(session->native, &protocol, &protocol_length);

    JSValue facts = JS_NewObject(ctx);
    values_set(ctx, &facts, "protocol", JS_NewString(ctx, ssl->SSL_get_version(session->native)));
    values_set(ctx, &facts, "cipher", JS_NewString(ctx, ssl->SSL_CIPHER_get_name(cipher)));
    values_set(ctx, &facts, "standardName", JS_NewString(ctx, ssl->SSL_CIPHER_standard_name(cipher)));
    values_set(ctx, &facts, "alpn", text_from_utf8(ctx, protocol ? protocol : (const uint8_t *)"", protocol_length));
    if (servername)
        values_set(ctx, &facts, "servername", text_from_utf8(ctx, servername, strlen(servername)));
    values_set(ctx, &facts, "chain", describe_chain(ctx, session));
    EVP_PKEY *key = NULL;
    if (ssl->SSL_ctrl(session->native, SSL_CTRL_GET_PEER_TMP_KEY, 0, (void *)&key) && ssl->EVP_PKEY_is_a(key, "DH"))
        values_set(ctx, &facts, "dhBits", JS_NewInt32(ctx, ssl->EVP_PKEY_get_bits(key)));
    ssl->EVP_PKEY_free(key);
    long verdict = certificate ? ssl->SSL_get_verify_result(session->native) : X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT;
    if (verdict != X509_V_OK)
        values_set(ctx, &facts, "distrust", describe_distrust(ctx, session, verdict));
    return facts;
}

static JSValue take_output(JSContext *ctx, const Session *session)
{
    char *bytes;
    long length = session->ssl->BIO_ctrl(session->output, BIO_CTRL_INFO, 0, (void *)&bytes);
    JSValue output = length > 0 ? buffer_new(ctx, bytes, (size_t)length) : JS_UNDEFINED;
    session->ssl->BIO_ctrl(session->output, BIO_CTRL_RESET, 0, NULL);
    return output;
}

enum { FEED, WRITE, TAKE_OUTPUT, TAKE_KEY_LOG, HANDSHAKE, READ, SHUTDOWN, DESCRIBE };

static JSValue session_put(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int operation)
{
    const Session *session = JS_GetOpaque2(ctx, self, session_class);
    TextBytes text;
    if (!session || !text_or_bytes(ctx, argv[0], argv[1], &text))
        return JS_EXCEPTION;
    const OpenSsl *ssl = tls_library(ctx);
    size_t written;
    bool ok =
        !text.length || (operation == FEED ? ssl->BIO_write_ex(session->input, text.data, text.length, &written)
                                           : ssl->SSL_write_ex(session->native, text.data, text.length, &written));
    text_bytes_free(ctx, &text);
    return ok ? JS_UNDEFINED : tls_throw(ctx, ssl);
}

static JSValue session_operation(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int operation)
{
    Session *session = JS_GetOpaque2(ctx, self, session_class);
    if (!session)
        return JS_EXCEPTION;
    const OpenSsl *ssl = tls_library(ctx);
    switch (operation) {
    case TAKE_OUTPUT:
        return take_output(ctx, session);
    case TAKE_KEY_LOG: {
        JSValue lines = JS_NewString(ctx, bytes_text(&session->key_log));
        bytes_free(&session->key_log);
        return lines;
    }
    case HANDSHAKE: {
        shaking_hands = session;
        int result = ssl->SSL_do_handshake(session->native);
        shaking_hands = NULL;
        return result == 1 ? JS_TRUE : stalled(ctx, session, result, JS_FALSE, JS_FALSE);
    }
    case READ: {
        char record[RECORD_SIZE];
        size_t length;
        return ssl->SSL_read_ex(session->native, record, sizeof record, &length)
                   ? buffer_new(ctx, record, length)
                   : stalled(ctx, session, 0, JS_UNDEFINED, JS_NULL);
    }
    case SHUTDOWN:
        ssl->SSL_shutdown(session->native);
        return JS_UNDEFINED;
    default:
        return describe_session(ctx, session);
    }
}

static JSValue session_expect_host(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    const Session *session = JS_GetOpaque2(ctx, self, session_class);
    const char *host = session ? JS_ToCString(ctx, argv[0]) : NULL;
    if (!host)
        return JS_EXCEPTION;
    bool ok = tls_library(ctx)->SSL_set1_host(session->native, host);
    JS_FreeCString(ctx, host);
    return ok ? JS_UNDEFINED : tls_throw(ctx, session->ssl);
}

static const JSCFunctionListEntry members[] = {
    JS_CFUNC_DEF("expectHost", 1, session_expect_host),
    JS_CFUNC_MAGIC_DEF("feed", 2, session_put, FEED),
    JS_CFUNC_MAGIC_DEF("write", 2, session_put, WRITE),
    JS_CFUNC_MAGIC_DEF("takeOutput", 0, session_operation, TAKE_OUTPUT),
    JS_CFUNC_MAGIC_DEF("takeKeyLog", 0, session_operation, TAKE_KEY_LOG),
    JS_CFUNC_MAGIC_DEF("handshake", 0, session_operation, HANDSHAKE),
    JS_CFUNC_MAGIC_DEF("read", 0, session_operation, READ),
    JS_CFUNC_MAGIC_DEF("shutdown", 0, session_operation, SHUTDOWN),
    JS_CFUNC_MAGIC_DEF("describe", 0, session_operation, DESCRIBE),
};

bool tls_define_session(JSContext *ctx)
{
    static const JSClassDef definition = {"TLSSession", .finalizer = finalize_session};
    JSValue prototype = values_define_class(ctx, &session_class, &definition, members, COUNT_OF(members));
    JS_FreeValue(ctx, prototype);
    return !JS_IsException(prototype);
}

/* What the files of the `tls` binding share: OpenSSL, loaded on first use. */
#pragma once

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "base/dynamic.h"
#include "engine/values.h"

/* clang-format off */
#define SSL_FUNCTIONS(X) \
    X(ASN1_TIME_print) X(BIO_ctrl) X(BIO_free) X(BIO_new) X(BIO_s_mem) X(BIO_write_ex) X(CRYPTO_free) \
    X(ERR_clear_error) X(ERR_get_error) X(ERR_peek_last_error) X(ERR_reason_error_string) X(EVP_PKEY_free) \
    X(EVP_PKEY_get_bits) X(EVP_PKEY_is_a) X(GENERAL_NAMES_free) X(GENERAL_NAME_print) X(OPENSSL_sk_num) \
    X(OPENSSL_sk_value) X(PEM_read_bio_Parameters) X(PEM_read_bio_PrivateKey) X(PEM_read_bio_X509) \
    X(PEM_read_bio_X509_CRL) X(SSL_CIPHER_get_name) X(SSL_CIPHER_standard_name) X(SSL_CTX_add_client_CA) \
    X(SSL_CTX_ctrl) X(SSL_CTX_free) X(SSL_CTX_get_cert_store) X(SSL_CTX_load_verify_file) X(SSL_CTX_new) \
    X(SSL_CTX_set0_tmp_dh_pkey) X(SSL_CTX_set_alpn_select_cb) X(SSL_CTX_set_cipher_list) X(SSL_CTX_set_ciphersuites) \
    X(SSL_CTX_set_keylog_callback) \
    X(SSL_CTX_set_num_tickets) X(SSL_CTX_set_options) X(SSL_CTX_use_PrivateKey) X(SSL_CTX_use_certificate) X(SSL_ctrl) \
    X(SSL_do_handshake) X(SSL_free) X(SSL_get0_alpn_selected) X(SSL_get0_peer_certificate) X(SSL_get0_verified_chain) \
    X(SSL_get_current_cipher) X(SSL_get_error) X(SSL_get_ex_data) X(SSL_get_servername) X(SSL_get_verify_result) \
    X(SSL_get_version) X(SSL_new) X(SSL_read_ex) X(SSL_select_next_proto) X(SSL_set_accept_state) \
    X(SSL_set_alpn_protos) X(SSL_set_bio) X(SSL_set_connect_state) X(SSL_set_ex_data) X(SSL_set_verify) \
    X(SSL_set1_host) X(SSL_shutdown) X(SSL_write_ex) X(TLS_method) X(X509_CRL_free) X(X509_NAME_print_ex) \
    X(X509_STORE_add_cert) \
    X(X509_STORE_add_crl) X(X509_STORE_set_flags) X(X509_check_ca) X(X509_free) X(X509_get0_notAfter) \
    X(X509_get0_notBefore) X(X509_get0_pubkey) X(X509_get0_pubkey_bitstr) X(X509_get0_serialNumber) \
    X(X509_get_ext_d2i) X(X509_get_issuer_name) X(X509_get_subject_name) X(X509_verify_cert_error_string) X(d2i_X509) \
    X(i2a_ASN1_INTEGER) X(i2d_PUBKEY) X(i2d_X509)
/* clang-format on */

typedef struct OpenSsl {
    SSL_FUNCTIONS(DYNAMIC_FIELD)
} OpenSsl;

/* The binding has loaded it. Its queue of errors is emptied, so ask for it before each operation. */
const OpenSsl *tls_library(JSContext *ctx);

/* Throws the oldest of OpenSSL's errors, with a code such as ERR_SSL_WRONG_VERSION_NUMBER. */
JSValue tls_throw(JSContext *ctx, const OpenSsl *ssl);

bool tls_define_session(JSContext *ctx);
void tls_prepare_for_sessions(const OpenSsl *ssl, SSL_CTX *context);

/* Takes the arguments of `createSession`. */
JSValue tls_new_session(JSContext *ctx, SSL_CTX *context, JSValueConst *argv);

JSValue tls_describe_certificate(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv);

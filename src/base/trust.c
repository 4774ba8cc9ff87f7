#include "base/trust.h"

#include <openssl/crypto.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/dynamic.h"
#include "base/list.h"

const char *trust_file(void)
{
    /* One that cannot be read means no trust, and not the system's. */
    const char *chosen = getenv("SSL_CERT_FILE");
    if (chosen && *chosen)
        return chosen;
    const char *places[] = {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                            "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (access(places[i], R_OK) == 0)
            return places[i];
    }
    return NULL;
}

const char *trust_load(const char *file, const char *names, void *table)
{
    struct {
        DYNAMIC_FIELD(OPENSSL_init_crypto)
    } crypto;
    const char *failure = dynamic_load("libcrypto.so.3", DYNAMIC_NAME(OPENSSL_init_crypto), &crypto);
    if (failure)
        return failure;
    /* The first such call decides for the process. */
    if (!getenv("OPENSSL_CONF"))
        crypto.OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
    return dynamic_load(file, names, table);
}

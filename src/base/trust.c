#include "base/trust.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/list.h"

const char *trust_file(void)
{
    const char *places[] = {getenv("SSL_CERT_FILE"), "/etc/ssl/certs/ca-certificates.crt",
                            "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (places[i] && access(places[i], R_OK) == 0)
            return places[i];
    }
    return NULL;
}

/* The defaults of OpenSSL and libcurl name the place where they were built. An installed copy does not have that
 * folder, and somebody else may make it. */
#pragma once

/* The file of the certificate authorities that this system trusts, or NULL. */
const char *trust_file(void);

/* As dynamic_load, for OpenSSL or a library that uses it. It reads no configuration but what OPENSSL_CONF names. */
const char *trust_load(const char *file, const char *names, void *table);

#pragma once

/* The file of the certificate authorities that this system trusts, or NULL. The libraries' own defaults name the
 * place where they were built, which an installed copy does not have. */
const char *trust_file(void);

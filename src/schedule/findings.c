#include "schedule/findings.h"

enum { LONGEST_FAILURE = 64 << 10, MOST_FAILURE_BYTES = 512 << 10 };

void findings_add_failure(Findings *findings, const char *text, size_t length)
{
    if (findings->failures.length > MOST_FAILURE_BYTES)
        return;
    length = length < LONGEST_FAILURE ? length : LONGEST_FAILURE;
    char *copy = bytes_extend(&findings->failures, length + 1);
    if (!copy)
        return;
    for (size_t i = 0; i < length; i++)
        copy[i] = (char)(text[i] ? text[i] : '?');
    copy[length] = '\0';
}

void findings_free(Findings *findings)
{
    bytes_free(&findings->failures);
    bytes_free(&findings->unfinished);
    bytes_free(&findings->lack);
    bytes_free(&findings->never_fired);
    bytes_free(&findings->bundles);
    bytes_free(&findings->shortfall);
}

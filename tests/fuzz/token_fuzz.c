/* A token that is accepted must be written back as one that reads the same. */
#include <stdlib.h>

#include "explore/token.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Bytes text = {0}, again = {0}, problem = {0};
    bytes_append(&text, data, size);
    Names names = {0};
    Token token, reread = {0};
    if (token_read(bytes_text(&text), &token, &names, &problem)) {
        token_write(&again, &token, &names);
        if (!token_read(bytes_text(&again), &reread, &names, &problem) ||
            reread.departures.length != token.departures.length)
            abort();
    } else if (!problem.length) {
        abort();
    }
    Bytes *all[] = {&text, &again, &problem, &token.departures, &reread.departures};
    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++)
        bytes_free(all[i]);
    names_free(&names);
    return 0;
}

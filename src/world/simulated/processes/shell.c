/* The simple commands of https://pubs.opengroup.org/onlinepubs/9799919799/utilities/V3_chap02.html, which a shell only
 * splits into words and runs. */
#include <ctype.h>

#include "world/simulated/processes/processes.h"

#define BLANKS " \t"
#define OPERATORS "|&;<>()`\n"
#define PATTERNS "*?[{#~"

/* Returns what follows the variable that `at` is the `$` of, or NULL if it is some other expansion. */
static const char *expand(const char *at, char *const *environment, bool is_quoted, Bytes *words)
{
    bool has_braces = *++at == '{';
    const char *name = at += has_braces;
    while (isalpha((unsigned char)*at) || *at == '_' || (at > name && isdigit((unsigned char)*at)))
        at++;
    const char *value = environment_find(environment, name, (size_t)(at - name));
    bool is_one_word = is_quoted || (value && *value && !strpbrk(value, BLANKS "\n" PATTERNS));
    if (value)
        bytes_append_text(words, value);
    return at > name && is_one_word && (!has_braces || *at++ == '}') ? at : NULL;
}

bool shell_split(const char *command, char *const *environment, Bytes *words)
{
    bool is_simple = true, is_in_word = false;
    char quote = 0;
    command += strncmp(command, "exec ", strlen("exec ")) == 0 ? strlen("exec ") : 0;
    for (const char *at = command, *next; *at; at = next) {
        next = at + 1;
        if (!quote && strchr(BLANKS OPERATORS, *at)) {
            is_simple &= strchr(BLANKS, *at) != NULL;
            bytes_append(words, "", is_in_word);
            is_in_word = false;
            continue;
        }
        is_in_word = true;
        if (quote ? *at == quote : *at == '"' || *at == '\'') {
            quote = (char)(quote ? 0 : *at);
        } else if (quote != '\'' && *at == '\\' && *next && (!quote || strchr("$`\"\\\n", *next))) {
            is_simple &= *next != '\n';
            bytes_append(words, next++, 1);
        } else if (quote != '\'' && *at == '$') {
            const char *after = expand(at, environment, quote, words);
            is_simple &= after != NULL;
            next = after ? after : next;
        } else {
            is_simple &= quote ? quote == '\'' || *at != '`' : !strchr(PATTERNS, *at);
            bytes_append(words, at, 1);
        }
    }
    bytes_append(words, "", is_in_word);
    return is_simple && !quote && words->length && !strchr(bytes_text(words), '=');
}

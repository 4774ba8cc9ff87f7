#include "api/process/node_options.h"

#include <string.h>

#include "base/list.h"

enum { FOR_PROCESS = ON_COMMAND_LINE | IN_ENVIRONMENT, ANYWHERE = FOR_PROCESS | IN_WORKER };

const NodeOptionKind node_option_kinds[] = {
    {"--eval", "CODE", ON_COMMAND_LINE | IN_WORKER, NULL},
    {"--print", "CODE", ON_COMMAND_LINE | IN_WORKER, "like -e, and print the result; -p for short"},
    {"--require", "MODULE", ANYWHERE, "require MODULE first; -r for short"},
    {"--import", "MODULE", ANYWHERE, "import MODULE first"},
    {"--conditions", "NAME", ANYWHERE, "also match NAME in a package's exports; -C for short"},
    {"--env-file", "FILE", ON_COMMAND_LINE, "add the variables in FILE to the environment"},
    {"--env-file-if-exists", "FILE", ON_COMMAND_LINE, NULL},
    {"--input-type", "commonjs|module", ANYWHERE, NULL},
    {"--unhandled-rejections", "throw|strict|warn|warn-with-error-code|none", ANYWHERE, NULL},
    {"--enable-source-maps", NULL, ANYWHERE, NULL},
    {"--stack-trace-limit", "N", ANYWHERE, NULL},
    {"--max-old-space-size", "N", FOR_PROCESS, NULL},
    {"--expose-gc", NULL, FOR_PROCESS, NULL},
    {"--title", "TEXT", FOR_PROCESS, NULL},

    {"--no-warnings", NULL, ANYWHERE, NULL},
    {"--disable-warning", "CODE", ANYWHERE, NULL},
    {"--trace-warnings", NULL, ANYWHERE, NULL},
    {"--redirect-warnings", "FILE", ANYWHERE, NULL},
    {"--pending-deprecation", NULL, ANYWHERE, NULL},
    {"--no-deprecation", NULL, ANYWHERE, NULL},
    {"--throw-deprecation", NULL, ANYWHERE, NULL},
    {"--trace-deprecation", NULL, ANYWHERE, NULL},

    {"--dns-result-order", "verbatim|ipv4first|ipv6first", ANYWHERE, NULL},
    {"--no-network-family-autoselection", NULL, ANYWHERE, NULL},
    {"--max-http-header-size", "N", ANYWHERE, NULL},
    {"--tls-cipher-list", "LIST", FOR_PROCESS, NULL},
    {"--tls-min-v1.0", NULL, ANYWHERE, NULL},
    {"--tls-min-v1.1", NULL, ANYWHERE, NULL},
    {"--tls-min-v1.2", NULL, ANYWHERE, NULL},
    {"--tls-min-v1.3", NULL, ANYWHERE, NULL},
    {"--tls-max-v1.2", NULL, ANYWHERE, NULL},
    {"--tls-max-v1.3", NULL, ANYWHERE, NULL},

    {"--test-name-pattern", "REGEX", ANYWHERE, "run only the node:test tests that match"},
    {"--test-skip-pattern", "REGEX", ANYWHERE, "skip the node:test tests that match"},
    {"--test-reporter", "NAME", ANYWHERE, "spec, tap, dot, junit or a module"},
    {"--test-reporter-destination", "FILE", ANYWHERE, NULL},
    {"--test", NULL, ON_COMMAND_LINE, "run node:test files once each, as Node does"},
    {"--test-isolation", "process|none", FOR_PROCESS, NULL},
    {"--experimental-test-isolation", "process|none", FOR_PROCESS, NULL},
    {"--test-concurrency", "N", FOR_PROCESS, NULL},
    {"--test-shard", "I/N", FOR_PROCESS, NULL},
    {"--test-only", NULL, ANYWHERE, NULL},
    {"--test-timeout", "N", ANYWHERE, NULL},
    {"--test-force-exit", NULL, ANYWHERE, NULL},
    {"--test-global-setup", "MODULE", ANYWHERE, NULL},
    {"--test-update-snapshots", NULL, ANYWHERE, NULL},
    {"--test-randomize", NULL, ANYWHERE, NULL},
    {"--test-random-seed", "SEED", ANYWHERE, NULL},
    {"--experimental-test-tag-filter", "EXPRESSION", ANYWHERE, NULL},

    /* These ask for what is so in any case. */
    {"--zero-fill-buffers", NULL, FOR_PROCESS, NULL},
    {"--no-addons", NULL, ANYWHERE, NULL},
    {"--use-openssl-ca", NULL, FOR_PROCESS, NULL},
    {"--use-system-ca", NULL, ANYWHERE, NULL},
    /* These switch on an API, which is either there without them or throws when it is used. */
    {"--experimental-detect-module", NULL, ANYWHERE, NULL},
    {"--experimental-fetch", NULL, ANYWHERE, NULL},
    {"--experimental-json-modules", NULL, ANYWHERE, NULL},
    {"--experimental-modules", NULL, ANYWHERE, NULL},
    {"--experimental-require-module", NULL, ANYWHERE, NULL},
    {"--experimental-strip-types", NULL, ANYWHERE, NULL},
    {"--experimental-test-module-mocks", NULL, ANYWHERE, NULL},
    {"--experimental-vm-modules", NULL, ANYWHERE, NULL},
    /* It tunes a part of V8's collector that no program can see. */
    {"--max-semi-space-size", "N", FOR_PROCESS, NULL},
    {0},
};

/* Node takes `_` for `-` inside a name. */
static bool names(const char *word, const char *name)
{
    size_t at = 0;
    while (name[at] && (word[at] == name[at] || (at > 1 && word[at] == '_' && name[at] == '-')))
        at++;
    return !name[at] && (!word[at] || word[at] == '=');
}

static const NodeOptionKind *find_kind(const char *word)
{
    static const char *const aliases[][2] = {
        {"-e", "--eval"}, {"-p", "--print"}, {"-pe", "--print"}, {"-r", "--require"}, {"-C", "--conditions"}};
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (names(word, aliases[i][0]))
            word = aliases[i][1];
    }
    for (const NodeOptionKind *kind = node_option_kinds; kind->name; kind++) {
        if (names(word, kind->name))
            return kind;
    }
    return NULL;
}

bool node_option_exists(const char *word)
{
    return find_kind(word) != NULL;
}

static bool fits(const char *wanted, const char *value)
{
    size_t length = strlen(value);
    if (strcmp(wanted, "N") == 0)
        return length > 0 && length < 10 && strspn(value, "0123456789") == length;
    if (!strchr(wanted, '|'))
        return true;
    for (const char *choice = wanted; *choice; choice += strspn(choice, "|")) {
        size_t width = strcspn(choice, "|");
        if (width == length && strncmp(choice, value, length) == 0)
            return true;
        choice += width;
    }
    return false;
}

char **node_option_read(char **words, OptionPlace place, Bytes *options, Bytes *problem)
{
    const char *word = *words++, *equals = strchr(word, '=');
    int length = (int)strcspn(word, "=");
    const NodeOptionKind *kind = find_kind(word);
    if (!kind || !(kind->places & (int)place)) {
        bytes_format(problem, kind ? "%.*s is not allowed there" : "%.*s is no option that rondo has", length, word);
        return NULL;
    }
    if (!kind->value && equals) {
        bytes_format(problem, "%.*s takes no value", length, word);
        return NULL;
    }
    if (equals && !equals[1]) {
        bytes_format(problem, "%s requires an argument", word);
        return NULL;
    }
    /* `-p -e CODE` is `-p CODE`. */
    if (!equals && *words && strcmp(kind->name, "--print") == 0 && (names(*words, "-e") || names(*words, "--eval")))
        equals = strchr(*words++, '=');
    NodeOption option = {kind->name, !kind->value ? NULL : equals ? equals + 1 : *words++};
    if (kind->value && !option.value) {
        bytes_format(problem, "%.*s needs %s after it", length, word, kind->value);
        return NULL;
    }
    if (kind->value && !fits(kind->value, option.value)) {
        bytes_format(problem, "invalid value for %s: '%s' is not %s", kind->name, option.value,
                     strcmp(kind->value, "N") == 0 ? "a whole number" : kind->value);
        return NULL;
    }
    bytes_append(options, &option, sizeof option);
    return words;
}

/* Spaces part words, double quotes join them, and inside quotes a backslash protects what follows. */
static bool split(char *text, Bytes *words)
{
    while (*(text += strspn(text, " "))) {
        char *end = text;
        bytes_append(words, (void *)&end, sizeof end);
        bool is_quoted = false;
        for (; *text && (is_quoted || *text != ' '); text++) {
            if (*text == '"')
                is_quoted = !is_quoted;
            else if (is_quoted && *text == '\\' && text[1])
                *end++ = *++text;
            else
                *end++ = *text;
        }
        if (is_quoted)
            return false;
        text += *text != '\0';
        *end = '\0';
    }
    return true;
}

bool node_options_read_text(char *text, Bytes *options, Bytes *problem)
{
    Bytes list = {0};
    bool is_whole = split(text, &list);
    if (!is_whole)
        bytes_append_text(problem, "a quote is not closed");
    bytes_append(&list, (void *)&(char *){NULL}, sizeof(char *));
    char **words = is_whole && !list.failed ? BYTES_ITEMS(&list, char *) : NULL;
    while (words && *words)
        words = node_option_read(words, IN_ENVIRONMENT, options, problem);
    bool is_right = words != NULL;
    bytes_free(&list);
    return is_right;
}

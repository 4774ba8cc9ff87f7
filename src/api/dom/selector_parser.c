#include <stdlib.h>

#include "api/dom/selectors.h"

enum { WEIGHT_TYPE = 1, WEIGHT_CLASS = 1 << 10, WEIGHT_ID = 1 << 20 };

typedef struct Parser {
    JSContext *ctx;
    const char *at, *end;
    Selector *selector;
    Bytes word; /* The last name or string that was read. */
    int depth, compounds;
    bool in_has, out_of_memory;
    const char *limit; /* The one that was passed. */
    uint32_t specificity;
} Parser;

static void *allocate(Parser *parser, size_t size)
{
    void *block = calloc(1, size);
    if (block && bytes_append(&parser->selector->blocks, (const void *)&block, sizeof block))
        return block;
    free(block);
    parser->out_of_memory = true;
    return NULL;
}

static JSAtom keep_word(Parser *parser, bool lower)
{
    const char *text = bytes_text(&parser->word);
    size_t length = parser->word.failed ? 0 : parser->word.length;
    JSAtom atom = lower ? name_lower(parser->ctx, text, length) : JS_NewAtomLen(parser->ctx, text, length);
    if (atom && bytes_append(&parser->selector->atoms, &atom, sizeof atom))
        return atom;
    JS_FreeAtom(parser->ctx, atom);
    parser->out_of_memory = true;
    return JS_ATOM_NULL;
}

static bool keep_value(Parser *parser, Test *test)
{
    char *value = allocate(parser, parser->word.length + 1);
    if (value && parser->word.length)
        memcpy(value, parser->word.data, parser->word.length);
    test->value = value;
    test->length = parser->word.length;
    return value != NULL;
}

/* Returns the next character. */
static char skip_comments(Parser *parser)
{
    while (parser->at[0] == '/' && parser->at[1] == '*') {
        const char *close = strstr(parser->at + 2, "*/");
        parser->at = close ? close + 2 : parser->end;
    }
    return *parser->at;
}

/* Returns whether there was any white space, which comments are not. */
static bool skip_space(Parser *parser)
{
    bool spaced = false;
    for (; is_html_space(skip_comments(parser)); parser->at++)
        spaced = true;
    return spaced;
}

static bool take(Parser *parser, char c)
{
    if (*parser->at != c)
        return false;
    parser->at++;
    return true;
}

/* The end of the text closes whatever is open. */
static bool take_closer(Parser *parser, char c)
{
    skip_space(parser);
    return take(parser, c) || parser->at == parser->end;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static int hex_value(char c)
{
    c = ascii_lower(c);
    return is_digit(c) ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

static void append_code_point(Bytes *word, uint32_t point)
{
    if (!point || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff))
        point = 0xfffd;
    int trailing = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    uint8_t bytes[4] = {(uint8_t)((trailing ? 0xff80 >> trailing : 0) | point >> 6 * trailing)};
    for (int i = 1; i <= trailing; i++)
        bytes[i] = 0x80 | (point >> 6 * (trailing - i) & 0x3f);
    bytes_append(word, bytes, (size_t)trailing + 1);
}

/* One character of a name or a string, which may be escaped. */
static void read_character(Parser *parser)
{
    if (take(parser, '\\') && (hex_value(*parser->at) >= 0 || parser->at == parser->end)) {
        uint32_t point = 0;
        for (int i = 0; i < 6 && hex_value(*parser->at) >= 0; i++)
            point = point * 16 + (uint32_t)hex_value(*parser->at++);
        parser->at += is_html_space(*parser->at);
        append_code_point(&parser->word, point);
    } else {
        bytes_append(&parser->word, parser->at++, 1);
    }
}

static bool starts_name(const char *at)
{
    char c = ascii_lower(*at);
    return (c >= 'a' && c <= 'z') || c == '_' || (uint8_t)c >= 0x80 || (c == '\\' && at[1] != '\n');
}

static bool read_name(Parser *parser)
{
    const char *at = parser->at;
    if (!starts_name(at) && !(at[0] == '-' && (at[1] == '-' || starts_name(at + 1))))
        return false;
    parser->word.length = 0;
    while (starts_name(parser->at) || is_digit(*parser->at) || *parser->at == '-')
        read_character(parser);
    return true;
}

/* The same in lower case, or an empty string. */
static const char *read_keyword(Parser *parser)
{
    if (!read_name(parser))
        return "";
    for (size_t i = 0; i < parser->word.length; i++)
        parser->word.data[i] = ascii_lower(parser->word.data[i]);
    return bytes_text(&parser->word);
}

static bool read_name_or_string(Parser *parser)
{
    char quote = *parser->at;
    if (!take(parser, '"') && !take(parser, '\''))
        return read_name(parser);
    parser->word.length = 0;
    while (parser->at < parser->end && !take(parser, quote)) {
        if (*parser->at == '\n')
            return false;
        if (parser->at[0] == '\\' && parser->at[1] == '\n')
            parser->at += 2;
        else
            read_character(parser);
    }
    return true;
}

static bool take_any_namespace(Parser *parser)
{
    bool is_there = parser->at[0] == '*' && parser->at[1] == '|';
    parser->at += is_there ? 2 : 0;
    return is_there;
}

static bool read_attribute(Parser *parser, Test *test)
{
    /* https://html.spec.whatwg.org/multipage/semantics-other.html#case-sensitivity-of-selectors */
    static const char caseless[] = " accept align charset checked defer dir disabled enctype hreflang http-equiv lang "
                                   "media method multiple readonly rel scope selected shape target type valign ";
    skip_space(parser);
    if (!(test->any_namespace = take_any_namespace(parser)))
        take(parser, '|');
    if (!read_name(parser))
        return false;
    test->kind = TEST_ATTRIBUTE;
    test->name = keep_word(parser, false);
    test->lower = keep_word(parser, true);
    test->ignores_case = words_include(caseless, bytes_text(&parser->word), parser->word.length);
    if (take_closer(parser, ']'))
        return true;

    test->relation = *parser->at;
    if (test->relation && strchr("~|^$*", test->relation))
        parser->at++;
    if (!take(parser, '='))
        return false;
    skip_space(parser);
    if (!read_name_or_string(parser) || !keep_value(parser, test))
        return false;
    skip_space(parser);
    const char *modifier = read_keyword(parser);
    if (*modifier)
        test->ignores_case = *modifier == 'i';
    return (!*modifier || words_include(" i s ", modifier, strlen(modifier))) && take_closer(parser, ']');
}

static bool read_integer(Parser *parser, int64_t *value)
{
    const char *start = parser->at;
    for (*value = 0; is_digit(*parser->at); parser->at++)
        *value = *value < INT32_MAX ? *value * 10 + (*parser->at - '0') : *value;
    return parser->at > start;
}

static bool read_formula(Parser *parser, Test *test)
{
    const char *start = parser->at, *word = read_keyword(parser);
    if (!strcmp(word, "odd") || !strcmp(word, "even")) {
        test->step = 2;
        test->offset = word[0] == 'o';
        return true;
    }
    parser->at = start;
    int sign = take(parser, '-') ? -1 : (take(parser, '+'), 1);
    int64_t number;
    bool has_number = read_integer(parser, &number);
    if (!take(parser, 'n') && !take(parser, 'N')) {
        test->offset = sign * number;
        return has_number;
    }
    test->step = sign * (has_number ? number : 1);
    skip_space(parser);
    sign = take(parser, '-') ? -1 : take(parser, '+');
    skip_space(parser);
    has_number = sign && read_integer(parser, &number);
    test->offset = sign * number;
    return has_number || !sign;
}

typedef enum ListKind { LIST_STRICT, LIST_FORGIVING, LIST_RELATIVE } ListKind;

static bool read_list(Parser *parser, ListKind kind, Complex **list);

/* A pseudo-class is as specific as the most specific of its arguments. */
static bool read_arguments(Parser *parser, Test *test, ListKind kind, bool counts)
{
    uint32_t outer = parser->specificity, most = 0;
    bool ok = read_list(parser, kind, &test->list);
    for (const Complex *complex = test->list; counts && complex; complex = complex->next)
        most = complex->specificity > most ? complex->specificity : most;
    parser->specificity = outer + most;
    return ok;
}

static bool read_nth(Parser *parser, Test *test)
{
    test->kind = TEST_NTH;
    if (!read_formula(parser, test))
        return false;
    skip_space(parser);
    const char *word = read_keyword(parser);
    return !*word || (!strcmp(word, "of") && !test->of_type && read_arguments(parser, test, LIST_STRICT, true));
}

static bool read_function(Parser *parser, Test *test, const char *name, size_t length)
{
    skip_space(parser);
    if (words_include(" nth-child nth-last-child nth-of-type nth-last-of-type ", name, length))
        return read_nth(parser, test);
    if (words_include(" lang dir state ", name, length)) {
        test->kind = TEST_STATE;
        test->name = keep_word(parser, false);
        return read_name_or_string(parser) && keep_value(parser, test);
    }

    parser->specificity -= WEIGHT_CLASS;
    if (words_include(" is where ", name, length)) {
        test->kind = TEST_IS;
        return read_arguments(parser, test, LIST_FORGIVING, name[0] == 'i');
    }
    if (words_include(" not host host-context ", name, length)) {
        test->kind = name[0] == 'n' ? TEST_NOT : TEST_NEVER;
        return read_arguments(parser, test, LIST_STRICT, true);
    }
    if (strcmp(name, "has") != 0 || parser->in_has)
        return false;
    test->kind = TEST_HAS;
    parser->in_has = true;
    bool ok = read_arguments(parser, test, LIST_RELATIVE, true);
    parser->in_has = false;
    return ok;
}

static bool read_pseudo(Parser *parser, Test *test)
{
    static const struct {
        TestKind kind;
        const char *names;
    } simple[] = {
        {TEST_ROOT, " root "},
        {TEST_SCOPE, " scope "},
        {TEST_EMPTY, " empty "},
        {TEST_NTH, " first-child last-child first-of-type last-of-type "},
        {TEST_ONLY, " only-child only-of-type "},
        {TEST_STATE,
         " any-link checked default defined disabled enabled focus focus-visible focus-within hover in-range "
         "indeterminate invalid link modal open optional out-of-range placeholder-shown popover-open read-only "
         "read-write required target valid "},
        {TEST_NEVER, " active after autofill before first-letter first-line fullscreen host user-invalid "
                     "user-valid visited "},
    };
    static const char elements[] = " after backdrop before file-selector-button first-letter first-line marker "
                                   "placeholder selection ";
    bool is_element = take(parser, ':');
    const char *name = read_keyword(parser);
    size_t length = strlen(name);
    if (is_element)
        return words_include(elements, name, length) || !strncmp(name, "-webkit-", strlen("-webkit-"));

    test->from_end = strstr(name, "last-") != NULL;
    test->of_type = strstr(name, "-of-type") != NULL;
    if (take(parser, '('))
        return read_function(parser, test, name, length) && take_closer(parser, ')');
    test->offset = 1;
    for (size_t i = 0; i < COUNT_OF(simple); i++) {
        if (words_include(simple[i].names, name, length)) {
            test->kind = simple[i].kind;
            test->name = keep_word(parser, false);
            return true;
        }
    }
    return false;
}

static Test *add_test(Parser *parser, Test ***tail, TestKind kind)
{
    Test *test = **tail = allocate(parser, sizeof *test);
    if (test) {
        test->kind = kind;
        *tail = &test->next;
    }
    return test;
}

static bool read_type(Parser *parser, Test ***tail)
{
    bool has_namespace = take_any_namespace(parser) || (take(parser, '|') && add_test(parser, tail, TEST_NO_NAMESPACE));
    if (take(parser, '*'))
        return true;
    if (!read_name(parser))
        return !has_namespace;
    Test *test = add_test(parser, tail, TEST_TYPE);
    if (!test)
        return false;
    test->name = keep_word(parser, false);
    test->lower = keep_word(parser, true);
    parser->specificity += WEIGHT_TYPE;
    return true;
}

static bool read_compound(Parser *parser, Compound *compound)
{
    const char *start = parser->at;
    Test **tail = &compound->tests;
    if (!read_type(parser, &tail))
        return false;
    for (char c; (c = skip_comments(parser)) && strchr("#.[:&", c);) {
        Test *test = add_test(parser, &tail,
                              c == '#'   ? TEST_ID
                              : c == '.' ? TEST_CLASS
                              : c == '&' ? TEST_SCOPE
                                         : TEST_NEVER);
        parser->at++;
        parser->specificity += c == '#' ? WEIGHT_ID : WEIGHT_CLASS;
        if (!test || (c == '[' && !read_attribute(parser, test)) || (c == ':' && !read_pseudo(parser, test)))
            return false;
        if ((c == '#' || c == '.') && !(read_name(parser) && (test->name = keep_word(parser, false))))
            return false;
    }
    return parser->at > start;
}

static bool ends_complex(const Parser *parser)
{
    return parser->at == parser->end || *parser->at == ',' || *parser->at == ')';
}

/* 0 if there is none. */
static char read_combinator(Parser *parser)
{
    bool spaced = skip_space(parser);
    char c = *parser->at;
    if (!take(parser, '>') && !take(parser, '+') && !take(parser, '~'))
        return spaced && !ends_complex(parser) ? ' ' : 0;
    skip_space(parser);
    return c;
}

static bool read_complex(Parser *parser, Complex *complex, bool is_relative)
{
    char combinator = 0;
    parser->specificity = 0;
    skip_space(parser);
    if (is_relative) {
        Test **tail = (complex->subject = allocate(parser, sizeof(Compound))) ? &complex->subject->tests : NULL;
        if (!tail || !add_test(parser, &tail, TEST_ANCHOR))
            return false;
        combinator = read_combinator(parser);
        combinator = complex->leading = combinator ? combinator : ' ';
    }
    do {
        if (++parser->compounds > SELECTOR_MOST_COMPOUNDS)
            parser->limit = "has a chain of more than 256 compound selectors";
        Compound *compound = parser->limit ? NULL : allocate(parser, sizeof *compound);
        if (!compound)
            return false;
        *compound = (Compound){.left = complex->subject, .combinator = combinator};
        complex->subject = compound;
        complex->descends |= combinator == ' ' || combinator == '>';
        if (!read_compound(parser, compound))
            return false;
    } while ((combinator = read_combinator(parser)));
    complex->specificity = parser->specificity;
    return ends_complex(parser);
}

static void skip_complex(Parser *parser)
{
    for (int depth = 0; parser->at < parser->end && (depth || !ends_complex(parser));) {
        const char *start = parser->at;
        depth += (*start == '(') - (*start == ')');
        if (!read_name_or_string(parser) && parser->at == start)
            parser->at++;
    }
}

static bool read_list(Parser *parser, ListKind kind, Complex **list)
{
    if (++parser->depth > SELECTOR_DEEPEST)
        parser->limit = "is nested more than 32 deep";
    int compounds = parser->compounds;
    bool ok;
    do {
        const char *start = parser->at;
        Complex *complex = allocate(parser, sizeof *complex);
        ok = complex && read_complex(parser, complex, kind == LIST_RELATIVE);
        parser->compounds = compounds;
        if (ok) {
            *list = complex;
            list = &complex->next;
        } else if (kind == LIST_FORGIVING && !parser->limit && !parser->out_of_memory) {
            parser->at = start;
            skip_complex(parser);
            ok = true;
        }
    } while (ok && take(parser, ','));
    parser->depth--;
    return ok;
}

Selector *selector_parse(JSContext *ctx, const char *text, size_t length, const char **problem)
{
    Parser parser = {ctx, text, text + length, .selector = js_mallocz(ctx, sizeof(Selector))};
    *problem = NULL;
    if (!parser.selector)
        return NULL;
    bool ok = read_list(&parser, LIST_STRICT, &parser.selector->list) && parser.at == parser.end;
    parser.out_of_memory |= parser.word.failed;
    bytes_free(&parser.word);
    if (ok && !parser.out_of_memory)
        return parser.selector;

    selector_free(ctx, parser.selector);
    if (parser.out_of_memory)
        JS_ThrowOutOfMemory(ctx);
    else
        *problem = parser.limit ? parser.limit : "is not a valid selector";
    return NULL;
}

void selector_free(JSContext *ctx, Selector *selector)
{
    for (size_t i = 0; i < BYTES_COUNT(&selector->blocks, void *); i++)
        free(BYTES_ITEMS(&selector->blocks, void *)[i]);
    for (size_t i = 0; i < BYTES_COUNT(&selector->atoms, JSAtom); i++)
        JS_FreeAtom(ctx, BYTES_ITEMS(&selector->atoms, JSAtom)[i]);
    bytes_free(&selector->blocks);
    bytes_free(&selector->atoms);
    js_free(ctx, selector);
}

#include "cli/options.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "api/process/node_options.h"
#include "base/escape.h"
#include "base/save.h"

enum {
    RUN = COMMAND_RUN,
    EXPLORE = COMMAND_EXPLORE,
    TRACE = COMMAND_TRACE,
    COMPARE = COMMAND_COMPARE,
    MERGE = COMMAND_MERGE,
    TEST = COMMAND_TEST,
    PLAY = COMMAND_PLAY,
    REPRO = COMMAND_REPRO,
    PROGRAMS = RUN | EXPLORE | TRACE | COMPARE | REPRO,
};

typedef enum Kind { HEADING, FLAG, TEXT, NUMBER, DURATION, SIZE, INPUT, FAULTS, PROGRAM, NODE_OPTIONS } Kind;

typedef struct Definition {
    const char *name, *value;
    Kind kind;
    size_t field;
    int commands;
    const char *help;
} Definition;

#define FIELD(name) offsetof(Options, name)

static const Definition definitions[] = {
    {.help = "Options for every program:"},
    {"--host", "NAME", TEXT, FIELD(host_name), (PROGRAMS & ~COMPARE) | PLAY,
     "node, node10 or browser (browser for .html, else node)"},
    {"-e", "CODE", TEXT, FIELD(code), PROGRAMS, "run CODE in place of a file; the file - is standard input"},
    {"--click", "SELECTOR", INPUT, 0, PROGRAMS | PLAY, "click an element of the page"},
    {"--hover", "SELECTOR", INPUT, 0, PROGRAMS | PLAY, "move the pointer over it"},
    {"--type", "SELECTOR TEXT", INPUT, 0, PROGRAMS | PLAY, "type into it"},
    {"--press", "KEY", INPUT, 0, PROGRAMS | PLAY, "press a key, such as Escape or Shift+Tab"},
    {"--expect", "SELECTOR TEXT", INPUT, 0, PROGRAMS | PLAY,
     "in the end the element must have this text; lets input race"},
    {"--eager-input", NULL, FLAG, FIELD(bounds.eager_input), PROGRAMS | PLAY, "let input race without --expect"},
    {"--early-input", NULL, FLAG, FIELD(bounds.early_input), PROGRAMS | PLAY,
     "let it race while the page is loading, too"},
    {"--server", "FILE", TEXT, FIELD(program.server), (PROGRAMS & ~COMPARE) | PLAY,
     "simulate this Node program as the page's back end"},
    {"--origin", "URL", TEXT, FIELD(program.origin), (PROGRAMS & ~COMPARE) | PLAY,
     "where the page is, such as http://localhost:5173 (http://localhost)"},
    {"--max-memory", "SIZE", SIZE, FIELD(max_memory), PROGRAMS | PLAY | TEST,
     "limit of each heap (4G, or half of the machine's memory)"},

    {.help = "Node's own options (docs/process.md has more):"},
    {.kind = NODE_OPTIONS},

    {.help = "Options for a simulation (run --simulate, explore, trace, compare):"},
    {"--simulate", NULL, FLAG, FIELD(simulate), RUN, "run on a virtual clock and in-memory I/O"},
    {"--replay", "TOKEN", TEXT, FIELD(replay), RUN | TRACE | TEST | REPRO,
     "run or trace the order that explore reported"},
    {"--seed", "N", NUMBER, FIELD(bounds.seed), PROGRAMS | PLAY | TEST, "seed for randomness and for the search (1)"},
    {"--har", "FILE", TEXT, FIELD(har), PROGRAMS | PLAY | TEST, "answer outside requests from this recording"},
    {"--allow-run", "NAME", PROGRAM, 0, PROGRAMS | TEST, "let this program, which is not Node, really run; repeatable"},
    {"--max-callbacks", "N", NUMBER, FIELD(bounds.callback_limit), PROGRAMS | PLAY | TEST,
     "end a run as \"limit\" (10000000; in a search 100000)"},
    {"--stuck-after", "TIME", DURATION, FIELD(bounds.stuck_after), PROGRAMS | PLAY | TEST,
     "a callback that computes for this long is a failure"},

    {.help = "Options for explore, and most of them for test:"},
    {"--budget", "TIME", DURATION, FIELD(budget), EXPLORE | COMPARE | PLAY | TEST,
     "stop after this long (10s, for test 60s, unless --runs is given)"},
    {"--runs", "N", NUMBER, FIELD(runs), EXPLORE | COMPARE | TEST,
     "stop after N orders, with the same result each time"},
    {"--keep-going", NULL, FLAG, FIELD(keep_going), EXPLORE, "do not stop at the first failure"},
    {"--deterministic", NULL, FLAG, FIELD(deterministic), EXPLORE | MERGE, "two distinct outputs are a failure"},
    {"--require-complete", NULL, FLAG, FIELD(require_complete), EXPLORE | MERGE | TEST,
     "exit 3 if the search was cut short"},
    {"--latency", "TIME", DURATION, FIELD(bounds.latency), EXPLORE | COMPARE | TEST,
     "total delay of slow operations in one run (1s)"},
    {"--jitter", "TIME", DURATION, FIELD(bounds.jitter), EXPLORE | COMPARE | TEST,
     "time that may pass at a reading of the clock (4ms)"},
    {"--stall", "TIME", DURATION, FIELD(bounds.stall), EXPLORE | COMPARE | TEST,
     "once in a run, a thread may stand still for this long (0)"},
    {"--network", "slow|local", TEXT, FIELD(network), EXPLORE | COMPARE | TEST,
     "whether data on loopback may be late or cut (slow; for test, local)"},
    {"--fault", "CODE", FAULTS, FIELD(bounds.faults), EXPLORE | COMPARE | TEST,
     "once in a run, an operation may fail with CODE, such as EIO; repeatable"},
    {"--split-writes", NULL, FLAG, FIELD(bounds.split_writes), EXPLORE | COMPARE | TEST,
     "also cut byte streams inside a write"},
    {"--any-source", NULL, FLAG, FIELD(bounds.any_source), EXPLORE | COMPARE,
     "in a browser, let any task source go next"},
    {"--no-pruning", NULL, FLAG, FIELD(bounds.no_pruning), EXPLORE | TEST,
     "also try choices that cannot matter, to check the search"},
    {"--no-saved-points", NULL, FLAG, FIELD(no_saved_points), EXPLORE | TEST,
     "start each order from the first choice, to check the search"},
    {"--jobs", "N", NUMBER, FIELD(jobs), EXPLORE | COMPARE | TEST, "processes to search with (one for each core)"},
    {"--shard", "I/N", TEXT, FIELD(shard_text), EXPLORE | TEST,
     "search only part I of N; merge joins the --json reports"},
    {"--confirm", NULL, FLAG, FIELD(confirm), EXPLORE | TEST, "really run each failing order on Node, to prove it"},
    {"--json", NULL, FLAG, FIELD(json), EXPLORE | MERGE | TEST, "print the report as JSON"},
    {"--junit", "FILE", TEXT, FIELD(junit), EXPLORE | MERGE | TEST, "also write the report as JUnit XML"},
    {"--trace", "OUT.html", TEXT, FIELD(trace), EXPLORE | COMPARE,
     "write the failing order beside the default one; for compare, the hosts"},
    {"--map", "OUT.html", TEXT, FIELD(map), EXPLORE, "draw the orders as a tree, with the outputs as its leaves"},

    {.help = "Options for test:"},
    {"--runner", "NAME", TEXT, FIELD(runner), TEST, "vitest, jest, mocha, ava, tape or node (as package.json says)"},
    {"-t", "REGEX", TEXT, FIELD(pattern), TEST, "search only the tests whose names match"},
    {"--since", "TOKEN", TEXT, FIELD(since), TEST, "search near this old failure first, and say if it is gone"},
    {"--baseline", "FILE", TEXT, FIELD(baseline), TEST | MERGE, "accept the failures that FILE lists"},
    {"--update-baseline", NULL, FLAG, FIELD(update_baseline), TEST | MERGE, "write the failures to that file"},
    {"--repro", "OUT.cjs", TEXT, FIELD(repro), TEST, "with --replay: write a preload that makes Node take that order"},
    {"--journal", "FILE", TEXT, FIELD(journal), RUN | TEST},
    {"--walk", "PLAN", TEXT, FIELD(walk), TEST},

    {.help = "Options for trace:"},
    {"-o", "OUT", TEXT, FIELD(output), REPRO | TRACE, "the page to write, or OUT.json for Perfetto"},
    {"--real", NULL, FLAG, FIELD(real), TRACE, "trace a real run, not a simulated one"},
    {"--open", NULL, FLAG, FIELD(open), TRACE | EXPLORE | COMPARE, "open the page"},
    {"--trace-packages", NULL, FLAG, FIELD(trace_packages), TRACE | EXPLORE | COMPARE, "step through node_modules too"},
    {"--max-steps", "N", NUMBER, FIELD(max_steps), TRACE | EXPLORE | COMPARE | PLAY,
     "past this many steps, record tasks alone"},

    {.help = "Options for play, which also takes --host, --seed, --har, the limits and the options of a page:"},
    {"--port", "N", NUMBER, FIELD(port), PLAY, "listen on this port of 127.0.0.1 (any that is free)"},
    {"--export", "DIR", TEXT, FIELD(export_folder), PLAY, "write the lessons as static pages, and serve nothing"},
    {"--draft", "FILE", TEXT, FIELD(draft_path), EXPLORE | TRACE | COMPARE},
};

static const char *const command_names[] = {"run", "explore", "trace", "compare", "merge", "test", "play", "repro"};

void cli_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("rondo: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
    _exit(2);
}

static _Noreturn void end_after_printing(void)
{
    if (fflush(stdout) != 0)
        cli_fail("cannot write to standard output: %m");
    _exit(0);
}

static void print_option(const char *name, const char *value, const char *help)
{
    printf("  %s %-*s%s\n", name, 29 - (int)strlen(name), value ? value : "", help);
}

static void print_node_options(void)
{
    for (const NodeOptionKind *kind = node_option_kinds; kind->name; kind++) {
        if (kind->help)
            print_option(kind->name, kind->value, kind->help);
    }
}

static _Noreturn void print_help(void)
{
    puts("rondo runs JavaScript under three exact event loops, and finds every order that a program can take.\n\n"
         "Usage:\n"
         "  rondo [run] [OPTIONS] FILE [ARGS...]    run a program\n"
         "  rondo test [OPTIONS] [PATH...]          find the flaky tests of this project\n"
         "  rondo explore [OPTIONS] FILE [ARGS...]  try its legal orders; exit 1 if one fails\n"
         "  rondo trace -o OUT.html FILE [ARGS...]  write a page that steps through it\n"
         "  rondo repro -o OUT.cjs --replay TOKEN FILE\n"
         "                                          write a preload that makes Node take that order\n"
         "  rondo compare FILE [ARGS...]            show its output on the three hosts\n"
         "  rondo play [FILE]                       edit it beside its trace, or take the lessons\n"
         "  rondo merge REPORT...                   join the reports of shards\n"
         "  rondo --help | --version");
    for (const Definition *option = definitions; option < definitions + COUNT_OF(definitions); option++) {
        if (option->kind == HEADING)
            printf("\n%s\n", option->help);
        else if (option->kind == NODE_OPTIONS)
            print_node_options();
        else if (option->help)
            print_option(option->name, option->value, option->help);
    }
    puts("\nTIME is like 500ms, 2s, 5m or 1h. SIZE is like 512M or 2G. Options go before FILE.");
    end_after_printing();
}

typedef struct Unit {
    const char *suffix;
    double factor;
} Unit;

static uint64_t parse_quantity(const Definition *option, const char *text)
{
    static const Unit plain[] = {{"", 1}, {0}};
    static const Unit times[] = {{"ms", 1}, {"s", 1e3}, {"m", 6e4}, {"h", 3.6e6}, {0}};
    static const Unit sizes[] = {
        {"K", 0x1p10}, {"M", 0x1p20}, {"G", 0x1p30}, {"KB", 0x1p10}, {"MB", 0x1p20}, {"GB", 0x1p30}, {0}};
    const char *suffix = text + strspn(text, option->kind == NUMBER ? "0123456789" : "0123456789.");
    char *end;
    double number = strtod(text, &end);
    if (strcmp(text, "0") == 0)
        return 0;
    for (const Unit *unit = option->kind == DURATION ? times
                            : option->kind == SIZE   ? sizes
                                                     : plain;
         unit->suffix; unit++) {
        double quantity = number * unit->factor;
        if (suffix != text && end == suffix && strcasecmp(suffix, unit->suffix) == 0 && quantity < 0x1p53 &&
            (quantity >= 1 || number == 0))
            return (uint64_t)quantity;
    }
    cli_fail("%s needs %s, not '%s'.", option->name,
             option->kind == DURATION ? "a time such as 500ms or 2s"
             : option->kind == SIZE   ? "a size such as 512M or 2G"
                                      : "a whole number",
             text);
}

static uint64_t parse_faults(const char *text)
{
    size_t length = strcspn(text, ",");
    uint64_t fault = faults_find(text, length);
    if (!fault) {
        Bytes codes = {0};
        faults_list(UINT64_MAX, &codes);
        cli_fail("--fault has no code '%.*s'. Choose from %s.", (int)length, text, bytes_text(&codes));
    }
    return fault | (text[length] ? parse_faults(text + length + 1) : 0);
}

static void allow_program(Options *options, const char *name)
{
    Bytes *list = &options->allowed_programs;
    if (!*name)
        cli_fail("--allow-run needs the name of a program.");
    if (list->length)
        list->length -= sizeof name;
    else if ((options->answers = outside_answers_new()) < 0)
        cli_fail("cannot prepare for --allow-run: %m.");
    if (!bytes_append(list, (const void *)(const char *[]){name, NULL}, 2 * sizeof name))
        cli_fail("out of memory.");
}

static const Definition *find_option(const Options *options, const char *word, size_t length)
{
    for (const Definition *option = definitions; option < definitions + COUNT_OF(definitions); option++) {
        if (!option->name || strlen(option->name) != length || strncmp(option->name, word, length) != 0)
            continue;
        if (!(option->commands & (int)options->command))
            cli_fail("%s is an option of 'rondo %s', not of 'rondo %s'. See 'rondo --help'.", option->name,
                     command_names[__builtin_ctz(option->commands)], command_names[__builtin_ctz(options->command)]);
        return option;
    }
    cli_fail("unknown option '%.*s'. See 'rondo --help'.", (int)length, word);
}

/* Takes over those of Node's options that matter before there is a runtime, and frees the list. */
static void adopt_node_options(Options *options, Bytes *list)
{
    for (size_t i = 0; i < BYTES_COUNT(list, NodeOption); i++) {
        NodeOption option = BYTES_ITEMS(list, NodeOption)[i];
        if (strcmp(option.name, "--eval") == 0 || strcmp(option.name, "--print") == 0)
            options->code = option.value;
        options->runs_tests |= strcmp(option.name, "--test") == 0;
        if (strcmp(option.name, "--max-old-space-size") == 0)
            options->node_max_memory = strtoull(option.value, NULL, 10) << 20;
        if (strcmp(option.name, "--eval") != 0)
            options->node_option = option.name;
    }
    bytes_free(list);
}

static char **parse_node_option(Options *options, char **words, char **exec_args)
{
    Bytes list = {0}, problem = {0};
    char **after = node_option_read(words, ON_COMMAND_LINE, &list, &problem);
    if (!after)
        cli_fail("%s.", bytes_text(&problem));
    if (options->command & (MERGE | PLAY))
        cli_fail("%s is an option of 'rondo run', not of 'rondo %s'. See 'rondo --help'.", *words,
                 command_names[__builtin_ctz(options->command)]);
    adopt_node_options(options, &list);
    while (words < after)
        exec_args[options->program.exec_arg_count++] = *words++;
    return after;
}

/* The library reads it again, for the program. The command line wins over it. */
static void check_node_environment(Options *options)
{
    const char *given = getenv("NODE_OPTIONS");
    char *text = given ? strdup(given) : NULL;
    Bytes list = {0}, problem = {0};
    if (text && !node_options_read_text(text, &list, &problem))
        cli_fail("in NODE_OPTIONS, %s.", bytes_text(&problem));
    Options found = {0};
    adopt_node_options(&found, &list);
    if (!options->max_memory)
        options->max_memory = options->node_max_memory ? options->node_max_memory : found.node_max_memory;
    free(text);
}

/* Returns the word after the option and its values. */
static char **parse_option(Options *options, char **words, UserInput *input, char **exec_args)
{
    if (options->command != COMMAND_TEST && node_option_exists(*words))
        return parse_node_option(options, words, exec_args);
    const char *word = *words++, *equals = strchr(word, '=');
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
        print_help();
    if (strcmp(word, "--version") == 0 || strcmp(word, "-v") == 0) {
        puts("rondo " RONDO_VERSION);
        end_after_printing();
    }
    /* Gulp's launcher asks, to learn which of its arguments are the engine's. */
    if (strcmp(word, "--v8-options") == 0) {
        puts("The engine is not V8. See 'rondo --help' for the options.");
        end_after_printing();
    }
    const Definition *option = find_option(options, word, equals ? (size_t)(equals - word) : strlen(word));
    void *field = (char *)options + option->field;
    if (option->kind == FLAG) {
        if (equals)
            cli_fail("%s takes no value.", option->name);
        *(uint64_t *)field = 1;
        return words;
    }
    const char *value = equals ? equals + 1 : *words++;
    bool takes_text = option->kind == INPUT && strchr(option->value, ' ');
    if (!value || (takes_text && !*words))
        cli_fail("%s needs %s after it.", option->name, option->value);
    if (option->kind == TEXT) {
        *(const char **)field = value;
    } else if (option->kind == PROGRAM) {
        allow_program(options, value);
    } else if (option->kind == FAULTS) {
        *(uint64_t *)field |= parse_faults(value);
    } else if (option->kind == INPUT) {
        input[options->program.input_count++] = (UserInput){option->name, value, takes_text ? *words++ : NULL};
        options->bounds.eager_input |= strcmp(option->name, "--expect") == 0;
        options->bounds.prompt_input = true;
    } else {
        *(uint64_t *)field = parse_quantity(option, value);
        bool may_be_zero = field == &options->bounds.seed || field == &options->bounds.latency ||
                           field == &options->bounds.jitter || field == &options->bounds.stall ||
                           field == &options->max_steps;
        if (!*(uint64_t *)field && !may_be_zero)
            cli_fail("%s must be above 0.", option->name);
    }
    return words;
}

/* A file that is missing is for the host to explain, since Node would try other extensions. */
static void check_file(Program *program)
{
    struct stat file;
    if (access(program->path, R_OK) != 0 && errno == EACCES)
        cli_fail("cannot run %s: %m.", program->path);
    if (stat(program->path, &file) != 0 || !S_ISFIFO(file.st_mode))
        return;
    /* Such as the shell's <(command). It can be read only once, and has no real path. */
    Bytes source = {0};
    int status = load_file(program->path, &source);
    if (status < 0)
        cli_fail("cannot run %s: %s.", program->path, strerror(-status));
    program->path = "[stdin]";
    program->source = bytes_text(&source);
    program->source_length = source.length;
}

static bool has_file(const char *folder, const char *name)
{
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX && access(path, F_OK) == 0;
}

/* A folder stands for its page, unless Node could run it and nothing asks for a browser. */
static void find_page_in_folder(Options *options)
{
    const char *folder = options->program.path;
    bool is_for_node = options->host_name ? strcmp(options->host_name, "browser") != 0
                                          : !options->program.input_count && !options->program.server &&
                                                (has_file(folder, "package.json") || has_file(folder, "index.js"));
    if (is_for_node || !has_file(folder, "index.html"))
        return;
    Bytes path = {0};
    bytes_format(&path, "%s%sindex.html", folder, folder[strlen(folder) - 1] == '/' ? "" : "/");
    options->program.path = bytes_text(&path);
}

static void find_program(Options *options, char **words)
{
    Program *program = &options->program;
    if (options->runs_tests) {
        if (options->command != COMMAND_RUN || options->code)
            cli_fail("--test only runs files, once each. 'rondo test' explores them.");
        program->path = "[test]";
        program->source = "";
    } else if (options->code) {
        program->path = "[eval]";
        program->source = options->code;
        program->source_length = strlen(options->code);
    } else if (*words && (strcmp(*words, "-") != 0 || options->command == COMMAND_MERGE)) {
        program->path = *words++;
        if (options->command != COMMAND_MERGE && *program->path) {
            find_page_in_folder(options);
            check_file(program);
        }
    } else if (*words || (options->command == COMMAND_RUN && !isatty(STDIN_FILENO))) {
        words += *words != NULL;
        Bytes source = {0};
        int status = load_descriptor(STDIN_FILENO, &source);
        if (status < 0)
            cli_fail("cannot read the program from standard input: %s.", strerror(-status));
        program->path = "[stdin]";
        program->source = bytes_text(&source);
        program->source_length = source.length;
    } else {
        cli_fail("name %s. See 'rondo --help'.",
                 options->command == COMMAND_MERGE ? "the reports to merge" : "a file to run");
    }
    program->args = (const char *const *)words;
    while (words[program->arg_count])
        program->arg_count++;
}

static bool is_page(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && (strcasecmp(extension, ".html") == 0 || strcasecmp(extension, ".htm") == 0);
}

static void check_server(Options *options)
{
    const Program *program = &options->program;
    if ((program->server || program->origin) && !host_runs_pages(options->host) && !options->replay)
        cli_fail("%s needs a page, or --host browser.", program->server ? "--server" : "--origin");
    if (!program->server)
        return;
    if (options->real)
        cli_fail("--server runs in the simulation, so it does not go with --real.");
    if (access(program->server, R_OK) != 0)
        cli_fail("cannot run the server %s: %m.", program->server);
    options->simulate = true;
}

static void check_and_complete(Options *options)
{
    bool names_page = !(options->command & (MERGE | TEST)) && options->program.path && is_page(options->program.path);
    const char *host = options->host_name ? options->host_name : names_page ? "browser" : "node";
    if (!(options->host = runtime_find_host(host)))
        cli_fail("there is no host '%s'. Choose node, node10 or browser.", host);
    if (!host_runs_pages(options->host) && names_page)
        cli_fail("%s is a page, which only the browser host runs. Leave out --host.", options->program.path);
    if (!host_runs_pages(options->host) && options->program.input_count && !options->replay &&
        options->command != COMMAND_COMPARE)
        cli_fail("%s needs a page, or --host browser.", options->program.input->option);
    if (host_runs_pages(options->host) && options->node_option)
        cli_fail("%s is an option of Node's, which the browser host cannot apply.", options->node_option);
    if (!host_runs_pages(options->host) && !(options->command & (MERGE | TEST)))
        check_node_environment(options);
    check_server(options);
    options->bounds.eager_input |= options->bounds.early_input;
    if (options->real && options->replay)
        cli_fail("--replay runs in the simulation, so it does not go with --real.");
    bool is_real = options->real || (options->command == COMMAND_RUN && !options->simulate && !options->replay);
    if (options->har && is_real)
        cli_fail("--har answers the requests of a simulation. Add --simulate.");
    if (options->allowed_programs.length && is_real)
        cli_fail("--allow-run is for a simulation: a real run can start any program. Add --simulate.");
    if (options->har && access(options->har, R_OK) != 0)
        cli_fail("cannot read %s: %m.", options->har);
    if (options->bounds.jitter > MOST_JITTER)
        cli_fail("--jitter is at most %dms. Use --latency for longer delays.", MOST_JITTER);

    if (options->draft_path && (is_real || load_file(options->draft_path, &options->draft) < 0))
        cli_fail("--draft needs a simulation, and a file that can be read.");

    if (options->repro && !options->replay)
        cli_fail("--repro needs --replay TOKEN.");
    if (options->update_baseline && !options->baseline)
        cli_fail("--update-baseline needs --baseline FILE.");
    if (options->command == COMMAND_TEST && options->replay && !options->walk &&
        (options->since || options->json || options->junit || options->baseline || options->shard_text ||
         options->confirm))
        cli_fail("--replay runs one order and writes no report, so it goes with none of --since, --json, --junit, "
                 "--baseline, --shard and --confirm.");

    options->bounds.local_network =
        options->network ? strcmp(options->network, "local") == 0 : options->command == COMMAND_TEST;
    if (options->network && !options->bounds.local_network && strcmp(options->network, "slow") != 0)
        cli_fail("--network needs slow or local, not '%s'.", options->network);

    options->shard = options->shards = 1;
    if (options->shard_text) {
        char *end;
        options->shard = strtoul(options->shard_text, &end, 10);
        options->shards = *end == '/' ? strtoul(end + 1, &end, 10) : 0;
        if (*end || options->shard < 1 || options->shard > options->shards || options->shards > UINT16_MAX)
            cli_fail("--shard needs I/N, with I from 1 to N, not '%s'.", options->shard_text);
    }
}

static bool is_option(const char *word)
{
    return word && word[0] == '-' && word[1] && strcmp(word, "--") != 0;
}

/* Its paths are no program with arguments of its own, so options may follow them. */
static void parse_test(Options *options, char **words, size_t most)
{
    const char **given = calloc(2 * most, sizeof(char *)), **paths = given + most;
    if (!given)
        cli_fail("out of memory.");
    size_t path_count = 0;
    for (bool has_options = true; *words;) {
        if (has_options && is_option(*words)) {
            for (char **next = parse_option(options, words, NULL, NULL); words < next;)
                given[options->word_count++] = *words++;
        } else if (has_options && strcmp(*words, "--") == 0) {
            has_options = !words++;
        } else {
            paths[path_count++] = *words++;
        }
    }
    options->words = given;
    options->program = (Program){paths[0], .args = paths + 1, .arg_count = path_count - (path_count > 0)};
}

void options_parse(Options *options, int argc, char **argv)
{
    *options = (Options){.command = COMMAND_RUN, .bounds = DEFAULT_BOUNDS, .max_steps = UINT64_MAX};
    options->bounds.callback_limit = 0; /* It depends on the command. */
    char **words = argv + (argc > 0);
    for (size_t i = 0; *words && i < COUNT_OF(command_names); i++) {
        if (strcmp(*words, command_names[i]) == 0) {
            options->command = 1 << i;
            words++;
            break;
        }
    }
    UserInput *input = calloc((size_t)argc + 1, sizeof(UserInput));
    char **exec_args = calloc((size_t)argc + 1, sizeof(char *));
    if (!input || !exec_args)
        cli_fail("out of memory.");
    options->program.input = input;
    options->program.exec_args = (const char *const *)exec_args;
    if (options->command == COMMAND_TEST) {
        parse_test(options, words, (size_t)argc);
    } else {
        while (is_option(*words))
            words = parse_option(options, words, input, exec_args);
        if (*words || options->command != COMMAND_PLAY)
            find_program(options, words + (*words && strcmp(*words, "--") == 0));
    }
    check_and_complete(options);
}

static void append_words(Bytes *command, const char *option, const char *value)
{
    if (option)
        bytes_format(command, " %s", option);
    bytes_append_text(command, " ");
    escape_shell(command, value);
}

void options_append_program(const Options *options, Bytes *command)
{
    const Program *program = &options->program;
    if (program->server)
        append_words(command, "--server", program->server);
    if (program->origin)
        append_words(command, "--origin", program->origin);
    if (options->har)
        append_words(command, "--har", options->har);
    for (const char **name = BYTES_ITEMS(&options->allowed_programs, const char *); name && *name; name++)
        append_words(command, "--allow-run", *name);
    if (options->max_memory)
        bytes_format(command, " --max-memory %luK", (unsigned long)(options->max_memory >> 10));
    for (size_t i = 0; i < program->input_count; i++) {
        append_words(command, program->input[i].option, program->input[i].target);
        if (program->input[i].text)
            append_words(command, NULL, program->input[i].text);
    }
    for (size_t i = 0; i < program->exec_arg_count; i++)
        append_words(command, NULL, program->exec_args[i]);
    if (options->code ? program->arg_count > 0 : program->path[0] == '-')
        bytes_append_text(command, " --");
    if (!options->code)
        append_words(command, NULL, program->source ? "-" : program->path);
    for (size_t i = 0; i < program->arg_count; i++)
        append_words(command, NULL, program->args[i]);
}

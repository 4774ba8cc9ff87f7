/* `rondo test`. The command itself is lib/suite, which starts this program again, with --walk, for each unit. */
#include <unistd.h>

#include "base/escape.h"
#include "cli/commands.h"
#include "suite/walk.h"

enum { BUDGET = 60000, LEAST_PATIENCE = 3000, PATIENCES_IN_BUDGET = 10, PATIENCE_TO_LOAD = 60000 };

static uint64_t budget_of(const Options *options)
{
    return options->budget ? options->budget : options->runs || options->replay ? 0 : BUDGET;
}

/* The part of a test's token that is an order's. lib/suite/token.ts reads the rest. */
static const char *order_in(const char *token)
{
    const char *at = strncmp(token, "t1:", strlen("t1:")) == 0 ? token : NULL;
    for (int part = 0; at && part < 3; part++)
        at = strchr(at, ':') ? strchr(at, ':') + 1 : NULL;
    if (!at)
        cli_fail("the replay token is damaged, or is not one of 'rondo test', which start with 't1:'.");
    return at;
}

static void check_token(const char *text)
{
    Token token;
    Names names = {0};
    Bytes problem = {0};
    if (text && !token_read(order_in(text), &token, &names, &problem))
        cli_fail("the replay token is damaged: %s. Copy it whole from the report.", bytes_text(&problem));
    if (text)
        bytes_free(&token.departures);
    names_free(&names);
}

static _Noreturn void walk(const Options *options)
{
    uint64_t budget = budget_of(options), share = (budget ? budget : BUDGET) / PATIENCES_IN_BUDGET;
    WalkOptions how = {cli_prepare_search(options, 0), options->replay ? order_in(options->replay) : NULL,
                       share > LEAST_PATIENCE ? share : LEAST_PATIENCE};
    how.journal = cli_open_journal(options);
    how.search.shard = how.search.shards = 1;
    how.search.subject.runtime.simulation.patience = PATIENCE_TO_LOAD;
    how.search.subject.program =
        (Program){"[test]", .library = "runners/session", .args = &options->walk, .arg_count = 1};
    walk_run(&how);
}

void cli_add_text(Bytes *json, const char *key, const char *text)
{
    if (!text)
        return;
    bytes_format(json, "\"%s\": ", key);
    escape_json(json, text, strlen(text));
    bytes_append_text(json, ", ");
}

void cli_add_words(Bytes *json, const char *key, const char *first, const char *const *words, size_t count)
{
    bytes_format(json, "\"%s\": [", key);
    for (size_t i = first ? 0 : 1; i <= count; i++) {
        const char *word = i ? words[i - 1] : first;
        escape_json(json, word, strlen(word));
        bytes_append_text(json, i < count ? ", " : "");
    }
    bytes_append_text(json, "], ");
}

static void add_bounds(Bytes *json, const Bounds *bounds)
{
    Bytes text = {0};
    report_write_bounds(bounds, &text);
    cli_add_text(json, "boundsText", bytes_text(&text));
    text.length = 0;
    Token token = {"node", *bounds};
    token_write(&text, &token, &(Names){0});
    cli_add_text(json, "defaultOrder", bytes_text(&text));
    bytes_free(&text);
    bytes_append_text(json, "\"bounds\": ");
    report_write_bounds_json(bounds, json);
}

/* As lib/suite/options.ts has them. */
static void describe(const Options *options, Bytes *json)
{
    SearchOptions search = cli_prepare_search(options, budget_of(options));
    bytes_append_text(json, "{");
    cli_add_words(json, "paths", options->program.path, options->program.args, options->program.arg_count);
    cli_add_words(json, "words", NULL, options->words, options->word_count);
    const char *const *allowed = BYTES_ITEMS(&options->allowed_programs, const char *);
    cli_add_words(json, "allowRun", NULL, allowed,
                  allowed ? BYTES_COUNT(&options->allowed_programs, const char *) - 1 : 0);
    const char *texts[][2] = {{"runner", options->runner}, {"pattern", options->pattern},   {"replay", options->replay},
                              {"since", options->since},   {"baseline", options->baseline}, {"junit", options->junit},
                              {"har", options->har},       {"repro", options->repro}};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        cli_add_text(json, texts[i][0], texts[i][1]);
    const struct {
        const char *key;
        uint64_t value;
    } numbers[] = {
        {"isMerge", options->command == COMMAND_MERGE},
        {"updateBaseline", options->update_baseline},
        {"confirm", options->confirm},
        {"json", options->json},
        {"requireComplete", options->require_complete},
        {"colours", cli_uses_colours()},
        {"progress", cli_is_capable_terminal(STDERR_FILENO)},
        {"budget", search.budget},
        {"runs", search.runs},
        {"jobs", search.jobs},
        {"shard", search.shard},
        {"shards", search.shards},
    };
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        bytes_format(json, "\"%s\": %llu, ", numbers[i].key, (unsigned long long)numbers[i].value);
    add_bounds(json, &search.subject.runtime.simulation.bounds);
    bytes_append_text(json, "}");
}

int command_test(const Options *options)
{
    if (options->walk)
        walk(options);
    check_token(options->replay);
    check_token(options->since);
    Bytes json = {0};
    describe(options, &json);
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    const char *argument = bytes_text(&json);
    Options command = {COMMAND_RUN,
                       {"[test]", .library = "suite/command", .args = &argument, .arg_count = 1},
                       options->host,
                       .stack_size = options->stack_size};
    run_program(&command, &(RunHooks){0});
}

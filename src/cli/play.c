/* `rondo play`. The command itself is lib/play, which starts this program again for each trace. */
#include <sys/stat.h>

#include "cli/commands.h"

enum { MOST_PORT = 65535 };

/* A program that is being typed is often endless. A search must have the time to find it stuck. In milliseconds. */
enum { STUCK_AFTER = 1000, SEARCH_TIME = 2000, MOST_CALLBACKS = 20000, MOST_MEMORY = 1 << 30 };

/* The build generates them from viewer/ and examples/lessons/. */
extern const char play_before_data[], play_after_data[], lesson_before_data[], lesson_after_data[], play_lessons[];

static void add(Bytes *words, const char *word)
{
    if (word && !bytes_append(words, (const void *)&word, sizeof word))
        cli_fail("out of memory.");
}

static void check(const Options *options)
{
    const Program *program = &options->program;
    struct stat file;
    if (options->export_folder && (program->path || options->port))
        cli_fail("--export writes the lessons, so it goes with neither a file nor --port.");
    if (options->export_folder && !*options->export_folder)
        cli_fail("--export needs the name of a folder.");
    if (options->port > MOST_PORT)
        cli_fail("--port is at most %d.", MOST_PORT);
    if (!program->path && (options->host_name || options->har || options->bounds.eager_input ||
                           options->bounds.seed != DEFAULT_BOUNDS.seed))
        cli_fail("the lessons have their own host and input. Name a file for these options.");
    if (program->path && !program->source && stat(program->path, &file) != 0)
        cli_fail("cannot read %s: %m.", program->path);
    if (program->path && (program->source || !S_ISREG(file.st_mode)))
        cli_fail("%s is not a file that can be edited.", program->path);
}

static unsigned long long given_or(uint64_t given, uint64_t otherwise)
{
    return given ? given : otherwise;
}

/* As words with spaces between them. The first is only for a search. */
static const char *limits_of(const Options *options, Bytes *text)
{
    unsigned long long stuck_after = given_or(options->bounds.stuck_after, STUCK_AFTER);
    bytes_format(text, "--budget=%llums --stuck-after=%llums --max-callbacks=%llu --max-memory=%lluK",
                 given_or(options->budget, stuck_after + SEARCH_TIME), stuck_after,
                 given_or(options->bounds.callback_limit, MOST_CALLBACKS),
                 given_or(options->max_memory, MOST_MEMORY) >> 10);
    if (options->max_steps != UINT64_MAX)
        bytes_format(text, " --max-steps=%llu", (unsigned long long)options->max_steps);
    if (text->failed)
        cli_fail("out of memory.");
    return bytes_text(text);
}

/* The arguments are those that `start` in lib/play/command.ts names. */
int command_play(const Options *options)
{
    check(options);
    const Program *program = &options->program;
    const char *folder = options->export_folder;
    char port[24], seed[24];
    snprintf(port, sizeof port, "%llu", (unsigned long long)options->port);
    snprintf(seed, sizeof seed, "%llu", (unsigned long long)options->bounds.seed);
    Bytes limits = {0};
    const char *fixed[] = {folder ? lesson_before_data : play_before_data,
                           folder ? lesson_after_data : play_after_data,
                           play_lessons,
                           folder ? folder : "",
                           port,
                           limits_of(options, &limits),
                           options->host->name,
                           program->path ? program->path : "",
                           "--seed",
                           seed};
    Bytes words = {0};
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        add(&words, fixed[i]);
    const char *texts[][2] = {{"--har", options->har}, {"--server", program->server}, {"--origin", program->origin}};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        add(&words, texts[i][1] ? texts[i][0] : NULL);
        add(&words, texts[i][1]);
    }
    add(&words, options->bounds.eager_input ? "--eager-input" : NULL);
    add(&words, options->bounds.early_input ? "--early-input" : NULL);
    for (size_t i = 0; i < program->input_count; i++) {
        add(&words, program->input[i].option);
        add(&words, program->input[i].target);
        add(&words, program->input[i].text);
    }
    add(&words, "--");
    add(&words, program->path);
    for (size_t i = 0; i < program->arg_count; i++)
        add(&words, program->args[i]);
    Options command = {COMMAND_RUN,
                       {"[play]", .library = "play/command", .args = BYTES_ITEMS(&words, const char *),
                        .arg_count = BYTES_COUNT(&words, const char *)},
                       runtime_find_host("node"),
                       .stack_size = options->stack_size};
    run_program(&command, &(RunHooks){0});
}

/* The commands. Each returns the exit status, or ends the process itself. */
#pragma once

#include "cli/options.h"
#include "explore/search/search.h"

int command_run(const Options *options);
int command_explore(const Options *options);
int command_compare(const Options *options);
int command_merge(const Options *options);
int command_trace(const Options *options);
int command_test(const Options *options);
int command_play(const Options *options);
int command_repro(const Options *options);

/* Runs each group's failure on Node, and notes in its outcome what came of that. */
void confirm_failures(const Options *options, Report *report);

void cli_refuse_to_overwrite(const char *output, const char *input);

/* NULL without --journal. */
FILE *cli_open_journal(const Options *options);

/* For a command that is written in lib/: a key of its options, and a comma. A NULL text or `first` is left out. */
void cli_add_text(Bytes *json, const char *key, const char *text);
void cli_add_words(Bytes *json, const char *key, const char *first, const char *const *words, size_t count);

/* From here on SIGINT and SIGTERM only end the search. */
SearchOptions cli_prepare_search(const Options *options, uint64_t budget);
bool cli_is_capable_terminal(int descriptor);
bool cli_uses_colours(void);

/* How `trace` takes part in a run. All of it is optional. */
typedef struct RunHooks {
    const LoopObserver *observer;
    void *data; /* Also the LoopSetup's `observer_data`. */
    /* Takes the program's output, which is then not printed. */
    int (*write)(void *data, int stream, const void *bytes, size_t length);
    /* The run is over, in whatever way, and its loop is still there. In a simulation `loop->world->schedule` has the
     * departures, with their descriptions. Returns the status that the process exits with. */
    int (*finish)(void *data, Loop *loop, int status);
    /* Gives a simulation its standard input. */
    const char *(*read_input)(void *data, size_t *length);
} RunHooks;

/* What every command makes its runtime with. The world is real until it is given a schedule. */
RuntimeOptions runtime_options_of(const Options *options);

/* Runs the program once and ends the process. It is simulated if `options` has `simulate` or `replay`. */
_Noreturn void run_program(const Options *options, const RunHooks *hooks);

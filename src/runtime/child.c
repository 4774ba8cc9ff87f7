/* The program of a simulated child process: what the command line is to a real one. */
#include <unistd.h>

#include "api/process/node_options.h"
#include "loop/door.h"
#include "loop/forks.h"
#include "runtime/runtime.h"
#include "world/files.h"
#include "world/system.h"

/* Returns false and says why if an option is wrong. Without a path, the program is on standard input. */
static bool read_arguments(char **words, Program *program, Bytes *problem)
{
    Bytes options = {0};
    char **first = words;
    if (*words && (strcmp(*words, "--version") == 0 || strcmp(*words, "-v") == 0))
        program->source = "console.log(process.version)";
    while (!program->source && words && *words && (*words)[0] == '-' && (*words)[1] && strcmp(*words, "--") != 0)
        words = node_option_read(words, ON_COMMAND_LINE, &options, problem);
    for (const NodeOption *option = BYTES_ITEMS(&options, NodeOption); options.length; option++) {
        options.length -= sizeof *option;
        if (strcmp(option->name, "--eval") == 0 || strcmp(option->name, "--print") == 0)
            program->source = option->value;
    }
    bytes_free(&options);
    if (!words)
        return false;
    program->exec_args = (const char *const *)first;
    program->exec_arg_count = (size_t)(words - first);
    words += *words && strcmp(*words, "--") == 0;
    if (program->source) {
        program->path = "[eval]";
        program->source_length = strlen(program->source);
    } else if (*words) {
        program->path = strcmp(*words, "-") == 0 ? NULL : *words;
        words++;
    }
    program->args = (const char *const *)words;
    while (words[program->arg_count])
        program->arg_count++;
    return true;
}

static bool check_environment(World *world, Bytes *problem)
{
    static const char name[] = "NODE_OPTIONS=";
    Bytes text = {0}, options = {0};
    for (char *const *variable = world->system->environment(world); *variable && !text.length; variable++) {
        if (strncmp(*variable, name, strlen(name)) == 0)
            bytes_append_text(&text, *variable + strlen(name));
    }
    bool is_right = !*bytes_text(&text) || node_options_read_text(text.data, &options, problem);
    bytes_free(&text);
    bytes_free(&options);
    return is_right;
}

/* Node ends so if it does not know an option. It may know this one, so the verdict hears of it too. */
static int reject_options(World *world, Bytes *problem)
{
    enum { INVALID_ARGUMENT = 9 };
    Bytes *lack = &world->schedule->findings.lack;
    if (!lack->length)
        bytes_format(lack, "a child process did not start: %s", bytes_text(problem));
    bytes_append_text(problem, "\n");
    world->core->write(world, STDERR_FILENO, problem->data, problem->length);
    return INVALID_ARGUMENT;
}

static void run_program(Loop *loop, Program *program)
{
    FileRequest input = {FILE_READ_WHOLE, .descriptor = STDIN_FILENO};
    if (!program->path) {
        loop->world->files->run(loop->world, &input);
        program->path = "[stdin]";
        program->source = bytes_text(&input.output);
        program->source_length = input.output.length;
    }
    if (!loop->stopped)
        program_start(loop, program);
    bytes_free(&input.output);
    while (loop_turn(loop, true)) {
    }
}

/* What rondo has printed as it ended the program, without its own name and the end of the line. */
static const char *refusal_of(Loop *loop)
{
    if (loop->end != END_REFUSED || loop->failure.length <= strlen("rondo: "))
        return NULL;
    loop->failure.length--;
    return bytes_text(&loop->failure) + strlen("rondo: ");
}

typedef struct EarlyChild {
    Link link;
    Loop *loop;
} EarlyChild;

void runtime_note_loads(const Runtime *runtime)
{
    loop_note_loads(runtime->loop);
    LIST_EACH (link, &runtime->early_children)
        loop_note_loads(CONTAINER_OF(link, EarlyChild, link)->loop);
}

void runtime_load_ahead(Runtime *runtime)
{
    LIST_EACH (link, &runtime->early_children) {
        Loop *loop = CONTAINER_OF(link, EarlyChild, link)->loop;
        StackBounds own = engine_borrow_stack(&loop->engine);
        loop_load_ahead(loop);
        engine_return_stack(&loop->engine, own);
    }
    loop_load_ahead(runtime->loop);
}

int runtime_run_child(void *data, World *world, char **arguments, const char *library, Cause cause)
{
    Runtime *runtime = data;
    LoopSetup setup = runtime->setup;
    setup.stopped = NULL;
    setup.is_child = true;
    setup.host = host_runs_pages(setup.host) ? runtime_find_host("node") : setup.host;
    Program program = {0};
    if (library)
        program = (Program){.path = arguments[0], .args = (const char *const *)arguments + 1, .library = library};
    while (library && program.args[program.arg_count])
        program.arg_count++;
    Bytes problem = {0};
    bool is_right =
        library || (check_environment(world, &problem) && read_arguments(arguments + 1, &program, &problem));
    Loop *loop = is_right ? loop_new(&setup, world, false, cause, ENGINE_MAIN_STACK) : NULL;
    bool precedes_fork = loop && loop_will_fork(loop);
    EarlyChild early = {.loop = loop};
    if (precedes_fork) {
        values_free(loop->ctx, (JSValue[]){library_call(loop->ctx, setup.host->library, "preload", 0, NULL)}, 1);
        list_append(&runtime->early_children, &early.link);
    }
    bool begins = sim_process_begin(world);
    int status = begins && !is_right ? reject_options(world, &problem) : 0;
    if (begins && loop) {
        run_program(loop, &program);
        status = loop->status;
        loop_note_loads(loop);
    }
    if (precedes_fork)
        list_remove(&early.link);
    sim_process_end(world, !begins || !is_right ? NULL : loop ? refusal_of(loop) : "out of memory.");
    /* Memory that was there as each order began is put back as it ends. */
    if (precedes_fork && !loop_will_fork(loop))
        loop_close(loop);
    else if (loop)
        loop_free(loop);
    bytes_free(&problem);
    return status;
}

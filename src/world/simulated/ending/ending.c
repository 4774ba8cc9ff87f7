/* What the end of a run means: whether it has failed, has left something undone, or has checked nothing. */
#include <limits.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "base/save.h"
#include "schedule/explain.h"
#include "world/simulated/files/overlay.h"
#include "world/simulated/network/streams.h"
#include "world/simulated/simulation.h"
#include "world/simulated/tests.h"

/* What is known as a run ends. */
typedef struct Ending {
    Simulation *simulation;
    Findings *findings;
    RunEnd end;
    const Baseline *baseline; /* NULL unless this is a later order of a search. */
    NetworkState network;
    const SimStream *unanswered;
} Ending;

/* --- Files on the command line --- */

void sim_note_path(World *world, const char *path)
{
    Simulation *simulation = simulation_of(world);
    const SimulationOptions *options = &simulation->options;
    for (size_t i = 0; i < options->argument_count; i++) {
        Overlay *overlay = overlay_of(world);
        const char *argument = options->arguments[i];
        char whole[PATH_MAX];
        /* A loader asks for the real path, and other code for the one that it was given. */
        if (strcmp(file_base_name(argument), file_base_name(path)) == 0 &&
            (overlay_subject(overlay, argument) == overlay_subject(overlay, path) ||
             (realpath(argument, whole) && overlay_subject(overlay, whole) == overlay_subject(overlay, path))))
            table_put(&simulation->named_files, i + 1);
    }
}

bool sim_names_script(const char *path)
{
    static const char *const extensions[] = {".js",  ".cjs", ".mjs", ".jsx",  ".ts",
                                             ".cts", ".mts", ".tsx", ".html", ".htm"};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(extensions); i++) {
        if (strcasecmp(extension, extensions[i]) == 0)
            return true;
    }
    return false;
}

/* An argument that the user meant as a second program. */
static const char *dropped_file(const Ending *ending)
{
    const SimulationOptions *options = &ending->simulation->options;
    for (size_t i = 0; i < options->argument_count && strcmp(options->arguments[i], "--") != 0; i++) {
        const char *argument = options->arguments[i];
        bool is_test = ending->findings->facts.has_tests || strstr(argument, ".test.") || strstr(argument, ".spec.");
        if (!table_find(&ending->simulation->named_files, i + 1) && sim_names_script(argument) &&
            access(argument, F_OK) == 0 && (is_test || !ending->findings->reads_arguments))
            return argument;
    }
    return NULL;
}

/* --- What rondo lacks --- */

/* https://docs.kernel.org/networking/proc_net_tcp.html. Reading the table disturbs no server. */
static bool is_really_listening(int port)
{
    Bytes table = {0};
    load_file("/proc/net/tcp", &table);
    load_file("/proc/net/tcp6", &table);
    char pattern[8];
    snprintf(pattern, sizeof pattern, ":%04X ", port);
    bool listens = false;
    for (const char *at = bytes_text(&table); !listens && (at = strstr(at, pattern));) {
        at += strlen(pattern);
        at += strspn(at, "0");
        listens = strncmp(at, ":0000 0A ", strlen(":0000 0A ")) == 0;
    }
    bytes_free(&table);
    return listens;
}

/* Returns true if the run cannot be believed, whatever it has found. */
static bool note_missing_port(const Ending *ending)
{
    int port = ending->network.missing_port;
    if (!port || (ending->baseline && ending->baseline->ports & sim_port_bit(port)))
        return false;
    Bytes *lack = &ending->findings->lack;
    lack->length = 0;
    bytes_format(lack,
                 "the program connects to port %d on this machine, and does not listen there itself. A simulation "
                 "reaches no other server, so the connection was refused. Start a stand-in inside the program, or "
                 "record its HTTP for --har",
                 port);
    bool was_asked = ending->baseline && ending->baseline->lack == hash_text(bytes_text(lack));
    return !was_asked && !ending->simulation->options.is_replay && is_really_listening(port);
}

const char *sim_missing_server(World *world)
{
    Ending ending = {simulation_of(world), &world->schedule->findings, .network = sim_network_state(world)};
    return note_missing_port(&ending) ? bytes_text(&ending.findings->lack) : NULL;
}

/* --- Work left undone --- */

static void describe_unanswered(const Ending *ending, Bytes *text)
{
    const SimStream *client = ending->unanswered;
    bytes_append_text(text, "a client waits for an answer that never comes");
    if (names_description(&ending->simulation->schedule->names, client->connection)) {
        bytes_format(text, "\n  %s%s", client->exchange ? client->exchange : "",
                     client->exchange ? ", after " : "after ");
        explain_operation(text, &ending->simulation->schedule->names, client->connection);
    }
}

static bool has_unfinished_test(const Ending *ending)
{
    const Findings *findings = ending->findings;
    /* A default order may only need more callbacks. */
    return findings->unfinished.length && (ending->baseline || ending->simulation->options.bounds.must_finish ||
                                           (findings->baseline && ending->end != END_LIMIT));
}

static bool has_unanswered_client(const Ending *ending)
{
    return ending->unanswered && (ending->baseline ? ending->network.answers < ending->baseline->bytes_answered
                                                   : ending->simulation->options.bounds.must_finish);
}

/* A run that is past the limit has not hung if the default order came near that too. */
static bool fails_to_exit(const Ending *ending)
{
    const Bounds *bounds = &ending->simulation->options.bounds;
    return ending->end != END_EXIT && (ending->baseline ? ending->baseline->exits : bounds->must_exit);
}

/* Its first line says which hang it is. */
static void describe_hang(const Ending *ending, Bytes *text)
{
    Facts *facts = &ending->findings->facts;
    if (has_unfinished_test(ending)) {
        bytes_format(text, "test unfinished: %s\n", bytes_text(&ending->findings->unfinished));
        facts->must_finish = true;
    }
    facts->awaits = waiting_describe(ending->simulation, ending->baseline, text);
    if (has_unanswered_client(ending)) {
        describe_unanswered(ending, text);
        bytes_append_text(text, "\n");
        facts->must_finish = true;
    }
    facts->must_exit = fails_to_exit(ending);
    if (facts->must_exit)
        bytes_append_text(text, ending->end == END_IDLE ? "it never exits, though the default order does\n"
                                                        : "it runs on without end, though the default order exits\n");
}

/* Returns whether the run has hung. After a crash, what is left undone says nothing. */
static bool note_hang(const Ending *ending, int status)
{
    Findings *findings = ending->findings;
    const Baseline *baseline = ending->baseline;
    bool failed_for_it = ending->end == END_EXIT && status != 0;
    bool needs_more = ending->end == END_LIMIT && baseline && baseline->exits &&
                      2 * baseline->callbacks > ending->simulation->options.bounds.callback_limit;
    if ((failed_for_it && !findings->ran_dry) || needs_more)
        return false;
    Bytes text = {0};
    describe_hang(ending, &text);
    findings->facts.hangs = text.length || (failed_for_it && findings->ran_dry_in_test);
    if (text.length && failed_for_it && findings->failures.length) {
        /* The program has noticed by itself, so this goes with its own words. */
        findings->failures.length--;
        bytes_format(&findings->failures, "\n%s%c", bytes_text(&text), '\0');
    } else if (text.length) {
        findings_add_failure(findings, text.data, text.length);
    }
    if (text.length && ending->simulation->options.is_replay) {
        static const char heading[] = "rondo: this order hangs:\n";
        loop_write(ending->simulation->main.world.loop, STDERR_FILENO, heading, strlen(heading));
        loop_write(ending->simulation->main.world.loop, STDERR_FILENO, text.data, text.length);
    }
    bytes_free(&text);
    return findings->facts.hangs;
}

/* --- A default order that checks nothing --- */

/* A page, a server, and a program that has had its say can go on for ever, as long as they rest between callbacks. */
static bool has_settled(const Ending *ending)
{
    const Simulation *simulation = ending->simulation;
    uint64_t callbacks = simulation->schedule->timeline.callbacks;
    bool has_gone_quiet = simulation->last_output > 1 && simulation->last_output < callbacks / 2;
    return simulation->spins < callbacks / 8 && !ending->findings->unfinished.length &&
           (simulation->main.world.loop->scope == SCOPE_WINDOW || ending->network.is_listening || has_gone_quiet ||
            ending->findings->facts.tests_run);
}

static void note_shortfall(const Ending *ending)
{
    Findings *findings = ending->findings;
    Bytes *text = &findings->shortfall;
    const char *dropped = dropped_file(ending);
    if (dropped) {
        bytes_format(text,
                     "%s was not run: only the first file is a program, and the rest are its arguments. Explore each "
                     "file by itself, or put -- in front of an argument that is meant as one",
                     dropped);
    } else if (ending->end == END_LIMIT && !has_settled(ending)) {
        bytes_format(text,
                     "the default order was still at work after %llu callbacks. It may be polling for something that "
                     "never happens; if it only needs longer, raise --max-callbacks",
                     (unsigned long long)ending->simulation->options.bounds.callback_limit);
    } else if (findings->facts.has_tests && !findings->facts.tests_run) {
        bytes_append_text(text, "no test ran: none matches the filter, or all are skipped");
    } else if (ending->unanswered) {
        bytes_append_text(text, "the default order never ends: ");
        describe_unanswered(ending, text);
    }
}

static void set_baseline(const Ending *ending, int status)
{
    Findings *findings = ending->findings;
    Baseline *baseline = findings->baseline;
    baseline->exits = ending->end == END_EXIT && (status == 0 || !loop_is_alive(ending->simulation->main.world.loop));
    baseline->callbacks = ending->simulation->schedule->timeline.callbacks;
    baseline->bytes_answered = ending->network.answers;
    baseline->ports = ending->network.named_ports;
    baseline->lack = hash_text(bytes_text(&findings->lack));
    waiting_set_baseline(ending->simulation, baseline);
    baseline->is_known = true;
}

int ending_conclude(Simulation *simulation, RunEnd end, int status, const char *message)
{
    if (simulation->concluded)
        return status;
    simulation->concluded = true;
    /* Only one of a search's jobs runs the default order, even if the program has made no choice. */
    schedule_fork(simulation->schedule);
    World *world = &simulation->main.world;
    Findings *findings = &simulation->schedule->findings;
    bool is_default = findings->baseline && !findings->baseline->is_known;
    Ending ending = {simulation, findings, end, is_default ? NULL : findings->baseline, sim_network_state(world)};
    bool has_done_its_tests = findings->facts.tests_run && !findings->unfinished.length;
    if ((end == END_IDLE || end == END_LIMIT) && !has_done_its_tests)
        ending.unanswered = sim_network_unanswered(world);

    /* An `exit` listener may take back the status of an error. Nothing takes back a failed test. */
    if ((status & 0xff) == 0 && !findings->test_failed && end == END_EXIT)
        findings->failures.length = 0;
    if ((status & 0xff) && end != END_EXIT && !findings->failures.length) {
        char text[64];
        findings_add_failure(findings, text, (size_t)snprintf(text, sizeof text, "process.exitCode is %d\n", status));
    }
    if (end == END_STUCK) {
        findings_add_failure(findings, message, strlen(message));
        findings->facts.hangs = true;
    } else if (findings->ends_with_test) {
        if (is_default)
            waiting_collect(simulation, world->loop, END_EXIT);
    } else {
        waiting_collect(simulation, world->loop, end);
        note_hang(&ending, status & 0xff);
    }
    bool is_unreal = note_missing_port(&ending);
    if (is_default)
        note_shortfall(&ending);
    if (is_default)
        set_baseline(&ending, status);

    /* A program that has not exited has no status of its own. */
    bool has_failed = (status & 0xff) || findings->failures.length || findings->facts.hangs;
    if (has_failed && ((status & 0xff) == 0 || end != END_EXIT))
        status = 1;
    bool lack_is_new =
        findings->lack.length && !(ending.baseline && ending.baseline->lack == hash_text(bytes_text(&findings->lack)));
    findings->facts.blames_lack = is_unreal || (lack_is_new && (status & 0xff));
    if (!findings->baseline && findings->facts.blames_lack && ending.network.missing_port) {
        Bytes note = {0};
        bytes_format(&note, "rondo: %s.\n", bytes_text(&findings->lack));
        loop_write(world->loop, STDERR_FILENO, note.data, note.length);
        bytes_free(&note);
    }
    return is_unreal ? 2 : status;
}

int ending_conclude_thread(World *world, int status)
{
    Simulation *simulation = simulation_of(world);
    if (world == &simulation->main.world)
        return ending_conclude(simulation, END_EXIT, status, NULL);
    /* What a child leaves undone is its own affair. */
    if (process_is_first(sim_process(world)))
        waiting_collect(simulation, world->loop, END_EXIT);
    return status;
}

#include "world/simulated/processes/command.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "world/simulated/files/overlay.h"
#include "world/simulated/simulation.h"

static void join_path(Bytes *path, const char *directory, const char *name, int length)
{
    path->length = 0;
    bytes_format(path, "%s%s%.*s", *name == '/' ? "" : directory, *name == '/' ? "" : "/", length, name);
}

static int check_program(Overlay *overlay, const char *path)
{
    Place place;
    int status = overlay_find(overlay, path, FOLLOW_ALWAYS, &place);
    return status < 0                        ? status
           : S_ISREG(place.inode->stat.mode) ? overlay_check_access(overlay, place.inode, X_OK)
                                             : -EACCES;
}

/* As execvp does. */
static int find_program(Overlay *overlay, const SpawnOptions *options, const char *name, Command *command)
{
    const char *directory = bytes_text(&command->directory);
    if (strchr(name, '/')) {
        join_path(&command->file, directory, name, INT32_MAX);
        return check_program(overlay, bytes_text(&command->file));
    }
    const char *folders = environment_find(options->environment, "PATH", strlen("PATH"));
    int failure = -ENOENT;
    for (const char *at = folders ? folders : "/usr/local/bin:/bin:/usr/bin";; at++) {
        size_t length = strcspn(at, ":");
        join_path(&command->file, directory, at, (int)length);
        bytes_format(&command->file, "/%s", name);
        int status = check_program(overlay, bytes_text(&command->file));
        failure = status == -EACCES ? status : failure;
        if (status == 0 || !*(at += length))
            return status == 0 ? 0 : failure;
    }
}

static bool names_node(World *world, const char *file)
{
    Bytes own = {0};
    world->system->text(world, SYSTEM_EXECUTABLE, &own);
    bool is_node = strcmp(file, bytes_text(&own)) == 0 || strcmp(file, "node") == 0 ||
                   (strcmp(file_base_name(file), "node") == 0 && access(file, X_OK) == 0);
    bytes_free(&own);
    return is_node;
}

/* lib/node/child_process/tools/ has these. */
static bool names_tool(const char *file)
{
    static const char *const tools[] = {"kill", "pgrep", "pkill", "ps"};
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        if (strcmp(file_base_name(file), tools[i]) == 0)
            return true;
    }
    return false;
}

static bool is_allowed(World *world, const char *file)
{
    for (const char *const *name = sim_options(world)->allowed_programs; name && *name; name++) {
        if (strcmp(*name, file) == 0 || strcmp(*name, file_base_name(file)) == 0)
            return true;
    }
    return false;
}

static bool is_changed(Overlay *overlay, const char *path)
{
    Place place;
    bool exists = overlay_find(overlay, path, FOLLOW_ALWAYS, &place) == 0;
    return exists ? place.inode->is_changed : access(path, F_OK) == 0;
}

/* A word may be a path, an option with one after `=`, or a pattern, which stands for its directory. */
static int refuse_if_changed(World *world, Command *command, const char *name, const char *word)
{
    Bytes path = {0};
    bool is_stale = false;
    for (const char *at = word; at && *at && !is_stale; at = strchr(at, '=') ? strchr(at, '=') + 1 : NULL) {
        size_t length = strcspn(at, "*?");
        while (at[length] && length > 0 && at[length - 1] != '/')
            length--;
        join_path(&path, bytes_text(&command->directory), at, (int)length);
        is_stale = is_changed(overlay_of(world), bytes_text(&path));
    }
    bytes_free(&path);
    if (is_stale)
        sim_refuse(world,
                   "%s really runs, so it cannot see what this run has changed in %s. Replace the call for this run",
                   name, word);
    return is_stale ? -ENOSYS : 0;
}

/* On the real machine that number is another process, which `kill` would end. */
static int refuse_if_given_pid(World *world, const Bytes *words)
{
    const char *tool = NULL;
    for (size_t start = 0; start < words->length;) {
        const char *word = words->data + start;
        start += strlen(word) + 1;
        if (names_tool(word))
            tool = word;
        for (const char *at = word; tool && *(at += strcspn(at, "0123456789")); at += strspn(at, "0123456789")) {
            long pid = strtol(at, NULL, 10);
            if (pid != FIRST_PID && (pid < FIRST_PID || pid > simulation_of(world)->last_pid))
                continue;
            sim_refuse(world,
                       "%s would really run, and %ld is a simulated process. Without --allow-run, %s is simulated too",
                       tool, pid, file_base_name(tool));
            return -ENOSYS;
        }
    }
    return 0;
}

static int check_outside_call(World *world, const SpawnOptions *options, Command *command, const char *name)
{
    if (!is_allowed(world, name) && !is_allowed(world, options->file)) {
        sim_refuse(world,
                   "a child process cannot be simulated unless it is Node. Let this one really run with --allow-run "
                   "%s, or replace the call",
                   file_base_name(name));
        return -ENOSYS;
    }
    int status = refuse_if_given_pid(world, &command->words);
    if (status == 0)
        status = refuse_if_changed(world, command, name, bytes_text(&command->file));
    if (status == 0 && (options->directory || access(bytes_text(&command->directory), F_OK) != 0))
        status = refuse_if_changed(world, command, name, bytes_text(&command->directory));
    const Bytes *words = &command->words;
    for (size_t at = 0; status == 0 && (at += strlen(words->data + at) + 1) < words->length;)
        status = refuse_if_changed(world, command, name, words->data + at);
    return status;
}

static int find_directory(World *world, const char *wanted, Bytes *directory)
{
    Overlay *overlay = overlay_of(world);
    if (!wanted)
        return bytes_append_text(directory, sim_directory(world)) ? 0 : -ENOMEM;
    Place place;
    int status = overlay_find(overlay, wanted, FOLLOW_ALWAYS, &place);
    if (status == 0)
        status = inode_is_directory(place.inode) ? overlay_check_access(overlay, place.inode, X_OK) : -ENOTDIR;
    FileRequest call = {.path = wanted};
    status = status < 0 ? status : overlay_real_path(overlay, &call);
    *directory = call.output;
    return status;
}

/* If the program that was found begins with `#!` and Node, appends that line's words from Node's on. */
static bool read_shebang(World *world, Command *command, Bytes *words)
{
    char line[256] = "";
    Overlay *overlay = overlay_of(world);
    FileRequest call = {.path = bytes_text(&command->file), .data = line, .length = sizeof line - 1};
    if ((call.descriptor = overlay_open(overlay, &call)) < 0)
        return false;
    overlay_read(overlay, &call);
    overlay_close(overlay, &call);
    line[strcspn(line, "\r\n")] = '\0';
    char *rest, *word = strncmp(line, "#!", 2) == 0 ? strtok_r(line + 2, " \t", &rest) : NULL;
    while (word && (strcmp(file_base_name(word), "env") == 0 || strcmp(word, "-S") == 0))
        word = strtok_r(NULL, " \t", &rest);
    bool is_node = word && names_node(world, word);
    for (; is_node && word; word = strtok_r(NULL, " \t", &rest))
        bytes_append(words, word, strlen(word) + 1);
    return is_node;
}

/* Makes a command for Node of one that names its script. */
static bool interpret(World *world, Command *command)
{
    Bytes words = {0};
    if (!read_shebang(world, command, &words))
        return false;
    size_t name_size = strlen(command->words.data) + 1;
    bytes_append(&words, bytes_text(&command->file), command->file.length + 1);
    bytes_append(&words, command->words.data + name_size, command->words.length - name_size);
    bytes_free(&command->words);
    command->words = words;
    return true;
}

static bool mentions_node(World *world, const SpawnOptions *options, Command *command)
{
    Bytes unused = {0};
    bool is_found = false;
    for (size_t at = 0; !is_found && at < command->words.length; at += strlen(command->words.data + at) + 1) {
        const char *word = command->words.data + at;
        is_found =
            names_node(world, word) || names_tool(word) ||
            (find_program(overlay_of(world), options, word, command) == 0 && read_shebang(world, command, &unused));
    }
    bytes_free(&unused);
    return is_found;
}

/* A shell that is given a simple command stands for that command. What --allow-run names really runs, but for Node. */
int command_read(World *world, const SpawnOptions *options, Command *command)
{
    int status = find_directory(world, options->directory, &command->directory);
    if (status < 0)
        return status;
    char *const *arguments = options->arguments;
    const char *name = options->file, *base = file_base_name(name);
    bool is_shell = (strcmp(base, "sh") == 0 || strcmp(base, "bash") == 0) && arguments[0] && arguments[1] &&
                    strcmp(arguments[1], "-c") == 0 && arguments[2];
    bool is_simple = is_shell && shell_split(arguments[2], options->environment, &command->words) && !arguments[3];
    for (size_t i = is_shell ? 3 : 0; arguments[i]; i++)
        bytes_append(&command->words, arguments[i], strlen(arguments[i]) + 1);
    bytes_append(&command->words, "", command->words.length == 0);
    if (command->words.failed)
        return -ENOMEM;
    name = is_simple ? command->words.data : name;
    if ((command->is_node = names_node(world, name)))
        return 0;
    if ((command->is_node = command->is_tool = names_tool(name) && !is_allowed(world, name)))
        return 0;
    if (!is_allowed(world, name) && !is_allowed(world, options->file)) {
        bool is_found = find_program(overlay_of(world), options, name, command) == 0;
        command->is_shell =
            is_shell && !arguments[3] && (is_simple ? !is_found : mentions_node(world, options, command));
        if ((command->is_node =
                 command->is_shell || (is_found && (is_simple || !is_shell) && interpret(world, command))))
            return command->words.failed ? -ENOMEM : 0;
    }
    status = find_program(overlay_of(world), options, options->file, command);
    return status < 0 ? status : check_outside_call(world, options, command, name);
}

void command_free(Command *command)
{
    bytes_free(&command->directory);
    bytes_free(&command->file);
    bytes_free(&command->words);
}

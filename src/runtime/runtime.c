#include "runtime/runtime.h"

#include <stdlib.h>

#include "api/natives.h"
#include "hosts/hosts.h"
#include "loop/door.h"
#include "world/network.h"

const Host *runtime_find_host(const char *name)
{
    static const Host *const hosts[] = {&node_host, &node10_host, &browser_host};
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        if (strcmp(hosts[i]->name, name) == 0)
            return hosts[i];
    }
    return NULL;
}

static bool extend_realm(JSContext *ctx)
{
    return (!loop_of(ctx)->world->schedule || (virtual_time_install(ctx) && chance_install(ctx))) &&
           shared_memory_install(ctx);
}

/* 4 GB, or half of the memory that the process can have if that is less. */
static size_t default_memory_limit(void)
{
    size_t half = real_memory_size() / 2, most = (size_t)4 << 30;
    return half < most ? half : most;
}

Runtime *runtime_new(const RuntimeOptions *options)
{
    Runtime *runtime = calloc(1, sizeof(Runtime));
    if (!runtime)
        return NULL;
    list_init(&runtime->early_children);
    runtime->allowance.limit = options->memory_limit ? options->memory_limit : default_memory_limit();
    runtime->setup = (LoopSetup){
        .host = options->host,
        .library = &embedded_library,
        .extend_realm = extend_realm,
        .screen_global = mocks_screen_global,
        .memory_limit = runtime->allowance.limit,
        .allowance = &runtime->allowance,
        .prepare_world = options->prepare_world,
        .prepare_data = options->prepare_data,
        .any_source = options->simulation.bounds.any_source,
        .eager_input = options->simulation.bounds.eager_input,
        .prompt_input = options->simulation.bounds.prompt_input,
        .is_still = options->simulation.bounds.is_still,
        .is_flat = options->simulation.bounds.is_flat,
        .early_input = options->simulation.bounds.early_input,
        .local_network = options->simulation.bounds.local_network,
        .stops_workers = options->simulation.bounds.stops == STOPS_ALWAYS,
        .stops_by_text = options->simulation.bounds.stops == STOPS_BY_TEXT,
        .observer = options->observer,
        .observer_data = options->observer_data,
        .stopped = options->stopped,
        .stopped_data = options->stopped_data,
    };
    runtime->world = runtime->real = real_world_new(&options->real);
    SimulationOptions simulation = options->simulation;
    simulation.run_node = runtime_run_child;
    simulation.node_data = runtime;
    if (runtime->real && simulation.schedule)
        runtime->world = simulated_world_new(runtime->real, &simulation);
    if (runtime->world)
        runtime->loop = loop_new(&runtime->setup, runtime->world, false, 0, options->stack_size);
    if (runtime->loop && (!simulation.draft_path || sim_load_draft(runtime->world)))
        return runtime;
    runtime_free(runtime);
    return NULL;
}

void runtime_free(Runtime *runtime)
{
    if (runtime->loop)
        loop_free(runtime->loop);
    if (runtime->world && runtime->world != runtime->real)
        runtime->world->core->free(runtime->world);
    if (runtime->real)
        runtime->real->core->free(runtime->real);
    free(runtime);
}

static JSValue string_array(JSContext *ctx, const char *const *strings, size_t count)
{
    JSValue array = JS_NewArray(ctx);
    for (uint32_t i = 0; i < count; i++)
        values_set_item(ctx, &array, i, JS_NewString(ctx, strings[i]));
    return array;
}

static JSValue input_array(JSContext *ctx, const UserInput *input, size_t count)
{
    JSValue array = JS_NewArray(ctx);
    for (uint32_t i = 0; i < count; i++) {
        JSValue entry = JS_NewObject(ctx);
        values_set(ctx, &entry, "option", JS_NewString(ctx, input[i].option));
        values_set(ctx, &entry, "target", JS_NewString(ctx, input[i].target));
        values_set(ctx, &entry, "text", JS_NewString(ctx, input[i].text ? input[i].text : ""));
        values_set_item(ctx, &array, i, entry);
    }
    return array;
}

static JSValue start_server(Loop *loop, const char *path)
{
    JSContext *ctx = loop->ctx;
    Bytes addresses = {0};
    sim_start_server(loop->world, path, &addresses);
    JSValue array = JS_NewArray(ctx);
    for (uint32_t i = 0; i < BYTES_COUNT(&addresses, NetAddress); i++) {
        JSValue entry = JS_NewObject(ctx);
        values_set(ctx, &entry, "host", JS_NewString(ctx, BYTES_ITEMS(&addresses, NetAddress)[i].host));
        values_set(ctx, &entry, "port", JS_NewInt32(ctx, BYTES_ITEMS(&addresses, NetAddress)[i].port));
        values_set_item(ctx, &array, i, entry);
    }
    bytes_free(&addresses);
    return array;
}

static void name_first_process(World *world, const Program *program)
{
    Bytes words = {0};
    bytes_append(&words, "node", sizeof "node");
    for (size_t i = 0; i < program->exec_arg_count; i++)
        bytes_append(&words, program->exec_args[i], strlen(program->exec_args[i]) + 1);
    if (!program->source)
        bytes_append(&words, program->path, strlen(program->path) + 1);
    for (size_t i = 0; i < program->arg_count; i++)
        bytes_append(&words, program->args[i], strlen(program->args[i]) + 1);
    sim_set_command(world, &words);
    bytes_free(&words);
}

void program_start(Loop *loop, const Program *program)
{
    if (loop->world->schedule && !loop->setup->is_child)
        name_first_process(loop->world, program);
    JSContext *ctx = loop->ctx;
    JSValue description = JS_NewObject(ctx);
    values_set(ctx, &description, "path", JS_NewString(ctx, program->path));
    if (program->source)
        values_set(ctx, &description, "source", JS_NewStringLen(ctx, program->source, program->source_length));
    values_set(ctx, &description, "args", string_array(ctx, program->args, program->arg_count));
    values_set(ctx, &description, "execArgv", string_array(ctx, program->exec_args, program->exec_arg_count));
    values_set(ctx, &description, "input", input_array(ctx, program->input, program->input_count));
    if (program->origin)
        values_set(ctx, &description, "origin", JS_NewString(ctx, program->origin));
    if (program->server)
        values_set(ctx, &description, "server", start_server(loop, program->server));
    if (JS_IsException(description))
        loop_report_exception(loop);
    else
        loop_start(loop, program->library ? program->library : loop->setup->host->library, "start", 1, &description);
    JS_FreeValue(ctx, description);
}

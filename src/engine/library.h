/* The TypeScript under lib/, embedded as bytecode and loaded on first use, and the C bindings that it asks for. */
#pragma once

#include "engine/engine.h"

/* The kinds of global object, as bits. */
typedef enum Scope {
    SCOPE_NODE = 1,   /* Node's main thread and its workers. */
    SCOPE_WINDOW = 2, /* A page. */
    SCOPE_WORKER = 4, /* A page's worker. */
} Scope;

/* Names are offsets into `Library.names`, so that starting the program relocates nothing. */
typedef struct LibraryModule {
    uint32_t id; /* The path under lib/ without `.ts`, or `npm/PACKAGE`. */
    uint32_t offset, size;
    bool is_inert; /* It is tagged `@inert`: no program can tell when it is loaded. */
} LibraryModule;

/* An export that is tagged `@global`. */
typedef struct LibraryGlobal {
    uint32_t name, export_name;
    uint16_t module;
    uint8_t scopes;
    bool enumerable;
} LibraryGlobal;

/* `binding('NAME')` calls `NAME_binding` in NAME_binding.c, once for each engine. */
typedef struct LibraryBinding {
    const char *name;
    JSValue (*create)(JSContext *ctx);
} LibraryBinding;

struct Library {
    const uint8_t *bytecode;
    const char *names;
    const LibraryModule *modules; /* Sorted by id. */
    const LibraryGlobal *globals;
    const LibraryBinding *bindings;
    size_t module_count, global_count, binding_count;
};

/* The build generates it. */
extern const Library embedded_library;

bool library_install(Realm *realm);
void library_free(Engine *engine);

/* The module's exports. */
JSValue library_require(JSContext *ctx, const char *id);

/* Calls one export. */
JSValue library_call(JSContext *ctx, const char *id, const char *name, int argc, JSValueConst *argv);

/* The same with a copy of the module that is loaded in this realm, so that what it makes belongs there. */
JSValue library_call_in(Realm *realm, const char *id, const char *name, int argc, JSValueConst *argv);

/* The same object that `binding(name)` gives. */
JSValue library_binding(JSContext *ctx, const char *name);

/* Defines the scope's globals as accessors, each of which turns into its value when first used. */
bool library_define_globals(JSContext *ctx, Scope scope);

/* One export of a module. */
JSValue library_export(JSContext *ctx, const char *id, const char *name);

/* Does as much of a module's loading as no program can notice: all, if it is inert and so is each module that it would
 * load, and otherwise the reading of its bytecode. */
void library_load_ahead(Engine *engine, size_t index);

/* The module's index, or -1. */
int library_find(const Library *library, const char *id);

/* What `binding('library')` gives. */
JSValue library_index(JSContext *ctx);

/* A global object with its built-ins: the program's own, or a `vm` context. */
#pragma once

#include "engine/engine.h"

/* It belongs to `handle`, which marks and frees its values. */
struct Realm {
    JSContext *ctx;
    JSValue handle;      /* Borrowed. A script object, which keeps the realm alive as the realm keeps it. */
    JSValue error;       /* `Error`, whatever the program puts in its place. */
    JSValue set_stack;   /* The setter of each error's `stack`. */
    JSValue own_globals; /* The global object, or what it holds apart from its sandbox. */
    JSValue sandbox;     /* Undefined if it has none. */
    JSValue built_ins;   /* The language's globals as they were before the program ran, for the library. */
    JSValue require;     /* For the library's modules. */
    JSValue *modules;    /* The `module` object of each that has been loaded here. */
    Calls microtasks;
    bool has_own_microtasks;
    bool forbids_eval;
};

/* Sets up every realm. The caller owns a reference to the result's context. NULL if memory ran out. */
Realm *realm_new(Engine *engine);

/* Its steps, each in the file of its name under repairs/. */
bool language_install(JSContext *ctx);
bool last_match_install(JSContext *ctx);

/* NULL for a bare context. */
Realm *realm_of(JSContext *ctx);

/* NULL unless it is a realm's handle. */
Realm *realm_from(JSValueConst handle);

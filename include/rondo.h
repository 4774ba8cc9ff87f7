/* rondo: a small JavaScript runtime with three exact event loops. This header is the guide to embedding it.
 *
 *     cc embed.c $(pkg-config --cflags --libs rondo)
 *
 * The shortest use makes a runtime, loads a program, runs it to its end, and frees it:
 *
 *     rondo *runtime = rondo_new(NULL);
 *     rondo_load_source(runtime, "hello.js", "setTimeout(() => console.log('hello'), 10)");
 *     int status = rondo_run(runtime);
 *     rondo_free(runtime);
 *
 * Threads. Runtimes share nothing, so each thread may have its own. Use a runtime only on the thread that made it.
 * The two exceptions, rondo_settle and rondo_stop, may be called from any thread.
 *
 * Memory. What you pass in is copied before the call returns. What rondo hands out stays rondo's, and each function
 * says for how long it is valid.
 *
 * Your process. `process.exit()`, an uncaught error and a limit end the runtime, not the process. A write to a closed
 * pipe is an error for the script, not a SIGPIPE. The library installs a signal handler only when a script listens
 * for that signal, and one for SIGCHLD while it has child processes. But rondo is not a sandbox: in the real world
 * a script has your process's rights, and can change its directory or send it a signal. */
#ifndef RONDO_H
#define RONDO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RONDO_API __attribute__((visibility("default")))

/* The library's version, such as "0.1.0". */
RONDO_API const char *rondo_version(void);

/* --- Making a runtime ----------------------------------------------------------------------------------------------
 */

typedef struct rondo rondo;

/* The host decides the order of callbacks, and which globals there are. */
typedef enum rondo_host { RONDO_HOST_NODE, RONDO_HOST_NODE10, RONDO_HOST_BROWSER } rondo_host;

/* The world is all that is outside the program. The simulated one has a virtual clock, seeded randomness, and files and
 * sockets in memory: it never waits, changes nothing outside, and gives the same run each time. */
typedef enum rondo_world { RONDO_WORLD_REAL, RONDO_WORLD_SIMULATED } rondo_world;

/* Zero is the default for every field, so name only those that you need. */
typedef struct rondo_options {
    rondo_host host;
    rondo_world world;
    uint64_t seed; /* For the simulated world's randomness. */

    /* Bytes of heap for the main script, and as many for each worker. Past it the program ends with status 2.
     * The default is 4 GB, or half of the machine's memory if that is less. */
    size_t memory_limit;

    /* Takes what the program prints, in place of the process's standard output (stream 1) and standard error (2).
     * Returns 0, or a negative errno for the script to see. Workers call it on their own threads. */
    int (*write)(void *data, int stream, const void *bytes, size_t length);
    void *write_data;
} rondo_options;

/* `options` may be NULL. Returns NULL and sets errno: EINVAL for a bad option, or ENOMEM.
 *
 * Script runs on this thread's stack. It may use what is left of that, up to 20 MB, and then gets a RangeError.
 * A call takes about 1.6 kB, so an 8 MB stack is good for about 4,500, and 24 MB for as many as Node allows. */
RONDO_API rondo *rondo_new(const rondo_options *options);

/* Stops the program if it has not ended, with no `exit` event; waits for its workers and for file operations in flight;
 * and releases everything. Child processes run on. Never call it from a function that script has called. */
RONDO_API void rondo_free(rondo *runtime);

/* --- Loading code --------------------------------------------------------------------------------------------------
 *
 * Both run the code at once, and then its ticks and microtasks. Timers and I/O wait for rondo_run or rondo_turn. You
 * may load several times: the pieces share their globals. The result is false if that ended the program, for instance
 * by an uncaught error, or if it had ended already. In a browser an uncaught error does not end the page. */

/* Like `rondo PATH ARGS...`: a script, an ES module, or a page for the browser host. `args` is NULL or ends in NULL. */
RONDO_API bool rondo_load_file(rondo *runtime, const char *path, const char *const *args);

/* Like `rondo -e SOURCE`. `name` stands for the file in stack traces. */
RONDO_API bool rondo_load_source(rondo *runtime, const char *name, const char *source);

/* --- Running --------------------------------------------------------------------------------------------------------
 *
 * A function that script has called cannot load, run, turn or call on the same runtime: those then do nothing. */

/* Runs the loop until the program ends, waiting as needed, and returns its exit status. */
RONDO_API int rondo_run(rondo *runtime);

/* To keep your own loop instead, wait on rondo's descriptor along with yours, and give it a turn each time you wake:
 *
 *     while (rondo_turn(runtime))
 *         poll(&(struct pollfd){rondo_descriptor(runtime), POLLIN}, 1, rondo_timeout(runtime));
 *
 * rondo_turn runs what is ready, never waits, and returns whether anything is still pending. Having nothing to do does
 * not end the program here, so you can load or call more. A last rondo_run ends it, with `beforeExit` and `exit`. */
RONDO_API bool rondo_turn(rondo *runtime);

/* Readable when I/O, a worker or rondo_settle needs a turn. It never changes; don't read or close it. -1 if the world
 * is simulated, or if the process has no descriptors left. */
RONDO_API int rondo_descriptor(rondo *runtime);

/* The milliseconds that you may wait before the next turn, or -1 if only the descriptor can call for one. */
RONDO_API int rondo_timeout(rondo *runtime);

/* --- Limits and errors ---------------------------------------------------------------------------------------------
 */

/* The program ends with status 2 unless it is over within `milliseconds` from now, on its world's clock. That stops an
 * endless loop as well as a long wait, but not a blocking call such as `execSync`. 0 removes the limit. */
RONDO_API void rondo_set_time_limit(rondo *runtime, uint64_t milliseconds);

/* From any thread, until rondo_free is called: the program soon ends with status 1, and no `exit` event. */
RONDO_API void rondo_stop(rondo *runtime);

/* The exit status so far. */
RONDO_API int rondo_status(const rondo *runtime);

/* The first uncaught error, or the limit that ended the program, as it was printed on the program's standard error.
 * NULL if there has been neither. Valid until script next runs. */
RONDO_API const char *rondo_error(rondo *runtime);

/* --- Values ---------------------------------------------------------------------------------------------------------
 *
 * Values cross between C and script as copies, so there are no handles to keep or release. */

typedef enum rondo_type {
    RONDO_UNDEFINED, /* Functions and symbols arrive as this too. */
    RONDO_NULL,
    RONDO_BOOLEAN, /* `number` is 0 or 1. */
    RONDO_NUMBER,
    RONDO_STRING, /* `data` is UTF-8. */
    RONDO_BYTES,  /* From any typed array, DataView or ArrayBuffer; to a Uint8Array. */
    RONDO_JSON,   /* Any other object or array, as text. */
    RONDO_ERROR,  /* `data` is the message. As a result it is thrown, or rejects. */
} rondo_type;

typedef struct rondo_value {
    rondo_type type;
    double number;
    const char *data; /* When it comes from rondo, a NUL follows it. */
    size_t length;
} rondo_value;

RONDO_API rondo_value rondo_number(double number);

/* A string, JSON or an error, from text that ends in NUL. The text is not copied yet. */
RONDO_API rondo_value rondo_text(rondo_type type, const char *text);

/* Calls the global function `name`, then runs ticks and microtasks, and returns its result. The result is a RONDO_ERROR
 * if the function throws or is not there, or if the program has ended; a throw here does not end it. A promise is
 * not awaited: have the script hand its outcome to a function of yours. `data` is valid until the next such call. */
RONDO_API rondo_value rondo_call(rondo *runtime, const char *name, const rondo_value *args, size_t count);

/* --- Calling C from script -----------------------------------------------------------------------------------------
 */

/* One call of your function. It and the arguments are valid until the function returns. */
typedef struct rondo_reply rondo_reply;
typedef void rondo_function(rondo_reply *reply, const rondo_value *args, size_t count, void *data);

/* Makes `function` a global of the main script. Workers do not see it. False if memory ran out. */
RONDO_API bool rondo_expose(rondo *runtime, const char *name, rondo_function *function, void *data);

/* Gives the call its result, which is otherwise undefined. */
RONDO_API void rondo_return(rondo_reply *reply, rondo_value value);

/* For slow work, return a promise and settle it later:
 *
 *     static void lookup(rondo_reply *reply, const rondo_value *args, size_t count, void *data)
 *     {
 *         rondo_promise *promise = rondo_return_promise(reply);
 *         if (promise)
 *             start_lookup_on_some_thread(promise);
 *     }
 *
 * The promise keeps the program alive until it is settled. The result is NULL, and the script gets the error, if
 * memory ran out. The simulated world cannot wait for outside work, so there the run ends with
 * status 2. */
typedef struct rondo_promise rondo_promise;
RONDO_API rondo_promise *rondo_return_promise(rondo_reply *reply);

/* From any thread, exactly once for each promise, which it releases. Script hears of it in a later turn, as it does of
 * I/O. It is safe after the program has ended, and even after rondo_free. */
RONDO_API void rondo_settle(rondo_promise *promise, rondo_value value);

#ifdef __cplusplus
}
#endif

#endif

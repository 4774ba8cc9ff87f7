/* Embeds rondo in a program that has a loop and threads of its own.
 *
 *     cc embed.c $(pkg-config --cflags --libs rondo) */
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include <rondo.h>

static const char script[] = "function greet(name) { return `Hello, ${name}`; }\n"
                             "console.log('2 + 3 is', add(2, 3));\n"
                             "countPrimes(100000).then((count) => console.log(count, 'primes'));\n";

static void add(rondo_reply *reply, const rondo_value *args, size_t count, void *data)
{
    if (count == 2 && args[0].type == RONDO_NUMBER && args[1].type == RONDO_NUMBER)
        rondo_return(reply, rondo_number(args[0].number + args[1].number));
    else
        rondo_return(reply, rondo_text(RONDO_ERROR, "add takes two numbers"));
}

typedef struct Job {
    rondo_promise *promise;
    double limit;
} Job;

static void *run_job(void *data)
{
    Job *job = data;
    int primes = 0;
    for (int candidate = 2; candidate < job->limit; candidate++) {
        int divisor = 2;
        while (divisor * divisor <= candidate && candidate % divisor != 0)
            divisor++;
        primes += divisor * divisor > candidate;
    }
    rondo_settle(job->promise, rondo_number(primes));
    free(job);
    return NULL;
}

/* Slow work goes to a thread, and script gets a promise. */
static void count_primes(rondo_reply *reply, const rondo_value *args, size_t count, void *data)
{
    if (count != 1 || args[0].type != RONDO_NUMBER || args[0].number > 1e9) {
        rondo_return(reply, rondo_text(RONDO_ERROR, "countPrimes takes a number up to a billion"));
        return;
    }
    rondo_promise *promise = rondo_return_promise(reply);
    if (!promise)
        return;
    Job *job = malloc(sizeof *job);
    pthread_t thread;
    if (job)
        *job = (Job){promise, args[0].number};
    if (job && pthread_create(&thread, NULL, run_job, job) == 0) {
        pthread_detach(thread);
    } else {
        rondo_settle(promise, rondo_text(RONDO_ERROR, "cannot start a thread"));
        free(job);
    }
}

int main(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    rondo *runtime = rondo_new(&(rondo_options){.memory_limit = 64 << 20});
    if (!runtime || !rondo_expose(runtime, "add", add, NULL) ||
        !rondo_expose(runtime, "countPrimes", count_primes, NULL)) {
        perror("embed");
        return 1;
    }
    rondo_set_time_limit(runtime, 10000);

    if (rondo_load_source(runtime, "example.js", script)) {
        rondo_value name = rondo_text(RONDO_STRING, "C");
        puts(rondo_call(runtime, "greet", &name, 1).data);
    }

    /* A real program would wait on its own descriptors here too. */
    while (rondo_turn(runtime))
        poll(&(struct pollfd){.fd = rondo_descriptor(runtime), .events = POLLIN}, 1, rondo_timeout(runtime));

    int status = rondo_run(runtime);
    if (rondo_error(runtime))
        fprintf(stderr, "embed: the script failed with status %d\n", status);
    rondo_free(runtime);
    return status;
}

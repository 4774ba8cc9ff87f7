#include "schedule/journal.h"

#include "base/escape.h"
#include "schedule/explain.h"

void journal_begin_line(World *world)
{
    fprintf(world->schedule->journal, "{\"world\": \"%p\", \"departures\": %zu, ", (void *)world,
            BYTES_COUNT(&world->schedule->path.departures, Departure));
}

void journal_write(World *world, const char *type, Cause cause)
{
    journal_begin_line(world);
    fprintf(world->schedule->journal, "\"type\": \"%s\", \"cause\": \"%llx\"}\n", type, (unsigned long long)cause);
}

/* A step or an aside stands for the operation that it is about. */
static void add_name(Bytes *line, const Names *names, const char *key, Cause cause)
{
    const Description *description = names_description(names, cause);
    Cause operation = description && description->about ? description->about : cause;
    bytes_format(line, ", \"%s\": {\"cause\": \"%llx\", \"kind\": \"%s\"}", key, (unsigned long long)operation,
                 names_kind(names, cause));
}

bool journal_close(Schedule *schedule)
{
    static const char *const sorts[] = {"hold", "clock", "value"};
    const Departure *all = BYTES_ITEMS(&schedule->path.departures, Departure);
    Bytes lines = {0}, words = {0};
    for (size_t i = 0; i < BYTES_COUNT(&schedule->path.departures, Departure); i++) {
        bytes_format(&lines, "{\"type\": \"departure\", \"sort\": \"%s\", \"value\": %u", sorts[all[i].kind],
                     all[i].value);
        add_name(&lines, &schedule->names, "subject", all[i].subject);
        add_name(&lines, &schedule->names, "until", all[i].until);
        words.length = 0;
        explain_departure(&words, schedule, &all[i]);
        bytes_append_text(&lines, ", \"words\": ");
        escape_json(&lines, words.data, words.length);
        bytes_append_text(&lines, "}\n");
    }
    bytes_format(&lines, "{\"type\": \"end\", \"delay\": %llu}\n", (unsigned long long)schedule->findings.facts.delay);
    fputs(bytes_text(&lines), schedule->journal);
    bool is_whole = !lines.failed && !words.failed && !ferror(schedule->journal);
    is_whole &= fclose(schedule->journal) == 0;
    schedule->journal = NULL;
    bytes_free(&lines);
    bytes_free(&words);
    return is_whole;
}

/* How tasks come into a browser's queue. */
#include "hosts/browser/browser.h"
#include "schedule/schedule.h"

static Task *task_at(Link *link)
{
    return CONTAINER_OF(link, Task, link);
}

static void open_queues(Loop *loop)
{
    Browser *browser = browser_of(loop);
    list_init(&browser->tasks);
    browser->frame.last = browser->idle.last = INT32_MIN;
    browser->input.find_target = JS_UNDEFINED;
}

static void add_task(Loop *loop, Task *task)
{
    Link *tasks = &browser_of(loop)->tasks, *position = tasks;
    while (task->goes_first && position->previous != tasks && !task_shares_source(task_at(position->previous), task))
        position = position->previous;
    Schedule *schedule = loop->world->schedule;
    if (schedule)
        task->age = (Age){schedule_stamp(schedule), schedule->timeline.callback_stamp};
    /* What could not have arrived ahead of the task that it overtakes cannot go ahead of this one. */
    if (position != tasks)
        task->age = task_at(position)->age;
    list_append(position, &task->link);
}

/* A simulation puts off each arrival for as long as it can, and then places it ahead of the oldest task. */
static void poll_until(Loop *loop, int64_t deadline)
{
    World *world = loop->world;
    if (!world->core->poll_for_task) {
        world->core->poll(world, deadline);
        return;
    }
    Link older, *tasks = &browser_of(loop)->tasks;
    list_init(&older);
    list_splice(&older, tasks);
    world->core->poll_for_task(world, deadline, list_is_empty(&older) ? NULL : &task_at(older.next)->age);
    LIST_EACH (link, tasks)
        task_at(link)->age = (Age){0};
    list_splice(tasks, &older);
}

void browser_poll(Loop *loop, int64_t deadline)
{
    if (!loop->stopped)
        poll_until(loop, loop_poll_deadline(loop, deadline));
}

static void wait_for_message(Loop *loop)
{
    poll_until(loop, NEVER);
}

static Backlog backlog(const Loop *loop)
{
    const Browser *browser = browser_of(loop);
    bool has_task = !list_is_empty(&browser->tasks), has_request = browser_has_request(browser);
    return (Backlog){
        .is_ready = has_task, .is_timed = has_request, .keeps_alive = has_task || has_request || browser->streams};
}

static void release(Loop *loop)
{
    Browser *browser = browser_of(loop);
    Task **requests[] = {&browser->frame.request, &browser->idle.request, &browser->input.request};
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        if (*requests[i])
            task_discard(loop, *requests[i]);
        *requests[i] = NULL;
    }
    values_replace(loop->ctx, &browser->input.find_target, JS_UNDEFINED);
    loop_run_tasks(loop, &browser->tasks);
}

const HostQueues browser_queues = {
    .state_size = sizeof(Browser),
    .open = open_queues,
    .add_task = add_task,
    .backlog = backlog,
    .wait = wait_for_message,
    .release = release,
};

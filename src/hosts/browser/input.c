/* When the user's input comes: by default once the page is idle, and when it races, at any time. */
#include <math.h>

#include "hosts/browser/browser.h"
#include "schedule/schedule.h"

enum {
    /* How long input waits for a page that never goes idle: for what repeats, and for anything. */
    INPUT_PATIENCE = 4000,
    INPUT_DEADLINE = 30000,
    /* How long the page has to show what it has waited for. */
    SETTLING = 100,
};

/* As in lib/page/dom/input/user-input.ts. */
typedef enum Target { TARGET_ABSENT, TARGET_HIDDEN, TARGET_SHOWN } Target;

static Target find_target(const Loop *loop, bool minds_hiding)
{
    JSValue question = browser_of(loop)->input.find_target, argument = JS_NewBool(loop->ctx, minds_hiding);
    if (JS_IsUndefined(question))
        return TARGET_SHOWN;
    JSValue answer = JS_Call(loop->ctx, question, JS_UNDEFINED, 1, &argument);
    /* Only a lack of memory can throw here, and the input itself will meet that again. */
    if (JS_IsException(answer))
        JS_FreeValue(loop->ctx, JS_GetException(loop->ctx));
    return JS_IsException(answer) ? TARGET_SHOWN : (Target)JS_VALUE_GET_INT(answer);
}

/* A request, or a timeout of at most `longest` that is not far down a chain. */
static bool awaits_work(const Loop *loop, double longest)
{
    return loop->references ||
           timers_has_timeout_set_before(&loop->timers, longest, browser_of(loop)->input.since + INPUT_PATIENCE);
}

/* Intervals, animations, open streams and chains of timers hold input back only for a while, and timers over `longest`
 * not at all. */
static int64_t when_idle(const Loop *loop, double longest)
{
    const Browser *browser = browser_of(loop);
    int64_t usual = browser->input.since + INPUT_PATIENCE, last = browser->input.since + INPUT_DEADLINE;
    bool has_task = !list_is_empty(&browser->tasks);
    if (awaits_work(loop, longest) || (has_task && loop->setup->prompt_input))
        return last;
    if (!has_task && !browser->frame.request && !browser->idle.request && !browser->streams &&
        !timers_has_referenced(&loop->timers, longest))
        return 0;
    return browser->input.settled < usual ? usual : browser->input.settled < last ? browser->input.settled : last;
}

static bool races(const Loop *loop)
{
    return loop->setup->eager_input && !JS_IsUndefined(browser_of(loop)->input.find_target);
}

/* A script that starts with setTimeout(start), as htmx does, is still part of the page's loading. */
static bool is_starting(const Loop *loop)
{
    const Browser *browser = browser_of(loop);
    if (browser->input.has_started || loop->setup->early_input || loop->setup->is_flat)
        return false;
    LIST_EACH (link, &browser->tasks) {
        if (CONTAINER_OF(link, Task, link)->queue == QUEUE_TIMERS)
            return true;
    }
    return false;
}

static void note_what_is_not_tried(const Loop *loop, bool is_due_on_hidden)
{
    Schedule *schedule = loop->world->schedule;
    if (!loop->setup->eager_input)
        schedule_leave_alone(schedule, CHANCE_INPUT);
    else if (races(loop) && !loop->setup->early_input)
        schedule_leave_alone(schedule, CHANCE_EARLY_INPUT);
    if (is_due_on_hidden)
        schedule_leave_alone(schedule, CHANCE_HIDDEN_INPUT);
}

void browser_input_look(Loop *loop, int64_t now)
{
    Browser *browser = browser_of(loop);
    bool is_prompt = loop->setup->prompt_input, is_steered = browser_is_steered(loop);
    if (browser->input.awaited_work)
        browser->input.settled = now + SETTLING;
    browser->input.awaited_work = is_prompt && awaits_work(loop, INPUT_PATIENCE);

    int64_t late = when_idle(loop, INFINITY), last = browser->input.since + INPUT_DEADLINE;
    bool is_over = !is_prompt || late == 0, is_racing = is_steered && races(loop);
    int64_t soon = is_over ? late : when_idle(loop, INPUT_PATIENCE);
    bool needs_target = is_prompt && (is_racing || (!is_over && soon < last));
    Target target = needs_target ? find_target(loop, is_racing && !loop->setup->is_flat) : TARGET_SHOWN;
    /* Anything that is still to happen may bring the target. */
    browser->input.deadline = is_over || target != TARGET_ABSENT ? soon : last;
    browser->input.has_started = !is_starting(loop);
    browser->input.may_be_early = is_racing && target == TARGET_SHOWN && browser->input.has_started;
    if (is_steered)
        note_what_is_not_tried(loop, target == TARGET_HIDDEN && browser->input.deadline <= now);
}

bool browser_input_may_pause_until(const Loop *loop, int64_t time)
{
    const Browser *browser = browser_of(loop);
    if (time == NEVER || !(browser->input.is_paused_key || (races(loop) && loop->setup->prompt_input)))
        return false;
    /* Past a timeout of any length, but not past an interval's ticks without end. */
    return time <= when_idle(loop, INFINITY) ||
           (timers_has_timeout_set_before(&loop->timers, INFINITY, browser->input.since + INPUT_PATIENCE) &&
            !timers_has_referenced(&loop->timers, INPUT_PATIENCE));
}

/* When the user's input comes: by default once the page is idle, and when it races, at any time. */
#include <math.h>

#include "hosts/browser/browser.h"

enum {
    /* How long input waits for a page that never goes idle: for what repeats, and for anything. */
    INPUT_PATIENCE = 4000,
    INPUT_DEADLINE = 30000,
    /* How long the page has to show what it has waited for. */
    SETTLING = 100,
};

static bool has_target(const Loop *loop)
{
    JSValue question = browser_of(loop)->input.has_target;
    if (JS_IsUndefined(question))
        return true;
    JSValue answer = JS_Call(loop->ctx, question, JS_UNDEFINED, 0, NULL);
    /* Only a lack of memory can throw here, and the input itself will meet that again. */
    if (JS_IsException(answer))
        JS_FreeValue(loop->ctx, JS_GetException(loop->ctx));
    return JS_IsException(answer) || JS_ToBool(loop->ctx, answer);
}

/* A request, or a timeout of at most `longest` that is not far down a chain. */
static bool awaits_work(const Loop *loop, double longest)
{
    return loop->references ||
           timers_has_timeout_set_before(&loop->timers, longest, browser_of(loop)->input.since + INPUT_PATIENCE);
}

void browser_input_look(Loop *loop, int64_t now)
{
    Browser *browser = browser_of(loop);
    if (browser->input.awaited_work)
        browser->input.settled = now + SETTLING;
    browser->input.awaited_work = loop->setup->prompt_input && awaits_work(loop, INPUT_PATIENCE);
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

int64_t browser_input_deadline(const Loop *loop)
{
    const Browser *browser = browser_of(loop);
    if (!browser->input.request)
        return NEVER;
    int64_t late = when_idle(loop, INFINITY), last = browser->input.since + INPUT_DEADLINE;
    if (!loop->setup->prompt_input || late == 0)
        return late;
    /* Anything that is still to happen may bring the target. */
    int64_t soon = when_idle(loop, INPUT_PATIENCE);
    return soon < last && has_target(loop) ? soon : last;
}

static bool races(const Loop *loop)
{
    return loop->setup->eager_input && !JS_IsUndefined(browser_of(loop)->input.has_target);
}

bool browser_input_may_be_early(const Loop *loop)
{
    return races(loop) && (!loop->setup->prompt_input || has_target(loop));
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

/** What each program in examples/lessons teaches. Beside each program is what the real hosts printed. */
import { inLanguage } from '../words';
import { chinese } from './lessons-zh';

export interface Lesson {
  title: string;
  idea: string;
  /** What to look for while stepping. */
  watch: string;
  /** An edit, and what comes of it. tests/cases/lessons has each, with what the real hosts printed. */
  change: string;
}

const english = {
  stack: {
    title: 'Stack and heap',
    idea: 'Each call puts a frame with its own variables on the stack, and takes it off on return. Objects live on the heap, and a variable only points to one.',
    watch: 'Press → until `rename` runs. Three arrows lead to one object, but each function has a `name` of its own.',
    change: 'Make line 2 `user = { name };`. Only that frame’s arrow moves, and Ada keeps her name.',
  },
  tasks: {
    title: 'Tasks',
    idea: '`setTimeout` does not call its function: it has a task queued. The loop starts a task only when the stack is empty, and each task runs to its end.',
    watch: 'Even with a delay of 0, `third` joins the queue behind `second`, and `first` goes on to its last line.',
    change: 'Give `second` a delay of 100. It waits with the clock, and `third` overtakes it.',
  },
  clamp: {
    title: 'The timer clamp',
    idea: 'A delay is only the least time to wait. Once timers have set timers more than five levels deep, a browser makes any shorter delay 4 ms.',
    watch:
      'Press Shift → and read the clock: it starts to jump by 4 ms. Deep down, 3 and 0 both mean 4, so the older timer wins.',
    change: 'Change 8 to 2. Nothing is clamped, so by default 0 ms beats 3 ms both times.',
  },
  microtasks: {
    title: 'Microtasks',
    idea: 'Promise callbacks are microtasks, with a queue of their own. When the stack empties, all of them run before the next task, even those that are added meanwhile.',
    watch: '`two` is queued only once `one` has returned, so it lands behind `other`. The timer waits for all three.',
    change: 'Move lines 13 to 15 to the top. `other` is now the oldest microtask, but still runs after the script.',
  },
  await: {
    title: 'await',
    idea: 'An async function runs at once, up to its first `await`. Then its frame is set aside and its caller goes on. The rest is a microtask, queued when the value is settled.',
    watch:
      'Three frames end up suspended. The rest of `serve` is queued only when the tea’s `brew` returns, behind the coffee.',
    change: 'Delete `await null;`. `brew` now runs straight through, yet `serve` still waits for the script to end.',
  },
  phases: {
    title: 'Node’s phases',
    idea: 'Node’s loop goes round a ring, and each phase has its own queue. I/O callbacks run in poll, immediates in check, and timers in the timers phase.',
    watch: 'Follow the lit phase. `read` runs in poll and check comes next, so the immediate always beats the timer.',
    change: 'Move both calls out of `read`, and open Map. From the script, either can come first.',
  },
  'next-tick': {
    title: 'nextTick',
    idea: 'Node has one more queue. After each callback it runs all `nextTick` callbacks, then all microtasks, and repeats until both queues are empty.',
    watch:
      '`tick 1` is queued last and runs first. `tick 2` is queued by a microtask, so it waits until no microtask is left.',
    change:
      'Add `export {};` to make it an ES module. Its body is then a microtask itself, so the promises come first.',
  },
  'node-10': {
    title: 'Node 10',
    idea: 'Node 10 ran all due timers of one delay before any microtask. Since Node 11, microtasks run after each timer, as in a browser. Older articles describe the old rule.',
    watch:
      'The first promise callback stays in its queue while the second timer runs. Compare shows the three hosts side by side.',
    change: 'Open Map. If a millisecond passes between the two `setTimeout` calls, even Node 10 can run them apart.',
  },
  clicks: {
    title: 'Clicks and observers',
    idea: 'A user’s click is one task, which calls each listener as the event bubbles. A `MutationObserver` is told in a microtask, and those run whenever the stack empties.',
    watch: 'The stack is empty between the two listeners, so the observer runs there too, in the middle of the task.',
    change:
      'Uncomment `inner.click()`. For that click the script is still on the stack, so the observer runs once, after both.',
  },
  frames: {
    title: 'Frames',
    idea: 'Changing the DOM paints nothing. The browser renders between tasks, about every 16 ms, and runs `requestAnimationFrame` callbacks just before it does.',
    watch: 'The DOM says “Saving” for a moment, but a microtask changes it before the frame. The user never sees it.',
    change: 'Run `finish` with `setTimeout(…, 100)` instead. Now a frame comes first, and shows “Saving”.',
  },
  workers: {
    title: 'Workers',
    idea: 'A worker is another thread, with its own stack, heap and loop. `postMessage` sends a copy, which the other side gets in a task of its own.',
    watch: 'The timeline has a lane for each thread. Each heap has its own cart, and only the worker’s changes.',
    change: 'Add `cart.items = 10;` after line 11. The worker still has 2, since the copy was made at the call.',
  },
  race: {
    title: 'A race',
    idea: 'The loop fixes many orders, but not which of two reads finishes first. A program that counts on one of them works on most days.',
    watch:
      'The default order passes. Open Map, and click the red leaf: the older answer comes last, and replaces the newer.',
    change:
      'Mend it: set `shown = page` at the start of `open`, not in `loaded`. Map still has two orders, and both pass.',
  },
} satisfies Record<string, Lesson>;

export type Lessons = Record<keyof typeof english, Lesson>;

export function isLesson(name: string): boolean {
  return Object.hasOwn(english, name);
}

export function lessonOf(name: string): Lesson {
  return inLanguage<Lessons>(english, chinese)[name as keyof Lessons];
}

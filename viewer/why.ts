/** The sentence that says why a step is next. */
import { quoted } from './elements';
import {
  callbackLabel,
  clip,
  frameLabel,
  jobLabel,
  kindLabel,
  milliseconds,
  valueLabel,
  withoutEscapes,
} from './labels';
import { isTask, type Job, lineOf } from './model';
import { laneOf, type Moment } from './moment';
import { words } from './words';

function whyTick(moment: Moment, previous: Job | undefined): string {
  const { why } = words();
  if (moment.has('microtasks')) return why.tickBeforePromises;
  return previous?.queue === 'microtasks' ? why.tickAfterMicrotasks : why.tick;
}

function whyMicrotask(moment: Moment, job: Job): string {
  const { why } = words();
  if (moment.has('ticks')) return why.microtaskBeforeTick;
  if (job.frame?.site.end === 0 && !job.resumes) return why.moduleBody;
  // In a page, a task can hold several callbacks, with a checkpoint after each.
  const { steps } = moment.run;
  let next = job.endAt + 1;
  while (steps[next]?.job?.queue === 'microtasks' || steps[next]?.kind === 'end') next++;
  if (steps[next]?.kind === 'call' && steps[next].thread === job.thread) return why.microtaskBetweenCallbacks;
  const task =
    [...moment.ready].find(([lane]) => lane !== 'microtasks')?.[1].jobs[0] ?? moment.outside.get('timers')?.jobs[0];
  if (task) return why.microtaskBeforeTask(kindLabel(task));
  return job.resumes ? why.microtaskResumes : why.microtask;
}

function whyLibuvTask(moment: Moment, job: Job, previous: Job | undefined): string {
  const { why } = words();
  if (moment.has('ticks', 'microtasks')) {
    const sharesBatch = moment.run.stored.host === 'node10' && previous?.queue === job.queue;
    return sharesBatch ? why.node10Batch : why.skippedDrain;
  }
  switch (job.queue) {
    case 'timers':
      return moment.has('immediates') ? why.timerBeforeImmediate : why.timer(milliseconds(job.deadline));
    case 'immediates':
      return moment.has('timers') || moment.outside.has('timers') ? why.immediateBeforeTimer : why.immediate;
    case 'closing':
      return why.closing;
    case 'pending':
      return why.pending;
    case 'messages':
      return why.message;
    default:
      return why.io(kindLabel(job));
  }
}

function whyBegins(moment: Moment, job: Job): string {
  const { why } = words();
  const { run } = moment;
  const previous = run.steps[moment.index - 1];
  const previousJob = previous?.kind === 'end' ? previous.subject : previous?.job;
  switch (job.queue) {
    case 'script':
      if (job.kind === 'beforeExit' || job.kind === 'exit') return why[job.kind];
      return job.thread.number > 0 ? why.workerScript : why.script;
    case 'ticks':
      return whyTick(moment, previousJob);
    case 'microtasks':
      return whyMicrotask(moment, job);
    case 'frames':
    case 'idle':
    case 'input':
      return why[job.queue];
    default:
      return run.stored.host === 'browser' ? why.oldestTask : whyLibuvTask(moment, job, previousJob);
  }
}

function whyQueued(moment: Moment, job: Job): string {
  const { why, lanes, places } = words();
  if (job.queue === 'microtasks') {
    if (job.resumes) return why.queuedContinuation(job.frame ? quoted(frameLabel(job.frame)) : '');
    return moment.step.stack ? why.queuedMicrotask : why.queuedByChain;
  }
  if (job.queue === 'ticks' && !callbackLabel(job)) return why.queuedByRuntime;
  if (job.readyAt <= moment.index || !isTask(job)) return why.queuedReady(kindLabel(job), lanes[laneOf(job.queue)]);
  if (job.deadline >= 0) return why.queuedTimer(kindLabel(job), milliseconds(job.deadline));
  return why.queuedOutside(kindLabel(job), places[job.queue as keyof typeof places] ?? places.system);
}

function whyTurns({ run, step }: Moment, job: Job): string {
  const { why, phases } = words();
  if (step.phase === 'render') return why.turnToRender;
  if (step.phase === 'idle') return why.turnToIdle;
  if (run.stored.host === 'browser') {
    return job.queue === 'timers'
      ? why.timerJoins
      : job.queue === 'input'
        ? why.inputJoins
        : why.taskJoins(kindLabel(job));
  }
  if (job.queue === 'timers') return why.turnToTimers(milliseconds(step.time));
  if (job.queue === 'messages') return why.turnToMessage;
  return step.phase === 'poll' ? why.turnToPoll(kindLabel(job)) : why.turnTo(phases[step.phase]);
}

export function whyNext(moment: Moment): string {
  const { why, ends } = words();
  const { run, step } = moment;
  const subject = step.subject as Job;
  const name = step.stack ? quoted(frameLabel(step.stack.frame)) : '';
  switch (step.kind) {
    case 'begin':
      return whyBegins(moment, subject);
    case 'end':
      return moment.has('ticks', 'microtasks') ? why.endBeforeDrain : why.end;
    case 'turn':
      return whyTurns(moment, subject);
    case 'wait':
      return why.wait;
    case 'queue':
      return whyQueued(moment, subject);
    case 'send':
      return run.stored.texts[step.value] === 'worker' ? why.sendWorker : why.sendMessage;
    case 'cancel':
      return why.cancel(quoted(jobLabel(subject)));
    case 'output':
    case 'uncaught':
      return why[step.kind](quoted(clip(withoutEscapes(run.stored.texts[step.value]), 90)));
    case 'call':
      if (step.stack?.frame.site.end === 0) return why.file(name);
      return step.stack?.below ? why.call(name) : why.callback(name);
    case 'statement':
      return (moment.ready.size > 0 ? why.statementFirst : why.statement)(moment.site ? lineOf(moment.site) : 0);
    case 'return':
      return step.value ? why.returnValue(name, quoted(valueLabel(moment, step.value))) : why.return(name);
    case 'throw':
      return step.stack?.frame.hasYielded ? why.generatorEnds(name) : why.throw(name);
    case 'finish':
      return run.stored.cutShort ? words().cutShort : ends[run.stored.end](run.stored.status);
    default:
      return why[step.kind](name);
  }
}

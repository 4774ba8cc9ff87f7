/** The sentence that says why a step is next. */
import { quoted } from './elements';
import {
  callbackLabel,
  clip,
  frameLabel,
  operationLabel,
  kindLabel,
  milliseconds,
  valueLabel,
  withoutEscapes,
} from './labels';
import { isTask, type Operation, lineOf } from './model';
import { laneOf, type Moment } from './moment';
import { words } from './words';

function whyTick(moment: Moment, previous: Operation | undefined): string {
  const { why } = words();
  if (moment.has('microtasks')) return why.tickBeforePromises;
  return previous?.queue === 'microtasks' ? why.tickAfterMicrotasks : why.tick;
}

function whyMicrotask(moment: Moment, operation: Operation): string {
  const { why } = words();
  if (moment.has('ticks')) return why.microtaskBeforeTick;
  if (operation.frame?.site.end === 0 && !operation.resumes) return why.moduleBody;
  // In a page, a task can hold several callbacks, with a checkpoint after each.
  const { steps } = moment.run;
  let next = operation.endAt + 1;
  while (steps[next]?.operation?.queue === 'microtasks' || steps[next]?.kind === 'end') next++;
  if (steps[next]?.kind === 'call' && steps[next].thread === operation.thread) return why.microtaskBetweenCallbacks;
  const task =
    [...moment.ready].find(([lane]) => lane !== 'microtasks')?.[1].operations[0] ??
    moment.outside.get('timers')?.operations[0];
  if (task) return why.microtaskBeforeTask(kindLabel(task));
  return operation.resumes ? why.microtaskResumes : why.microtask;
}

function whyLibuvTask(moment: Moment, operation: Operation, previous: Operation | undefined): string {
  const { why } = words();
  if (moment.has('ticks', 'microtasks')) {
    const sharesBatch = moment.run.stored.host === 'node10' && previous?.queue === operation.queue;
    return sharesBatch ? why.node10Batch : why.skippedDrain;
  }
  switch (operation.queue) {
    case 'timers':
      return moment.has('immediates') ? why.timerBeforeImmediate : why.timer(milliseconds(operation.deadline));
    case 'immediates':
      return moment.has('timers') || moment.outside.has('timers') ? why.immediateBeforeTimer : why.immediate;
    case 'closing':
      return why.closing;
    case 'pending':
      return why.pending;
    case 'messages':
      return why.message;
    default:
      return why.io(kindLabel(operation));
  }
}

function whyBegins(moment: Moment, operation: Operation): string {
  const { why } = words();
  const { run } = moment;
  const previous = run.steps[moment.index - 1];
  const previousOperation = previous?.kind === 'end' ? previous.subject : previous?.operation;
  switch (operation.queue) {
    case 'script':
      if (operation.kind === 'beforeExit' || operation.kind === 'exit') return why[operation.kind];
      return operation.thread.number > 0 ? why.workerScript : why.script;
    case 'ticks':
      return whyTick(moment, previousOperation);
    case 'microtasks':
      return whyMicrotask(moment, operation);
    case 'frames':
    case 'idle':
    case 'input':
      return why[operation.queue];
    default:
      return run.stored.host === 'browser' ? why.oldestTask : whyLibuvTask(moment, operation, previousOperation);
  }
}

function whyQueued(moment: Moment, operation: Operation): string {
  const { why, lanes, places } = words();
  if (operation.queue === 'microtasks') {
    if (operation.resumes) return why.queuedContinuation(operation.frame ? quoted(frameLabel(operation.frame)) : '');
    return moment.step.stack ? why.queuedMicrotask : why.queuedByChain;
  }
  if (operation.queue === 'ticks' && !callbackLabel(operation)) return why.queuedByRuntime;
  if (operation.readyAt <= moment.index || !isTask(operation))
    return why.queuedReady(kindLabel(operation), lanes[laneOf(operation.queue)]);
  if (operation.deadline >= 0) return why.queuedTimer(kindLabel(operation), milliseconds(operation.deadline));
  return why.queuedOutside(kindLabel(operation), places[operation.queue as keyof typeof places] ?? places.system);
}

function whyTurns({ run, step }: Moment, operation: Operation): string {
  const { why, phases } = words();
  if (step.phase === 'render') return why.turnToRender;
  if (step.phase === 'idle') return why.turnToIdle;
  if (run.stored.host === 'browser') {
    return operation.queue === 'timers'
      ? why.timerJoins
      : operation.queue === 'input'
        ? why.inputJoins
        : why.taskJoins(kindLabel(operation));
  }
  if (operation.queue === 'timers') return why.turnToTimers(milliseconds(step.time));
  if (operation.queue === 'messages') return why.turnToMessage;
  return step.phase === 'poll' ? why.turnToPoll(kindLabel(operation)) : why.turnTo(phases[step.phase]);
}

export function whyNext(moment: Moment): string {
  const { why, ends } = words();
  const { run, step } = moment;
  const subject = step.subject as Operation;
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
      return why.cancel(quoted(operationLabel(subject)));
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

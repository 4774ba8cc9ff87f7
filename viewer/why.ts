/** The sentence that says why a step is next. */
import { quoted } from './elements';
import { JOB_IS_REJECTION, JOB_WAS_SETTLED, Job } from './format';
import {
  callbackLabel,
  clip,
  frameLabel,
  isConsoleCall,
  operationLabel,
  kindLabel,
  milliseconds,
  threadName,
  valueLabel,
  withoutEscapes,
} from './labels';
import { countUpTo, isReady, isTask, lineOf, type Operation, type Step } from './model';
import { laneOf, type Moment } from './moment';
import { words } from './words';

function whyTick(moment: Moment, previous: Operation | undefined): string {
  const { why } = words();
  if (moment.has('microtasks')) return why.tickBeforePromises;
  return previous?.queue === 'microtasks' ? why.tickAfterMicrotasks : why.tick;
}

function whyMicrotask(moment: Moment, operation: Operation): string {
  const { why } = words();
  if (operation.job === Job.Wrap) return why.node10Await(1);
  if (operation.job === Job.Unwrap) return why.node10Await(2);
  if (operation.job === Job.Await && operation.parent?.job === Job.Unwrap) return why.node10Await(3);
  if (operation.job === Job.Follow) return why.follow;
  if (operation.job === Job.Yield) return why.handsOver;
  if (moment.has('ticks')) return why.microtaskBeforeTick;
  if (operation.frame?.site.end === 0 && !operation.resumes && moment.run.stored.host !== 'browser')
    return why.moduleBody;
  // In a page, a task can hold several callbacks, with a checkpoint after each.
  const { steps } = moment.thread;
  let next = countUpTo(steps, operation.endAt, (step) => step);
  const stepAt = (position: number): Step | undefined => moment.run.steps[steps[position]];
  while (stepAt(next)?.operation?.queue === 'microtasks' || stepAt(next)?.kind === 'end') next++;
  if (stepAt(next)?.kind === 'call' && stepAt(next)?.operation) return why.microtaskBetweenCallbacks;
  const task = moment.nextTask;
  if (task && task.queuedAt <= moment.index && task.queue !== 'script') {
    const waits = isReady(task, moment.index, moment.step.time);
    return (waits ? why.microtaskBeforeTask : why.microtaskBeforeUnready)(kindLabel(task));
  }
  return operation.resumes ? why.microtaskResumes : why.microtask;
}

/** These call back for what has come, and do not finish. */
const ARRIVALS = new Set(['data', 'connection', 'signal', 'watch']);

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
      return (ARRIVALS.has(operation.kind) ? why.arrival : why.io)(kindLabel(operation));
  }
}

function whyPageTask(moment: Moment, operation: Operation): string {
  const { why } = words();
  const others = [...moment.ready].filter(([lane]) => lane !== 'frames' && lane !== 'idle');
  const overtakes = others.some(([, { operations }]) => operations[0].readyAt < operation.readyAt);
  return overtakes ? why.youngerTask(kindLabel(operation)) : why.oldestTask;
}

function whyBegins(moment: Moment, operation: Operation): string {
  const { why } = words();
  const { run } = moment;
  const previous = run.steps[moment.index - 1];
  const previousOperation = previous?.kind === 'end' ? previous.subject : previous?.operation;
  switch (operation.queue) {
    case 'script':
      if (operation.kind === 'beforeExit' || operation.kind === 'exit') return why[operation.kind];
      if (operation.thread.process > 0) return why.processScript;
      if (operation.thread.number > 0) return why.workerScript;
      return /\.html?$/i.test(run.stored.program) ? why.page : why.script;
    case 'ticks':
      return whyTick(moment, previousOperation);
    case 'microtasks':
      return whyMicrotask(moment, operation);
    case 'frames':
    case 'idle':
    case 'input':
      return why[operation.queue];
    default:
      return run.stored.host === 'browser'
        ? whyPageTask(moment, operation)
        : whyLibuvTask(moment, operation, previousOperation);
  }
}

/** What has settled a promise at this step. The runtime's own microtasks only carry a result from its task. */
function settlerLabel({ step }: Moment): string {
  const { settlers } = words();
  if (step.stack) return settlers.line(lineOf(step.stack.site));
  let operation = step.operation;
  if (operation?.job === Job.Combine) return settlers.combination;
  if (operation?.job === Job.Yield) return settlers.generator;
  if (operation?.frame && !isTask(operation)) return settlers.end(quoted(frameLabel(operation.frame)));
  while (operation && !isTask(operation) && !operation.frame) operation = operation.parent;
  const isResult = operation && isTask(operation) && operation.queue !== 'script';
  if (operation && isResult && (operation === step.operation || !operation.frame))
    return settlers.task(kindLabel(operation));
  return step.operation?.job === Job.Pass || step.operation?.job === Job.Unwrap ? settlers.chain : settlers.runtime;
}

function whyJobJoins(moment: Moment, operation: Operation): string {
  const { why } = words();
  const { job, jobFlags } = operation;
  // What a package queues is its own function, whichever of the program's that comes to call.
  const isOfPackage = operation.defined.includes('node_modules/');
  const name = quoted(callbackLabel(isOfPackage ? { ...operation, frame: undefined } : operation));
  if (job === Job.Other) return why.queuedMicrotask;
  if (job === Job.Callback)
    return operation.defined || isConsoleCall(operation) ? why.queuedCallback(name) : why.queuedOwnMicrotask;
  if (job === Job.Import) return why.queuedImport;
  if (job === Job.Wrap) return why.queuedWrap;
  if (job === Job.Follow) return why.queuedFollow;
  const joiner = name
    ? `\`${name}\``
    : job === Job.Combine
      ? why.joiners.count
      : job === Job.Pass || job === Job.Unwrap
        ? why.joiners.pass
        : why.joiners.runtime;
  if (jobFlags & JOB_WAS_SETTLED)
    return (job === Job.Await || job === Job.Yield ? why.queuedAwaitAtOnce : why.queuedAtOnce)(joiner);
  return why.queuedBySettling(settlerLabel(moment), !!(jobFlags & JOB_IS_REJECTION), joiner);
}

function whyWrites({ run, step, index }: Moment, text: string): string {
  const { why } = words();
  if (step.failure) return why.outputOfError(quoted(clip(step.failure.text, 90)));
  if (!step.stack && text.startsWith('rondo: ')) return why.outputOfRondo(text);
  if (step.kind === 'handOn') return (step.thread.process > 0 ? why.processOutput : why.workerOutput)(text);
  const { thread } = run.steps[run.outputs[countUpTo(run.outputs, index, ({ at }) => at) - 1].sourceAt];
  return thread === step.thread ? why.output(text) : why.relayedOutput(text, threadName(thread));
}

function whyQueued(moment: Moment, operation: Operation): string {
  const { why, lanes, places } = words();
  if (operation.queue === 'microtasks') return whyJobJoins(moment, operation);
  if (operation.queue === 'ticks' && !operation.defined && !isConsoleCall(operation)) return why.queuedByRuntime;
  if (operation.readyAt <= moment.index) return why.queuedReady(kindLabel(operation), lanes[laneOf(operation.queue)]);
  // The runtime has timers too, such as those of `fetch`.
  if (operation.deadline >= 0 && !operation.defined && !isConsoleCall(operation))
    return why.queuedSomeTimer(milliseconds(operation.deadline));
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
  const text = () => quoted(clip(withoutEscapes(run.stored.texts[step.value]), 90));
  switch (step.kind) {
    case 'begin':
      return whyBegins(moment, subject);
    case 'end':
      return moment.has('ticks', 'microtasks') ? why.endBeforeDrain : why.end;
    case 'turn':
      return whyTurns(moment, subject);
    case 'wait':
      return [...moment.ready.keys()].every((lane) => lane === 'frames' || lane === 'idle') ? why.wait : why.timePasses;
    case 'queue':
      return whyQueued(moment, subject);
    case 'send':
      return why.send[run.stored.texts[step.value] as keyof typeof why.send];
    case 'cancel':
      return why.cancel(quoted(operationLabel(subject)));
    case 'output':
    case 'handOn':
      return whyWrites(moment, text() || '↵');
    case 'raise': {
      const isAwait = step.operation?.resumes === step.stack?.site && step.operation?.job === Job.Await;
      return (isAwait ? why.raiseAtAwait : why.raise)(text());
    }
    case 'catch':
    case 'reject':
    case 'uncaught':
    case 'unhandled':
      return why[step.kind](text());
    case 'await':
      return (step.stack?.below ? why.await : why.awaitAlone)(name);
    case 'call':
      if (step.stack?.frame.site.end === 0) return why.file(name);
      if (step.stack?.below) return why.call(name);
      if (!step.operation) return why.hostCalls(name);
      return step.operation.frame === step.stack?.frame ? why.firstCallback(name) : why.callback(name);
    case 'statement':
      return (moment.ready.size > 0 ? why.statementFirst : why.statement)(moment.site ? lineOf(moment.site) : 0);
    case 'return':
      return step.value ? why.returnValue(name, quoted(valueLabel(moment, step.value))) : why.return(name);
    case 'finish':
      if (run.stored.cutShort) return words().cutShort;
      if (step.failure && run.stored.end === 'exit')
        return why.failed(run.stored.status, quoted(clip(step.failure.text, 120)));
      return ends[run.stored.end](run.stored.status);
    default:
      return why[step.kind](name);
  }
}

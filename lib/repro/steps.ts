/**
 * Turns a replay into the steps that a preload keeps in order on Node. The token's holds are not enough: what the
 * simulation does by default is chance on Node, so all that overlaps in time is listed.
 */
import type { Call, Departure, Journal, Moment } from './journal';
import type { Part } from './parts';
import { generalise, toRegex } from './patterns';

/** Past so many steps, only those that have to do with a departure stay; and of those, the nearest. */
const MOST_UNRELATED = 30;
const MOST_STEPS = 150;
/** Less is no more than a turn of the loop takes. */
const LEAST_GAP = 5;
const STALL_BEFORE_IMMEDIATE = 5;

/** As the preload's ORDER has it. docs/repro.md describes the keys. */
export interface Step {
  what?: string;
  nth?: number;
  does?: string;
  trip?: number;
  thread?: string;
  byte?: number;
  length?: number;
  text?: string;
  after?: number;
  stall?: number;
  sameTurn?: boolean;
  fails?: string;
  syscall?: string;
  half?: boolean;
  others?: boolean;
  needed?: boolean;
}

interface Draft extends Moment {
  call: Call;
  step: Step;
}

/** The token cannot be exported, for this reason. */
export class Refusal extends Error {}

const NO_DELAY = 'no delay on Node can bring that about';
const UNSEEN = 'a preload cannot get between Node and that';

/** The kinds of operation that come in by themselves, and the preload's names for them. */
const ARRIVALS: Record<string, string[]> = {
  data: ['data *', 'request *', 'response to *', 'message from child *', 'message to the process'],
  connection: ['connection to a server'],
  message: ['message *'],
  child: ['exit from child *'],
  exit: ['exit from worker', 'error from worker'],
  watch: ['watcher of *'],
  signal: ['SIG*'],
};
/** These are a thread's going on, or the loop's. They show in the order of the rest. */
const MOMENTS = [
  'poll',
  'wait',
  'thread',
  'call',
  'worker',
  'process',
  'script',
  'death',
  'idle',
  'online',
  'write',
  'lookup',
];

function touchSame(one: Call, other: Call): boolean {
  const isWithin = (path: string | null, folder: string | null) => path && `${path}/`.startsWith(`${folder}/`);
  if (one === other || !(one.writes || other.writes)) return false;
  return !!one.paths?.some((first) =>
    other.paths?.some((second) => isWithin(first, second) || isWithin(second, first)),
  );
}

class Drafter {
  drafts: Draft[] = [];
  /** The patterns of arrivals, of which some had yet to come at the end. */
  readonly late = new Set<string>();
  readonly #calls: Call[];

  constructor(readonly journal: Journal) {
    const { calls, begin, end } = journal;
    const isInside = ({ at }: Moment) => at > begin && at < end;
    this.#calls = calls.filter((call) => isInside(call) || call.events.some(isInside));
    for (const call of this.#calls) {
      for (const { does, byte, text, length, ...moment } of call.events.filter(isInside)) {
        if (does === 'end') this.add(call, moment, byte ? { byte, text, length } : { length });
        else if (does === 'close' || does === 'refused') this.add(call, moment, { does });
      }
    }
    for (const departure of journal.departures) this.follow(departure);
    const isUnderWay = (call: Call) => !call.isSync && (call.paths || call.part === 'pool' || call.what === 'connect');
    for (const call of this.#calls.filter((each) => isUnderWay(each) && !each.events.some(({ at }) => at < end))) {
      if (!this.drafts.some((draft) => draft.call === call && !draft.step.does)) this.add(call, this.never, {});
    }
  }

  add(call: Call, { at, time }: Moment, step: Step): Draft {
    const isIt = (each: Draft) =>
      each.call === call &&
      each.step.does === step.does &&
      each.step.trip === step.trip &&
      (step.does || each.at === at);
    const known = this.drafts.find(isIt);
    if (known) Object.assign(known.step, step);
    else this.drafts.push({ call, at, time, step });
    return known ?? (this.drafts.at(-1) as Draft);
  }

  /** A place after the end, for what never happened. */
  get never(): Moment {
    return { at: Number.POSITIVE_INFINITY, time: 0 };
  }

  act(call: Call, step: Step = {}): void {
    const last = call.effects.at(-1);
    this.add(call, last && last.at < this.journal.end ? last : this.never, { does: 'act', ...step });
  }

  need(name: Departure['subject']): boolean {
    const event = this.journal.eventOf(name);
    const draft = this.drafts.find(({ at, step }) => at === event?.at && step.does !== 'act');
    if (draft) draft.step.needed = true;
    return draft !== undefined;
  }

  follow(departure: Departure): void {
    const { sort, subject, words } = departure;
    const refuse = (reason: string) => new Refusal(`in that order ${words}, and ${reason}`);
    const call = this.journal.ownerOf(subject);
    if (sort === 'hold') {
      if (!this.hold(departure)) throw refuse(UNSEEN);
    } else if (sort === 'clock' && subject.kind !== 'late') {
      this.stall(departure);
    } else if (sort === 'clock') {
      const answer = this.#calls.findLast(({ at }) => at < departure.at);
      if (answer?.part !== 'mocks' || !words.includes(answer.what)) throw refuse(UNSEEN);
      const draft = this.drafts.find((each) => each.call === answer) ?? this.add(answer, this.never, {});
      Object.assign(draft.step, { needed: true, after: 1 });
    } else if (subject.kind === 'chunk') {
      const cut = this.journal.eventOf(subject);
      if (!cut?.call.isArrival || !this.need(subject)) throw refuse(UNSEEN);
    } else if (/^E[A-Z]+$/.test(subject.kind)) {
      if (!this.fail(departure)) throw refuse(UNSEEN);
    } else if (subject.kind === 'changed' && call?.part === 'files') {
      // It has to wait for one turn, even if it is next.
      this.act(call, { needed: true, after: 1 });
    } else {
      throw refuse(NO_DELAY);
    }
  }

  hold({ subject, until }: Departure): boolean {
    const { journal } = this;
    const call = journal.ownerOf(subject);
    if (until.cause !== '0') this.need(until);
    if (call?.paths && subject.kind === 'effect') this.act(call, { needed: true });
    if (MOMENTS.includes(subject.kind) || (journal.hasRun(subject) && this.need(subject))) return true;
    if (!journal.hasRun(subject) && subject.kind in ARRIVALS) {
      for (const what of ARRIVALS[subject.kind]) this.late.add(what);
    } else if (call && !this.need(subject)) {
      this.add(call, this.never, { needed: true });
    }
    return call !== undefined || subject.kind in ARRIVALS;
  }

  /** Time passes as a timer is started or the clock is read. If it does between callbacks, the gaps show it. */
  stall({ at, value, words }: Departure): void {
    // A timer and a reading are tracked just before the simulation lets the time pass.
    const call = /was (started|read)/.test(words) ? this.#calls.findLast((each) => each.at < at) : undefined;
    const next = this.drafts.filter((draft) => draft.at >= at).sort((one, other) => one.at - other.at)[0];
    if (value > 0 && (call?.part === 'clock' || call?.isTimer) && call.events.every((event) => event.at > at))
      this.add(call, call, { does: 'start', stall: value, needed: true });
    else if (next) Object.assign(next.step, { needed: true }, value > 0 && { after: value });
  }

  fail({ subject, value, at }: Departure): boolean {
    const fault = { fails: subject.kind, needed: true };
    const reset = this.#calls.flatMap(({ events }) => events).find((each) => each.does === 'reset' && each.at >= at);
    const call = this.journal.ownerOf(subject);
    if (call?.paths) {
      const { syscall } = call.events.find(({ code }) => code === subject.kind) ?? {};
      if (!syscall || (value > 1 && !/^(write|append)File /.test(call.what))) return false;
      this.act(call, { ...fault, syscall, half: value > 1 || undefined });
    } else if (call && /^(connect$|spawn )/.test(call.what)) {
      this.add(call, call, { does: 'act', ...fault });
    } else if (reset) {
      // A server's socket gets its name from the request, which has not come.
      const isCut = (each: Call) =>
        each.at < at && each.what.startsWith('response to ') && !each.events.some(({ does }) => does === 'end');
      const asking = /^(data to server|request )/.test(reset.call.what) ? this.#calls.findLast(isCut) : undefined;
      const lost = asking && { ...reset.call, at, what: asking.what.replace('response to', 'request') };
      this.add(lost ?? reset.call, reset, { ...fault, syscall: 'read', byte: (!lost && reset.byte) || undefined });
    } else return false;
    return true;
  }

  /** The trips of an `rm` on either side of each of the other's effects. */
  orderTrips(call: Call, other: Call): void {
    for (const { at } of other.effects) {
      const before = call.effects.filter((effect) => effect.at < at).length;
      for (const trip of [before, before + 1]) {
        const isCutOff = trip > call.effects.length && call.events.length === 0;
        const moment = call.effects[trip - 1] ?? (isCutOff ? this.never : undefined);
        if (moment) this.add(call, moment, { does: 'act', trip });
      }
    }
  }

  /** Calls that overlap and touch the same file must also act in their order. */
  orderEffects(): void {
    const all = this.#calls.filter(({ paths }) => paths);
    const lastOf = (call: Call) => call.effects.at(-1)?.at ?? Number.POSITIVE_INFINITY;
    const endOf = (call: Call) => (call.isSync ? lastOf(call) : (call.events[0]?.at ?? Number.POSITIVE_INFINITY));
    const actsWithin = (call: Call, from: number, to: number) => call.effects.some(({ at }) => at > from && at < to);
    for (const call of all) {
      for (const other of all) {
        const overlaps = other.thread !== call.thread || actsWithin(other, call.at, endOf(call));
        if (!overlaps || !touchSame(call, other)) continue;
        for (const [one, rival] of [
          [call, other],
          [other, call],
        ]) {
          if (one.what.startsWith('rm ')) this.orderTrips(one, rival);
          else this.act(one);
        }
        const [first] = call.effects;
        if (!first || !actsWithin(other, first.at, lastOf(call))) continue;
        if (/^(read|write|append)File/.test(call.what)) this.add(call, first, { does: 'open' });
        else if (!call.isSync && !call.what.startsWith('rm ')) this.add(call, first, { does: 'begin' });
      }
    }
  }

  /** Leaves out what can only happen where it does, and in a long run what has nothing to do with the failure. */
  prune(): void {
    const all = this.drafts.sort((one, other) => (one.at === other.at ? 0 : one.at - other.at));
    const first = this.journal.departures[0]?.at ?? 0;
    const holdsOthers = (call: Call) => [...this.late].some((what) => toRegex(what).test(call.what));
    const isKept = ({ call, step }: Draft) => step.needed || holdsOthers(call);
    const needs = all.filter(({ step }) => step.needed);
    const ends = all.filter(({ call, step }) => !call.isArrival && !step.does);
    const overlaps = (draft: Draft, index: number) => {
      const { call, step, at } = draft;
      // How HTTP connects and hangs up differs between hosts, above all under `fetch`.
      if (call.what === 'connect') return needs.some((need) => need.at > call.at && need.at < at);
      if (/^connect/.test(call.what) || (step.does === 'close' && /^re/.test(call.what))) return false;
      if ((call.paths && step.does) || (at > first && (call.isArrival || needs.some((need) => need.at > at))))
        return true;
      const isOvertaken = !call.isArrival && all[index - 1]?.at > call.at;
      return isOvertaken || ends.some((other) => other.call.at < at && other.at > at);
    };
    this.drafts = all.filter((draft, index) => isKept(draft) || overlaps(draft, index));
    if (this.drafts.length <= MOST_UNRELATED) return;

    const needed = new Set(needs.map(({ call }) => call));
    const related = new Set<Call>();
    for (const call of this.#calls) {
      if (needed.has(call) || (call.parent && related.has(call.parent))) related.add(call);
    }
    for (const call of this.#calls) if ([...needed].some((each) => touchSame(call, each))) related.add(call);
    for (const call of related) if (call.parent) related.add(call.parent);
    const places = needs.map(({ at }) => Math.min(at, this.#calls.at(-1)?.at ?? 0));
    const distance = ({ at }: Draft) => Math.min(...places.map((place) => Math.abs(place - at)));
    const nearest = this.drafts.filter(({ call }) => related.has(call)).sort((a, b) => distance(a) - distance(b));
    const kept = new Set(nearest.slice(0, MOST_STEPS).map(({ call }) => call));
    this.drafts = this.drafts.filter((draft) => isKept(draft) || kept.has(draft.call));
  }

  /** Where the phases of the loop, or time itself, decide the order. */
  keepTurnsAndGaps(): void {
    const immediates = this.drafts.filter(({ call }) => call.isImmediate);
    for (const [index, { call, step, at, time }] of this.drafts.entries()) {
      const before = this.drafts[index - 1];
      if (call.isImmediate) {
        if (before?.at > call.at && !before.call.isImmediate) step.stall = STALL_BEFORE_IMMEDIATE;
        continue;
      }
      const gap = time - (before?.time ?? call.time);
      if (gap >= LEAST_GAP && step.does !== 'start' && !call.isSync && (!call.isTimer || step.after)) step.after = gap;
      const couldWait = before && !before.call.isImmediate && !before.step.does && before.call.thread === call.thread;
      const isPending = (immediate: Draft) => immediate.call.at < at && immediate.at > at;
      if (couldWait && !step.does && (call.isArrival || call.at < before.at) && immediates.some(isPending))
        step.sameTurn = true;
    }
  }

  name({ call, step }: Draft): Step {
    const { calls, randomNames, file } = this.journal;
    const what = generalise(call.what, randomNames)
      // A delay that is no round number may have been computed.
      .replace(/(?<= of )(\d+1|\d*[2-46-9])(?= ms)/, '*')
      // Beside a random part, small numbers are as a rule a clock's or a counter's.
      .replace(/(?<![a-zA-Z\d])([\d.,_-]*\*)+([.,_-]+\d+(?![a-zA-Z\d]))*/g, '*');
    const regex = toRegex(what);
    const isEarlier = (other: Call) => other.at < call.at && other.thread === call.thread && regex.test(other.what);
    // On Node only the test's own file runs.
    const nth = calls.filter((other) => isEarlier(other) && (other.file ?? file) === file).length + 1;
    return {
      what,
      nth: nth > 1 ? nth : undefined,
      thread: call.thread === 'main' ? undefined : call.thread,
      ...step,
      length: step.needed ? step.length : undefined,
    };
  }
}

export function planSteps(journal: Journal): { steps: Step[]; parts: Part[] } {
  const drafter = new Drafter(journal);
  drafter.orderEffects();
  drafter.prune();
  drafter.keepTurnsAndGaps();
  const { drafts, late } = drafter;
  const steps = drafts.map((draft) => drafter.name(draft));
  const never = drafts.findIndex(({ at }) => at === Number.POSITIVE_INFINITY);
  if (late.size > 0 || (never >= 0 && drafts.slice(never).some(({ step }) => step.needed)))
    steps.splice(never < 0 ? steps.length : never, 0, { does: 'exit' });
  steps.push(...Array.from(late, (what) => ({ what, others: true })));

  const parts = drafts.map(({ call }) => call.part);
  if (late.size > 0) parts.push(late.has('watcher of *') ? 'watchers' : 'threads');
  if (late.has('message *')) parts.push('ports');
  if (steps.some(({ thread }) => thread)) parts.push('threads');
  // A timer that is held must not be overtaken by the others.
  if (drafts.some(({ call }) => call.what.startsWith('socket timeout'))) parts.push('timers');
  return { steps, parts };
}

/** Plays the input of the command line in its order, and then checks `--expect`. */
import type { UserInput } from '../../../base/host';
import { origins } from '../../../loader/compile';
import type { Element } from '../elements/element';
import { focusedElement, focusOn, isInert } from '../interaction/focus';
import { isVisible } from '../style/computed';
import { isHtml } from '../tree/facts';
import { clickOn, isInDisabled, moveTo } from './pointer';
import { findTarget } from './targets';

const loop = binding('loop');
const browser = binding('browser');
const keyboard = (): typeof import('./keyboard') => require('./keyboard');

/** The input that the page could not take. It may be why a check fails. */
const losses: string[] = [];

function titleOf({ option, target }: UserInput): string {
  if (option === '--click') return `the click on ${target}`;
  if (option === '--hover') return `the move over ${target}`;
  return option === '--type' ? `the typing into ${target}` : `the press of ${target}`;
}

/** Each key is a task, by default behind those that the last one queued. */
function typeKeys(keys: string[], index: number, beforeKey: () => void, done: () => void): void {
  beforeKey();
  if (index < keys.length) keyboard().typeCharacter(keys[index]);
  if (index + 1 < keys.length) loop.queueLooseTask('input', 'key', () => typeKeys(keys, index + 1, beforeKey, done));
  else done();
}

function typeInto(element: Element, input: UserInput, done: () => void): void {
  // As by `focus()`, with no microtasks between the listeners.
  loop.invoke(focusOn, undefined, browser.isFlat ? element : keyboard().fieldOf(element));
  const field = focusedElement();
  const stray = `${titleOf(input)} went elsewhere: ${field ? 'the focus moved away' : 'it does not take the focus'}`;
  const beforeKey = () => {
    if ((!field || focusedElement() !== field) && losses.at(-1) !== stray) losses.push(stray);
  };
  loop.queueTask('input', 'key', () => typeKeys([...input.text], 0, beforeKey, done));
}

function actOn(element: Element, input: UserInput, done: () => void): void {
  const isOutOfReach = isInert(element);
  const isLost = isOutOfReach || (input.option !== '--hover' && isInDisabled(element));
  if (isLost)
    losses.push(`${titleOf(input)} was lost: it was ${isOutOfReach ? 'inert, or behind a modal dialog' : 'disabled'}`);
  if (input.option === '--type' && !isLost) {
    typeInto(element, input, done);
    return;
  }
  // A disabled control still hears of the pointer.
  if (!isOutOfReach && input.option !== '--type') (input.option === '--click' ? clickOn : moveTo)(element);
  done();
}

function perform(input: UserInput, done: () => void): void {
  const { option, target } = input;
  if (option === '--press') {
    keyboard().pressChord(target);
    done();
    return;
  }
  const element =
    findTarget(target) ??
    loop.refuse(
      [`${option}: no element matches '${target}' once the page is idle; check the selector`, ...losses].join('\n  '),
    );
  actOn(element, input, done);
}

const isField = (element: Element) => ['input', 'textarea', 'select'].some((name) => isHtml(element, name));

/** As a person reads it there: markup's line breaks are spaces, and an accent looks the same however it is encoded. */
const asRead = (text: string, element: Element) =>
  (isField(element) ? text : text.replace(/\s+/g, ' ')).trim().normalize();

const textOf = (element: Element) =>
  asRead(isField(element) ? (element as Element & { value: string }).value : (element.textContent ?? ''), element);

const LONGEST_WRITTEN_LINE = 1000;

function isMinified(source: string): boolean {
  const lineAt = (at: number) => (source.indexOf('\n', at) + 1 || source.length) - source.lastIndexOf('\n', at);
  return [0.25, 0.5, 0.75].some((part) => lineAt(source.length * part) > LONGEST_WRITTEN_LINE);
}

/** Packages often leave a promise waiting. Where they cannot be told from the app, the user's own check decides. */
function excuseBundles(): void {
  const bundles = [...origins.values()].filter(({ map, source }) => !map && isMinified(source));
  binding('findings').noteBundles(bundles.map(({ name }) => name).join('\n'));
}

function check(expectations: UserInput[]): void {
  for (const { target, text } of expectations) {
    const element = findTarget(target);
    if (element && textOf(element) === asRead(text, element)) continue;
    const found = element ? `its text is ${JSON.stringify(textOf(element))}` : 'no element matches';
    loop.status = 1;
    loop.printFailure(`${[`Expected ${JSON.stringify(text)} in ${target}, but ${found}`, ...losses].join('\n  ')}\n`);
  }
  excuseBundles();
  loop.stop(loop.status);
}

/** As in src/hosts/browser/input.c. */
enum Target {
  ABSENT,
  HIDDEN,
  SHOWN,
}

function targetOf({ option, target }: UserInput, mindsHiding: boolean): Target {
  if (option === '--press') return Target.SHOWN;
  const element = findTarget(target);
  if (!element) return Target.ABSENT;
  return !mindsHiding || isVisible(element, { visibilityProperty: true }) ? Target.SHOWN : Target.HIDDEN;
}

function play(actions: UserInput[], index: number, expectations: UserInput[]): void {
  const input = actions[index];
  if (input) {
    browser.requestInput(
      () => perform(input, () => play(actions, index + 1, expectations)),
      titleOf(input),
      (mindsHiding) => targetOf(input, mindsHiding),
    );
  } else if (expectations.length > 0) {
    browser.requestInput(() => check(expectations), 'the check of --expect');
  }
}

export function playInput(inputs: UserInput[]): void {
  for (const { option, target } of inputs) {
    try {
      if (option === '--press') require<typeof import('./keys')>('./keys').parseChord(target);
      else findTarget(target);
    } catch (error) {
      loop.refuse(`${option}: ${(error as Error).message}`);
    }
  }
  const isCheck = ({ option }: UserInput) => option === '--expect';
  play(
    inputs.filter((input) => !isCheck(input)),
    0,
    inputs.filter(isCheck),
  );
}

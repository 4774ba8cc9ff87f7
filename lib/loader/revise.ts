/** What src/engine/compile.c asks for when the engine cannot take a text as it is. Each export gives a new text. */
import { type Insertion, origins } from './compile';
import { insert } from './rewrite/insertions';
import type { Text } from './rewrite/parse';

const realms = binding('realms');

/** The engine has come to a word that only a module may have, and V8 stops there too. */
const MODULE_ONLY = /^(Unexpected token 'export'|Cannot use 'import.meta' outside a module)$/;

function apply({ source, name, realm }: Text, insertions: Insertion[]): string {
  realms.requireIn<typeof import('./rewrite/runtime')>(realm, 'loader/rewrite/runtime').declareIn(realm);
  const revised = insert(source, insertions);
  const origin = origins.get(name);
  if (origin) Object.assign(origin, { rewritten: revised, rewrittenLines: undefined, places: undefined });
  return revised;
}

/** What Node or TypeScript runs, and acorn stops at. */
function refuseBeyondAcorn({ source, name }: Text, fault: unknown, refusal: Error): void {
  const { pos = 0 } = fault as { pos?: number };
  const before = source.slice(Math.max(0, pos - 20), pos);
  const isDecorator = /\.[cm]?tsx?$/.test(name) && (source[pos] === '@' || /\baccessor\s+$/.test(before));
  const isSourcePhase =
    /\bimport\s+source\s+$/.test(before) || /^(import\.)?source\(/.test(source.slice(pos, pos + 14));
  if (!isDecorator && !(isSourcePhase && source.includes('import'))) return;
  const { placeOf }: typeof import('./failure') = require('./failure');
  const { file = name, line = 1 } = placeOf(refusal) ?? {};
  const what = isDecorator ? 'decorators. Compile the file first' : "imports of a module's source";
  binding('loop').refuse(`cannot run ${file}:${line}: rondo does not compile ${what}.`);
}

/** The engine has refused the text. Either that is the program's error, or a form needs rewriting. */
export function mend(text: Text, refusal: Error): string {
  if (refusal.message === 'Maximum call stack size exceeded' || MODULE_ONLY.test(refusal.message)) throw refusal;
  const { mendForms }: typeof import('./rewrite/forms') = require('./rewrite/forms');
  let insertions: Insertion[];
  try {
    insertions = mendForms(text);
  } catch (fault) {
    refuseBeyondAcorn(text, fault, refusal);
    const { wordingOf }: typeof import('./rewrite/parse') = require('./rewrite/parse');
    refusal.message = wordingOf(fault, text.source) ?? refusal.message;
    throw refusal;
  }
  return insertions.length > 0 ? apply(text, insertions) : giveUp(text, refusal);
}

/** The text has a `for await` at each of `starts`. */
export function closeLoops(text: Text, starts: number[]): string {
  return apply(text, require<typeof import('./rewrite/loops')>('./rewrite/loops').rewriteLoops(text, starts));
}

/** The text is valid, and the engine still refuses it. */
export function giveUp(text: Text, refusal: Error): never {
  if (text.kind === 'eval') {
    // What the caller's scope forbids is the program's error. If it is not that, compiling the text alone gives up.
    realms.compileScript(text.realm, text.source, text.name);
    throw refusal;
  }
  const { placeOf }: typeof import('./failure') = require('./failure');
  const name = origins.get(text.name)?.name ?? text.name;
  const place = placeOf(refusal);
  const where = place?.file === name ? `${name}:${place.line}` : name === '<input>' ? 'the text of an eval' : name;
  return binding('loop').refuse(
    `cannot run ${where}: it is valid JavaScript, but rondo's engine lacks its syntax (${refusal.message})`,
  );
}

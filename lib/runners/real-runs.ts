/** Sets up runs of the real runners, and reads what they report. */
import type { Identity } from './runner';

/** Copies one of on-node/ to where Node can run it. */
export function writeScript(name: string, path: string): void {
  const { writeFileSync } = require<{ writeFileSync(path: string, text: string): void }>('../node/fs');
  writeFileSync(path, require<string>(`runners/on-node/${name}`));
}

export const escapePattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** The option that selects every test whose name does not end in one of these titles. */
export const allBut = (option: string, titles: string[]): string[] =>
  titles.length > 0 ? [`${option}=^(?![^]*(?:${titles.map(escapePattern).join('|')})$)`] : [];

/** Runners differ in what they put ahead of a title, and in how they escape it. */
export const lettersOf = (text: string): string => text.replace(/[\s\\#]/g, '');

export function passedInTap({ titles }: Identity, tap: string): boolean {
  const title = lettersOf(titles.at(-1) as string);
  const lines = tap.match(/^ *(not )?ok \d+.*/gm)?.filter((line) => lettersOf(line).endsWith(title)) ?? [];
  return lines.length > 0 && lines.every((line) => line.trimStart().startsWith('ok'));
}

interface JsonReport {
  testResults: { assertionResults: { title: string; ancestorTitles: string[]; status: string }[] }[];
}

/** Jest's form, which Vitest has too. */
export function passedInJson({ titles }: Identity, json: string): boolean {
  const nameOf = (parts: string[]) => parts.filter(Boolean).join(' ');
  const results = (JSON.parse(json) as JsonReport).testResults
    .flatMap((file) => file.assertionResults)
    .filter((test) => nameOf([...test.ancestorTitles, test.title]) === nameOf(titles));
  return results.length > 0 && results.every(({ status }) => status === 'passed');
}

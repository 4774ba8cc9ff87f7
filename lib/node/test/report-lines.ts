/** The formats of `node:test`. Each turns one event at a time into text, and null into whatever comes last. */
import { show } from '../../loader/failure';
import { formatFrame, framesOf } from '../../loader/stack';
import type { EventData as Data, TestEvent } from './events';

export type Format = (event: TestEvent | null) => string;

const indent = (text: string, width: number) => text.replace(/^/gm, ' '.repeat(width));
const milliseconds = ({ details }: Data) => Number(details?.duration_ms.toFixed(6));

function directiveIn({ skip, todo, expectFailure }: Data): [word?: string, reason?: string] {
  const given = Object.entries({ SKIP: skip, TODO: todo, 'EXPECTED FAILURE': expectFailure });
  const [word, reason] = given.find(([, value]) => value !== undefined) ?? [];
  return [word, typeof reason === 'string' ? reason : ''];
}

const isNote = (type: string) => type === 'test:diagnostic' || type === 'test:log';
const isOutput = (type: string) => type === 'test:stdout' || type === 'test:stderr';

function specLine(data: Data): string {
  const { name, skip, todo, expectFailure, details } = data;
  const mark = skip !== undefined ? '﹣' : !details?.error ? '✔' : todo !== undefined ? '⚠' : '✖';
  const time = details?.duration_ms ? ` (${milliseconds(data)}ms)` : '';
  const [word, reason] = directiveIn(data);
  return `${mark} ${name}${time}${word ? ` # ${(expectFailure === undefined && reason) || word}` : ''}`;
}

function describeFailures(failures: Data[], heading = '✖ failing tests:'): string {
  const { cwd } = require<{ cwd(): string }>('../process');
  const entries = failures.map((data) => {
    const file = data.file?.replace(`${cwd()}/`, '');
    const place = file ? `test at ${file}:${data.line}:${data.column}\n` : '';
    return `\n${place}${specLine(data)}\n${indent(show(data.details?.error?.cause), 2)}\n`;
  });
  return failures.length > 0 ? `\n${heading}\n${entries.join('')}` : '';
}

const isOwnFailure = ({ details }: Data) => details?.error && details.error.failureType !== 'subtestsFailed';

export function spec(): Format {
  const failures: Data[] = [];
  // A test is headed only once a child of it starts.
  let unheaded: Data | undefined;
  return (event) => {
    if (!event) return describeFailures(failures);
    const { type, data } = event;
    if (isOutput(type)) return data.message as string;
    if (data.tests?.length)
      return `\nInterrupted while running:\n\n${data.tests.map(({ name }) => `⚠ ${name}\n`).join('')}`;
    if (isNote(type)) return `${indent(`ℹ ${data.message}`, 2 * data.nesting)}\n`;
    if (type === 'test:start') {
      const heading = unheaded ? `${indent(`▶ ${unheaded.name}`, 2 * unheaded.nesting)}\n` : '';
      unheaded = data;
      return heading;
    }
    if (type !== 'test:pass' && type !== 'test:fail') return '';
    unheaded = undefined;
    if (isOwnFailure(data)) failures.push(data);
    return `${indent(specLine(data), 2 * data.nesting)}\n`;
  };
}

export function dot(): Format {
  const failures: Data[] = [];
  return (event) => {
    if (!event) return `\n${describeFailures(failures, 'Failed tests:')}`;
    if (event.type === 'test:fail') failures.push(event.data);
    return event.type === 'test:pass' ? '.' : event.type === 'test:fail' ? 'X' : '';
  };
}

const escapeTap = (text: unknown) => `${text}`.replace(/[\\#]/g, '\\$&').replace(/\n/g, '\\n').replace(/\r/g, '\\r');

function yamlField([key, value]: [string, unknown]): string {
  if (typeof value === 'number' || typeof value === 'boolean') return `${key}: ${value}`;
  const text = typeof value === 'string' ? value : show(value);
  return text.includes('\n') || key === 'stack'
    ? `${key}: |-\n${indent(text, 2)}`
    : `${key}: '${text.replaceAll("'", "''")}'`;
}

function tapResult(data: Data): string {
  const { name, testNumber, details } = data;
  const fields: Record<string, unknown> = { duration_ms: milliseconds(data), type: details?.type };
  const error = details?.error;
  if (error) {
    const cause = Object(error.cause) as Record<string, unknown>;
    const { code = 'ERR_TEST_FAILURE', expected, actual, operator } = cause;
    const frames = framesOf(cause).filter(({ file }) => file && !file.startsWith('rondo:'));
    Object.assign(fields, {
      location: data.file && `${data.file}:${data.line}:${data.column}`,
      failureType: error.failureType,
      exitCode: Reflect.get(error, 'exitCode'),
      error: cause.message ?? error.message,
      code,
      name: cause.name === 'Error' ? undefined : cause.name,
      ...(operator !== undefined && { expected, actual, operator }),
      stack: frames.map(formatFrame).join('\n') || undefined,
    });
  }
  const [word, reason] = directiveIn(data);
  const directive = word ? ` # ${word}${reason && ` ${escapeTap(reason)}`}` : '';
  const yaml = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(yamlField);
  return `${error ? 'not ok' : 'ok'} ${testNumber} - ${escapeTap(name)}${directive}\n${indent(['---', ...yaml, '...'].join('\n'), 2)}`;
}

function tapLines({ type, data }: TestEvent): string | undefined {
  if (type === 'test:start') return `# Subtest: ${escapeTap(data.name)}`;
  if (type === 'test:plan') return `1..${data.count}`;
  if (isOutput(type))
    return data.message
      ?.match(/[^\r\n]+/g)
      ?.map((line) => `# ${escapeTap(line)}`)
      .join('\n');
  if (data.tests) return data.tests.map(({ name }) => `# Interrupted while running: ${escapeTap(name)}`).join('\n');
  if (isNote(type)) return `# ${escapeTap(data.message)}`;
  return type === 'test:pass' || type === 'test:fail' ? tapResult(data) : undefined;
}

export function tap(): Format {
  let heading = 'TAP version 13\n';
  return (event) => {
    const lines = event && tapLines(event);
    const text = heading + (lines ? `${indent(lines, 4 * (event.data.nesting ?? 0))}\n` : '');
    heading = '';
    return text;
  };
}

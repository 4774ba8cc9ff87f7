/** JUnit's XML, which can be written only once every result is in. */
import { show } from '../../loader/failure';
import type { EventData } from './events';
import type { Format } from './report-lines';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '"': '&quot;', '\n': '&#10;' };

/** XML has no way to write the characters that this replaces. */
const legal = (text: unknown) => `${text}`.toWellFormed().replace(/[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g, '\ufffd');
const escaped = (text: unknown, marks: RegExp) => legal(text).replace(marks, (mark) => ENTITIES[mark]);

function element(depth: number, tag: string, attributes: object, contents = ''): string {
  const given = Object.entries(attributes).filter(([, value]) => value !== undefined);
  const head = [tag, ...given.map(([name, value]) => `${name}="${escaped(value, /[&<"\n]/g)}"`)].join(' ');
  const indent = '\t'.repeat(depth + 1);
  return contents ? `${indent}<${head}>\n${contents}${indent}</${tag}>\n` : `${indent}<${head}/>\n`;
}

interface Level {
  text: string;
  results: EventData[];
}

function describe(data: EventData, { text, results }: Level): string {
  const { name, nesting, details, skip, todo, file, classname = 'test' } = data;
  const duration = details?.duration_ms ?? 0;
  const time = (duration / 1000).toFixed(6);
  const error = details?.error;
  if (results.length > 0) {
    const failures = results.filter((result) => result.details?.error).length;
    const skipped = results.filter((result) => result.skip || result.todo).length;
    const counts = { disabled: 0, errors: 0, tests: results.length, failures, skipped };
    const timestamp = new Date(Date.now() - duration).toISOString();
    const hostname = require<{ hostname(): string }>('../os').hostname();
    return element(nesting, 'testsuite', { name, time, ...counts, timestamp, hostname }, text);
  }
  const reason = skip || todo;
  let contents = reason ? element(nesting + 1, 'skipped', { type: skip ? 'skipped' : 'todo', message: reason }) : '';
  if (error) {
    const attributes = { type: error.failureType, message: error.message.trim() };
    contents += element(nesting + 1, 'failure', attributes, `${escaped(show(error), /[&<]/g)}\n`);
  }
  return element(nesting, 'testcase', { name, time, classname, file, failure: error?.message }, text + contents);
}

export function junit(): Format {
  const levels: Level[] = [];
  const levelAt = (nesting: number) => (levels[nesting] ??= { text: '', results: [] });
  return (event) => {
    if (!event) return `<?xml version="1.0" encoding="utf-8"?>\n<testsuites>\n${levelAt(0).text}</testsuites>\n`;
    const { type, data } = event;
    if (type === 'test:diagnostic' || type === 'test:log') {
      const comment = legal(data.message).replaceAll('--', '&#45;&#45;');
      levelAt(data.nesting).text += `${'\t'.repeat(data.nesting + 1)}<!-- ${comment} -->\n`;
    } else if (type === 'test:pass' || type === 'test:fail') {
      levelAt(data.nesting).text += describe(data, levelAt(data.nesting + 1));
      levelAt(data.nesting).results.push(data);
      levels.length = data.nesting + 1;
    }
    return '';
  };
}

/** The programs that `rondo play` shows, and how each is run: by this program, in a simulation, in a process of its own. */
import { fs, kill, path, process, spawn } from '../suite/system';

export const HOSTS = ['node', 'node10', 'browser'];
export const VIEWS = ['trace', 'map', 'compare'];

const MOST_PROBLEM = 4000;

const DATA_START = '<script id="trace" type="application/json">';

/** As the page knows it: see viewer/play/format.ts. */
export interface Listed {
  name: string;
  file: string;
  /** Its real one, by which a trace knows it. */
  path: string;
  source: string;
  host: string;
  /** What it is run with, for the page to show. */
  input: string[];
}

export interface Program {
  listed: Listed;
  folder: string;
  /** The end of its command line. */
  words: string[];
}

export interface Request {
  program: Program;
  host: string;
  view: string;
  /** What to run in place of the file's own text. */
  draft?: string;
}

export interface Bytes {
  length: number;
  indexOf(text: string, from?: number): number;
  subarray(start: number, end: number): Bytes;
}

const { readFileSync } = require<{ readFileSync(file: string): Bytes }>('../node/fs');

export function placeLessons(json: string, folder: string): Program[] {
  return JSON.parse(json).map(({ file, source, host, input = [] }: Listed) => {
    const listed = { name: path.parse(file).name, file, path: path.join(folder, file), source, host, input };
    fs.writeFileSync(listed.path, source);
    return { listed, folder, words: [...input, file] };
  });
}

export class Runner {
  #count = 0;

  constructor(
    readonly folder: string,
    /** The options that bound a run, and those that bound a search. */
    readonly limits: string[],
    readonly bounds: string[],
  ) {}

  /** `result` is JSON: the data of the page that the view's command writes, or else what it said instead. */
  start({ program, host, view, draft }: Request): { result: Promise<Bytes | string>; stop(): void } {
    const [page, draftFile] = ['html', 'draft'].map((ending) => `${this.folder}/${this.#count++}.${ending}`);
    const command = {
      trace: ['trace', '-o', page, '--host', host],
      map: ['explore', '--map', page, '--host', host, ...this.bounds],
      compare: ['compare', '--trace', page, ...this.bounds],
    }[view] as string[];
    if (draft !== undefined) {
      fs.writeFileSync(draftFile, draft);
      command.push('--draft', draftFile);
    }
    const options = { cwd: program.folder, stdio: ['ignore', 'ignore', 'pipe'] };
    const child = spawn(process.execPath, [...command, ...this.limits, ...program.words], options);
    let said = '';
    child.stdio[2]?.setEncoding('utf8').on('data', (more) => (said = (said + more).slice(-MOST_PROBLEM)));
    child.on('error', (error) => (said = error.message));
    const finish = (signal: string | null) => {
      try {
        const text = readFileSync(page);
        const start = text.indexOf(DATA_START) + DATA_START.length;
        return text.subarray(start, text.indexOf('</script>', start));
      } catch {
        // That the page was not written is no news to its reader.
        const lines = said.split('\n').filter((line, row) => row === 0 || !line.includes(page));
        return JSON.stringify({ problem: signal ? `rondo: the run was ended by ${signal}.` : lines.join('\n') });
      } finally {
        for (const file of [page, draftFile]) fs.rmSync(file, { force: true });
      }
    };
    return {
      result: new Promise((resolve) => child.on('close', (_, signal) => resolve(finish(signal)))),
      stop: () => kill(child.pid),
    };
  }
}

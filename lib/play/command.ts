/** `rondo play`. This runs for real; the programs run in the simulations that it starts. */
import { realPath } from '../base/files';
import type { Program as Main } from '../base/host';
import { fs, inParallel, killAll, Problem, path, process, save } from '../suite/system';
import { HOSTS, type Program, placeLessons, Runner } from './programs';
import { MOST_SOURCE, serve } from './server';

const loop = binding('loop');
const files = require<{
  readFileSync(file: string, encoding: string): string;
  statSync(file: string): { size: number };
  mkdirSync(folder: string, options: object): void;
}>('../node/fs');

/** The last of the lessons' programs is only a place for the user's own code. */
const SCRATCH = 'scratch';
const INPUT = /^--(click|hover|type|press|expect)$/;

type Fill = (data: object) => string;

function openFile(file: string, host: string, words: string[]): Program {
  const options = words.slice(0, words.indexOf('--'));
  const firstInput = options.findIndex((word) => INPUT.test(word));
  const listed = {
    name: '',
    file: path.basename(file),
    path: realPath(file),
    host,
    input: firstInput < 0 ? [] : options.slice(firstInput),
    // So that a reload shows what another editor has saved.
    get source() {
      if (files.statSync(file).size > MOST_SOURCE)
        throw new Problem(`${file} is over 1 MiB, which is too long to edit.`);
      return files.readFileSync(file, 'utf8');
    },
  };
  return { listed, folder: process.cwd(), words };
}

/** A page for each lesson, which holds all that its buttons can ask for. */
async function exportLessons(folder: string, lessons: Program[], runner: Runner, fill: Fill): Promise<void> {
  files.mkdirSync(folder, { recursive: true });
  const programs = lessons.map(({ listed }) => listed);
  await inParallel(lessons, 2, async (program) => {
    const { name, file } = program.listed;
    const isPage = file.endsWith('.html');
    const wanted = (isPage ? ['browser'] : HOSTS).flatMap((host) => [`trace ${host}`, `map ${host}`]);
    const results: Record<string, object> = {};
    for (const key of isPage ? wanted : [...wanted, 'compare']) {
      const [view, host] = key.split(' ');
      const result = JSON.parse(`${await runner.start({ program, host, view }).result}`);
      if (result.problem !== undefined && host === program.listed.host)
        throw new Problem(`the lesson ${file} could not be run. ${result.problem}`);
      results[key] = result;
    }
    save(path.join(folder, `${name}.html`), fill({ programs, name, results }));
  });
  save(path.join(folder, 'index.html'), fill({ programs }));
  loop.write(1, `Wrote ${lessons.length} lessons. Open ${path.join(folder, 'index.html')}\n`);
}

/** The main script. src/cli/play.c gives the arguments. */
export async function start({ args }: Main): Promise<void> {
  const [before, after, lessonsJson, exportFolder, port, limitWords, host, file, ...words] = args;
  const [budget, ...limits] = limitWords.split(' ');
  const fill: Fill = (data) => before + JSON.stringify(data).replaceAll('<', '\\u003c') + after;
  require('../node/host');
  let folder: string | undefined;
  const cleanUp = () => {
    killAll();
    if (folder) fs.rmSync(folder, { recursive: true, force: true });
  };
  for (const [signal, number] of Object.entries({ SIGHUP: 1, SIGINT: 2, SIGTERM: 15 })) {
    process.on(signal, () => {
      cleanUp();
      loop.stop(exportFolder ? 128 + number : 0);
    });
  }
  try {
    const { tmpdir } = require<{ tmpdir(): string }>('../node/os');
    folder = realPath(fs.mkdtempSync(`${tmpdir()}/rondo-play-`));
    // Whatever is above the folder, the lessons are not part of its package.
    fs.writeFileSync(`${folder}/package.json`, '{}');
    const programs = placeLessons(lessonsJson, folder);
    if (exportFolder) {
      const lessons = programs.filter(({ listed }) => listed.name !== SCRATCH);
      await exportLessons(exportFolder, lessons, new Runner(folder, limits, ['--runs=500', '--budget=30s']), fill);
      cleanUp();
      return loop.stop(0);
    }
    if (file) programs.unshift(openFile(file, host, words));
    const page = () => fill({ programs: programs.map(({ listed }) => listed) });
    page();
    const address = await serve(Number(port), page, programs, new Runner(folder, limits, [budget]));
    loop.write(1, `${address}\n`);
    loop.write(2, `Open that address in a browser. Edits are not saved${file && ` to ${file}`}. Ctrl-C stops rondo.\n`);
  } catch (error) {
    cleanUp();
    // The system's errors have a code.
    if (!(error instanceof Problem || (error as { code?: string }).code)) throw error;
    loop.refuse((error as Error).message);
  }
}

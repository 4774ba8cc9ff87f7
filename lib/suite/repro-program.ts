/** `rondo repro`, and one failure of `rondo explore --confirm`. This runs for real, and the replay in a child. */
import { readText, realPath } from '../base/files';
import type { Program } from '../base/host';
import { Journal } from '../repro/journal';
import { isShownIn, patternOf, readFailure } from '../repro/likeness';
import { toRegex } from '../repro/patterns';
import {
  cannotExport,
  checkOutput,
  confirmation,
  type Ending,
  escapeShell,
  execute,
  exportJournal,
  remarkIn,
  specifierOf,
} from './proof';
import { fs, killAll, Problem, process } from './system';

const loop = binding('loop');

/** Beside twice the time that the simulated run took. */
const MILLISECONDS_TO_RUN = 15000;

/** As src/cli/repro.c hands them over. */
interface Options {
  /** Without it, the failure is to be confirmed. */
  output?: string;
  token: string;
  host: string;
  hasRecording: boolean;
  /** rondo's options for the replay, and the words that both it and Node take. */
  own: string[];
  execArgv: string[];
  path?: string;
  args: string[];
}

const programOf = ({ execArgv, path, args }: Options) => [
  ...execArgv,
  ...((path ?? args[0])?.startsWith('-') ? ['--'] : []),
  ...(path === undefined ? [] : [path]),
  ...args,
];

async function exportOrder(options: Options, folder: string, output: string) {
  const { token, host, own, path } = options;
  if (host !== 'node') throw cannotExport(`it is for the host ${host}, and a preload is for today's Node`);
  if (options.hasRecording) throw cannotExport('on Node the requests would go out, and not to the recording of --har');
  if (path === '[stdin]') throw cannotExport('the program is not in a file');
  const file = `${folder}/journal`;
  const replay = ['run', '--journal', file, '--replay', token, ...own, ...programOf(options)];
  const simulated = await execute(process.execPath, replay, 0);
  const problem = simulated.status === 2 && /.*^rondo: (.*)/ms.exec(simulated.stderr)?.[1].trim();
  if (problem || simulated.status === null) throw new Problem(problem || 'the replay was killed.');
  const command = ['node', '-r', specifierOf(output), ...programOf(options)].map(escapeShell).join(' ');
  const journal = new Journal(readText(file));
  exportJournal(journal, output, { token, command, isTest: false });
  return { simulated, command, journal };
}

async function findDoubt(options: Options, folder: string): Promise<string | undefined> {
  const preload = `${folder}/order.cjs`;
  const { simulated, journal } = await exportOrder(options, folder, preload);
  const { randomNames } = journal;
  const run = (...first: string[]) =>
    execute('node', [...first, ...programOf(options)], MILLISECONDS_TO_RUN + 2 * journal.duration);
  const real = await run('-r', preload);
  const shown = `${real.stderr}\n${real.stdout}`;
  const failure = readFailure(simulated.stderr) ?? readFailure(simulated.stdout);
  const other = readFailure(real.stderr) ?? readFailure(real.stdout);
  const outcome = real.status === null ? 'it did not end' : real.status ? 'it failed in another way' : 'it passed';
  const doubt = `${outcome}${real.status && other ? `, with ${other.lines[0]}` : ''}${remarkIn(real.stderr)}`;
  if (failure) return real.status !== 0 && isShownIn(shown, failure, randomNames) ? undefined : doubt;

  // With no error to compare, it must print the same, end in the same way, and do otherwise without the preload.
  const printsSame = ({ stdout }: Ending) => toRegex(patternOf(simulated.stdout, randomNames)).test(stdout);
  const isHang = /\b(mustexit|mustfinish|awaits):/.test(options.token);
  const endsSame = ({ status }: Ending) => status === simulated.status || (isHang && [null, 0, 13].includes(status));
  if (other || !printsSame(real) || !endsSame(real)) return doubt;
  if (!isHang) return undefined;
  const plain = await run();
  return plain.status === real.status && printsSame(plain)
    ? 'it looks the same with and without the delays'
    : undefined;
}

/** The main script. Its one argument is the Options, as JSON. */
export async function start(program: Program): Promise<void> {
  require('../node/host');
  const options: Options = JSON.parse(program.args[0]);
  const { output } = options;
  const folder = realPath(fs.mkdtempSync(`${require<{ tmpdir(): string }>('../node/os').tmpdir()}/rondo-repro-`));
  const cleanUp = () => {
    killAll();
    fs.rmSync(folder, { recursive: true, force: true });
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      cleanUp();
      loop.stop(130);
    });
  }
  try {
    if (output === undefined) {
      loop.write(1, await confirmation(() => findDoubt(options, folder)));
    } else {
      checkOutput(output);
      const { simulated, command } = await exportOrder(options, folder, output);
      const note = simulated.status === 0 ? ' The program passes in that order.' : '';
      loop.write(1, `Wrote ${output}.${note} Run it with:\n  ${command}\n`);
    }
    cleanUp();
    loop.stop(0);
  } catch (error) {
    cleanUp();
    if (!(error instanceof Problem)) throw error;
    loop.refuse(error.message);
  }
}

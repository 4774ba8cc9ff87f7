/** tape sets the exit status only as the process exits, so a search hears of its tests from here. */
import { noteFailedTest } from './filter';

interface Assertion {
  ok: boolean;
  todo?: boolean;
  error?: unknown;
  name?: string;
}

interface Test {
  name: string;
  _skip: boolean;
  _ok: boolean;
  _cb?: unknown;
  run(): void;
  on(event: 'result', listener: (result: Assertion | string) => void): void;
  on(event: 'end', listener: () => void): void;
}

/** Given the exports of tape/lib/test.js. */
export function watchTests({ prototype }: { prototype: Test }): void {
  const findings = binding('findings');
  const running = new Set<Test>();
  const { run } = prototype;
  prototype.run = function () {
    if (this._cb && !this._skip) running.add(this);
    const noteRunning = () => findings.noteUnfinished([...running].at(-1)?.name);
    noteRunning();
    this.on('result', (result) => {
      if (typeof result !== 'string' && !result.ok && !result.todo)
        noteFailedTest(this.name, result.error ?? result.name);
    });
    this.on('end', () => {
      if (running.delete(this)) findings.countTest(this._ok);
      noteRunning();
    });
    run.call(this);
  };
}

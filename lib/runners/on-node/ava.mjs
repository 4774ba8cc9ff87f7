// Runs AVA's command line as far as it takes to learn its options.
import { createRequire } from 'node:module';
import path from 'node:path';

export async function start({ root, args, paths, importFrom }) {
  const ava = path.dirname(createRequire(`${root}/`).resolve('ava'));
  const { default: Api } = await importFrom(ava, '../lib/api.js');
  const globs = await importFrom(ava, '../lib/globs.js');
  const cli = await importFrom(ava, '../lib/cli.js');
  process.argv.splice(2, Number.POSITIVE_INFINITY, ...args.filter((word) => !/^(-w|--watch)$/.test(word)));
  const { options, filter } = await new Promise((resolve, reject) => {
    Api.prototype.run = function ({ filter }) {
      resolve({ options: this.options, filter });
      return new Promise(() => {});
    };
    cli.default().catch(reject);
  });
  const { providers, sortTestFiles, projectDir, ...forWorker } = options;
  if (providers.length > 0) throw new Error('@ava/typescript would compile into the project, so rondo does not run it');

  const testFiles = await globs.findTests({ cwd: projectDir, ...options.globs });
  const patterns = paths.length > 0 ? [] : filter.map(({ pattern }) => pattern);
  const files =
    patterns.length > 0 ? globs.applyTestFileFilter({ cwd: projectDir, filter: patterns, testFiles }) : testFiles;
  files.sort();
  return {
    units: files.map((file, index) => ({ index, file: path.relative(root, file) })),
    options: (index) => ({
      ...forWorker,
      ...{
        projectDir,
        baseDir: root,
        file: files[index],
        lineNumbers: [],
        providerStates: [],
        chalkOptions: { level: 0 },
      },
      ...{ failFast: false, updateSnapshots: false, recordNewSnapshots: false },
    }),
  };
}

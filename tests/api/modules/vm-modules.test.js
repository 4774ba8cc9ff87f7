// vm's modules need a flag, so this runs itself again in a worker that has it.
const assert = require('node:assert');
const vm = require('node:vm');
const { isMainThread, Worker } = require('node:worker_threads');

async function check() {
  const given = new vm.SyntheticModule(['n'], function () {
    this.setExport('n', 1);
  });
  const other = new vm.SourceTextModule("import { sum } from 'main'; export const get = () => sum;");
  const main = new vm.SourceTextModule(
    `import { n } from 'given'; import { get } from 'other';
    export const sum = n + import.meta.more; export const seen = get(); export const late = await import('given');`,
    { initializeImportMeta: (meta) => Object.assign(meta, { more: 2 }), importModuleDynamically: () => given },
  );
  assert.deepEqual([main.status, main.dependencySpecifiers], ['unlinked', ['given', 'other']]);
  await assert.rejects(main.evaluate(), { code: 'ERR_VM_MODULE_STATUS' });
  await main.link((name) => ({ given, other, main })[name]);
  assert.deepEqual([main.status, other.status], ['linked', 'linked']);
  await main.evaluate();
  assert.deepEqual([main.status, main.namespace.seen, main.namespace.late.n], ['evaluated', 3, 1]);

  const broken = new vm.SourceTextModule('throw 7');
  await broken.link(() => {});
  await assert.rejects(broken.evaluate());
  assert.deepEqual([broken.status, broken.error], ['errored', 7]);
  await assert.rejects(
    new vm.SourceTextModule("import 'x'").link(() => ({})),
    { code: 'ERR_VM_MODULE_NOT_MODULE' },
  );
}

if (isMainThread) new Worker(__filename, { execArgv: ['--experimental-vm-modules', '--no-warnings'] });
else check();

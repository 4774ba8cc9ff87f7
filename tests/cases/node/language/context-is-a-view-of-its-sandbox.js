const vm = require('node:vm');

function show(action) {
  try {
    console.log(action());
  } catch (error) {
    console.log(error.code ?? `${error}`);
  }
}

const sandbox = vm.createContext({ given: 1 });
const run = (code, options) => vm.runInContext(code, sandbox, options);
show(() => run('var made = given + 1; function read() { return made; } let own = 3; implied = 4; Object.keys(this).sort()'));
show(() => Object.assign(sandbox, { made: 9, read: () => 'replaced' }) && run('[made, read(), own, typeof absent]'));
show(() => run('absent'));
show(() => run('"use strict"; absent = 1'));
show(() => run('var own'));
show(() => [run('delete implied'), run('delete made'), 'implied' in sandbox]);
show(() => run('eval("var late = 1; function later() {}")') ?? [sandbox.late, typeof sandbox.later]);
show(() => run('[Array.fromAsync([]) instanceof Promise, [].values().map(String) instanceof Iterator]'));
show(() => [run('Symbol.dispose') === Symbol.dispose, run('Date') === Date]);
show(() => run('new Error().stack', { filename: '/named.js', lineOffset: 10 }).match(/named.js:\d+/)[0]);

class Window {
  #width = 7;
  get width() {
    return this.#width;
  }
  set width(width) {
    this.#width = width;
  }
}
show(() => vm.runInNewContext('width += 1; this.width', new Window()));

const own = {};
vm.runInNewContext('(async () => { await 0; isDone = true; })()', own, { microtaskMode: 'afterEvaluate' });
show(() => own);
for (const endless of ['for (;;) (async () => { for (;;); })()', 'Promise.resolve().then(() => { for (;;); })']) {
  show(() => vm.runInNewContext(endless, {}, { timeout: 5, microtaskMode: 'afterEvaluate' }));
}
run('import("node:fs")').catch((error) => console.log(error.code));

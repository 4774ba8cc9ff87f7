// Which of Node's tests belong to which area, and which of them may run at all.
const fs = require('node:fs');
const path = require('node:path');

/** What follows `test-` in a file's name. */
const AREAS = {
  assert: /^assert/,
  buffer: /^(buffer|string-decoder)/,
  child_process: /^child-process/,
  cluster: /^cluster/,
  console: /^console/,
  diagnostics: /^diagnostics?-channel(?!-http2)/,
  events: /^(events?|eventtarget|eventemitter)\b/,
  fetch: /^(fetch|global-webstreams|headers)\b/,
  fs: /^(fs|file|filehandle)\b/,
  http: /^(http|outgoing-message)\b/,
  modules: /^(module|require)\b/,
  net: /^(net|socket|pipe|listen|blocklist)\b/,
  os: /^os\b/,
  path: /^path\b/,
  performance: /^(perf-hooks|performance)/,
  process: /^(process|beforeexit|exception-handler|stdin|stdout|stdio|signal)/,
  promises: /^(promises?\b|async-local-storage)/,
  readline: /^readline/,
  runner: /^runner/,
  streams: /^(stream|readable)/,
  ticks: /^(next-tick|microtask|queue-microtask)/,
  timers: /^timers?\b/,
  url: /^(url|querystring)\b/,
  util: /^(util|mime|parse-args)\b/,
  vm: /^vm\b/,
  whatwg: /^(whatwg|webstream|abortcontroller|abortsignal|blob|structuredClone|domexception)/,
  workers: /^worker/,
  zlib: /^zlib/,
};
const FOLDERS = ['parallel', 'sequential', 'async-hooks'];

/** These connect to a host, or look up a name, beyond loopback. */
const OUTSIDE = [
  'test-http-dns-error',
  'test-net-autoselectfamily',
  'test-net-connect-after-destroy',
  'test-net-dns-error',
  'test-worker-dns-terminate',
  'test-worker-dns-terminate-during-query',
];
const FLAGS = /^\/\/ (Flags|Env):/m;
const INTERNALS = /['"](node:)?internal\/|internalBinding|process\.binding\(/;
const OUT_OF_SCOPE = /['"](node:)?(dgram|inspector)(\/promises)?['"]|skipIfInspectorDisabled|common\/internet/;

const nameOf = (file) => path.parse(file).name;
const areaOf = (file) => Object.keys(AREAS).find((area) => AREAS[area].test(nameOf(file).slice('test-'.length)));

/** The files that are worth trying on Node, relative to `root`. */
function candidates(root) {
  return FOLDERS.flatMap((folder) => fs.globSync(`${folder}/test-*.{js,mjs,cjs}`, { cwd: root }).sort()).filter(
    (file) => {
      if (!areaOf(file) || OUTSIDE.includes(nameOf(file))) return false;
      const text = fs.readFileSync(path.join(root, file), 'utf8');
      return ![FLAGS, INTERNALS, OUT_OF_SCOPE].some((pattern) => pattern.test(text));
    },
  );
}

module.exports = { AREAS, areaOf, candidates };

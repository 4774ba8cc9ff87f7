/** Module scripts, for a page or a worker. https://html.spec.whatwg.org/multipage/webappapis.html#fetching-scripts */
import { type ImportRequest, type ModuleRecord, parseModule, valueModule } from '../../loader/es-modules';
import { integrities, resolveSpecifier } from './import-map';
import { nameOfScript, urlOfScript } from '../../web/url/site';

const loop = binding('loop');
const { then } = Promise.prototype;

interface Module {
  /** Undefined if it could not be fetched or parsed. */
  record?: ModuleRecord;
  parseError?: { error: unknown };
  imports: Module[];
  /** Set until it has arrived. */
  waiting?: (() => void)[];
  /** Set until someone needs it. */
  fetch?: () => void;
}

/** A root with all that it imports; the error that one of them has; or undefined if one could not be fetched. */
export type Graph = { record: ModuleRecord } | { error: unknown } | undefined;

const modules = new Map<string, Module>();

function parse(module: Module, source: string, name: string, url: string, type: string | undefined): void {
  try {
    const record = type ? valueModule(name, JSON.parse(source)) : parseModule(source, name);
    module.imports = record.requests.map((request) => moduleAt(resolveSpecifier(request.specifier, url), request.type));
    if (!type)
      Object.assign(record.meta, { url, resolve: (specifier: string) => resolveSpecifier(`${specifier}`, url) });
    module.record = record;
  } catch (error) {
    module.parseError = { error };
  }
}

function moduleAt(url: string, type: string | undefined, integrity?: string | null): Module {
  if (type !== undefined && type !== 'json') throw new TypeError(`"${type}" is not a valid module type.`);
  const key = `${type} ${url}`;
  const known = modules.get(key);
  if (known) return known;

  const waiting: (() => void)[] = [];
  const module: Module = { imports: [], waiting };
  module.fetch = () => {
    module.fetch = undefined;
    const demands = { type: type ?? 'javascript', integrity: integrity ?? integrities.get(url) } as const;
    require<typeof import('./resources')>('./resources').loadText(url, demands, 'utf-8', (resource) => {
      if (resource) parse(module, resource.text, nameOfScript(resource.url), resource.url, type);
      module.waiting = undefined;
      for (const resume of waiting) resume();
    });
  };
  modules.set(key, module);
  return module;
}

function link(graph: Module[]): Graph {
  if (graph.some((module) => !module.record && !module.parseError)) return undefined;
  const broken = graph.find((module) => module.parseError);
  if (broken) return broken.parseError;
  for (const { record, imports } of graph) {
    if (record?.dependencies.length === 0)
      record.dependencies.push(...imports.map((each) => each.record as ModuleRecord));
  }
  return { record: graph[0].record as ModuleRecord };
}

/** `done` is called at once if everything is here already. */
function loadGraph(root: Module, done: (graph: Graph) => void): void {
  const seen = new Set<Module>();
  let pending = 0;
  const visit = (module: Module) => {
    if (seen.has(module)) return;
    seen.add(module);
    pending++;
    const arrive = () => {
      module.imports.forEach(visit);
      if (--pending === 0) done(link([...seen]));
    };
    module.fetch?.();
    if (module.waiting) module.waiting.push(arrive);
    else arrive();
  };
  visit(root);
}

export function loadModule(url: string, done: (graph: Graph) => void, integrity?: string | null): void {
  loadGraph(moduleAt(url, undefined, integrity), done);
}

/** `name` is what stacks show. */
export function loadInlineModule(source: string, name: string, base: string, done: (graph: Graph) => void): void {
  const module: Module = { imports: [] };
  parse(module, source, name, base, undefined);
  loadGraph(module, done);
}

/** Runs a graph as a script. Its error is a rejection, so it is reported behind the microtasks that it queued. */
export function runModule(graph: Graph): void {
  loop.invoke(() => {
    if (graph && 'error' in graph) throw graph.error;
    if (graph) then.call(graph.record.evaluate(), undefined, loop.reportException);
  });
}

export function importModule({ specifier, type, referrer, resolve, reject }: ImportRequest): void {
  const url = resolveSpecifier(specifier, urlOfScript(referrer));
  loadGraph(moduleAt(url, type), (graph) =>
    loop.invoke(() => {
      if (!graph) reject(new TypeError(`Failed to fetch dynamically imported module: ${url}`));
      else if ('error' in graph) reject(graph.error);
      else graph.record.run(resolve, reject);
    }),
  );
}

/** Node's API for source maps. The maps of a program's own files are followed in any case. */
import { validateBoolean, validateObject } from '../../base/validate';
import { origins, sourceMapSupport } from '../../loader/compile';

type Payload = import('@jridgewell/trace-mapping').EncodedSourceMap;

const tracer = () => require<typeof import('@jridgewell/trace-mapping')>('@jridgewell/trace-mapping');

export function getSourceMapsSupport() {
  return Object.freeze({ __proto__: null, ...sourceMapSupport });
}

export function setSourceMapsSupport(enabled: boolean, options = {}): void {
  validateBoolean(enabled, 'enabled');
  validateObject(options, 'options');
  const { nodeModules = false, generatedCode = false } = options as Partial<typeof sourceMapSupport>;
  validateBoolean(nodeModules, 'options.nodeModules');
  validateBoolean(generatedCode, 'options.generatedCode');
  Object.assign(sourceMapSupport, { enabled, nodeModules, generatedCode });
}

export class SourceMap {
  readonly #text: string;
  readonly #map: import('@jridgewell/trace-mapping').TraceMap;
  readonly #lineLengths: number[] | undefined;

  constructor(payload: Payload, { lineLengths }: { lineLengths?: number[] } = {}) {
    validateObject(payload, 'payload');
    this.#text = JSON.stringify(payload);
    this.#map = new (tracer().FlattenMap)(this.#text, '');
    this.#lineLengths = lineLengths;
  }

  get payload(): Payload {
    return JSON.parse(this.#text);
  }

  get lineLengths(): number[] | undefined {
    return this.#lineLengths?.slice();
  }

  /** The last entry at or before a place. Lines and columns count from 0. */
  findEntry(line: number, column: number) {
    const lines = tracer().decodedMappings(this.#map);
    for (let generatedLine = Math.min(line, lines.length - 1); generatedLine >= 0; generatedLine--) {
      const entry = lines[generatedLine].findLast(([start]) => generatedLine < line || start <= column);
      if (!entry) continue;
      const [generatedColumn, source = -1, originalLine, originalColumn, name = -1] = entry;
      const originalSource = this.#map.sources[source] ?? undefined;
      return {
        generatedLine,
        generatedColumn,
        originalSource,
        originalLine,
        originalColumn,
        name: this.#map.names[name],
      };
    }
    return {};
  }

  /** These count from 1. */
  findOrigin(line: number, column: number) {
    const {
      generatedLine = 0,
      generatedColumn = 0,
      originalLine,
      originalColumn = 0,
      ...entry
    } = this.findEntry(line - 1, column - 1);
    if (originalLine === undefined) return {};
    const [lineNumber, columnNumber] = [originalLine + line - generatedLine, originalColumn + column - generatedColumn];
    return { name: entry.name, fileName: entry.originalSource, lineNumber, columnNumber };
  }
}

export function findSourceMap(path: string): SourceMap | undefined {
  const { pathToFileURL, fileURLToPath, URL } = binding('loop').node.urls();
  const other = path.startsWith('file:') ? fileURLToPath(path) : pathToFileURL(path).href;
  const origin = sourceMapSupport.enabled ? (origins.get(path) ?? origins.get(other)) : undefined;
  if (!origin?.map) return undefined;
  const payload: Payload = JSON.parse(origin.map.read());
  const base = pathToFileURL(origin.map.location).href;
  payload.sources &&= payload.sources.map((source) => new URL((payload.sourceRoot ?? '') + source, base).href);
  const lineLengths = origin.source.split('\n').map(({ length }) => length);
  return new SourceMap({ ...payload, ...(payload.sourceRoot && { sourceRoot: '' }) }, { lineLengths });
}

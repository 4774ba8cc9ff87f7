/** The engine is not V8. This has the few calls that mean something for QuickJS too; the others throw. */
import { defineLate, exportLate } from '../../base/late';
import { refusal } from '../../base/refusal';

const system = binding('system');

const v8: Record<string, unknown> = {
  getHeapStatistics() {
    const [used, inBuffers, limit] = system.heap();
    return {
      total_heap_size: used,
      total_physical_size: used,
      total_available_size: limit - used,
      used_heap_size: used,
      heap_size_limit: limit,
      external_memory: inBuffers,
    };
  },
  /** The heap is not divided into spaces. */
  getHeapSpaceStatistics: () => [],
  startupSnapshot: { isBuildingSnapshot: () => false },
};

exportLate(v8, (): typeof import('./serializer') => require('./serializer'), [
  'serialize',
  'Serializer',
  'DefaultSerializer',
]);
exportLate(v8, (): typeof import('./deserializer') => require('./deserializer'), [
  'deserialize',
  'Deserializer',
  'DefaultDeserializer',
]);

const MISSING =
  'GCProfiler cachedDataVersionTag getCppHeapStatistics getHeapCodeStatistics getHeapSnapshot ' +
  'isStringOneByteRepresentation queryObjects setFlagsFromString setHeapProfileNearHeapLimit ' +
  'setHeapSnapshotNearHeapLimit startCpuProfile startHeapProfile writeHeapSnapshot';
for (const name of MISSING.split(' ')) v8[name] = refusal(`v8.${name}`);

defineLate(v8, ['promiseHooks'], () => require('./promise-hooks'));

// Node's do nothing either, unless coverage is being collected.
for (const name of ['takeCoverage', 'stopCoverage']) {
  v8[name] = () => (binding('loop').node.process().env.NODE_V8_COVERAGE ? refusal(`v8.${name}`)() : undefined);
}

export = v8;

/** The engine is not V8. This has the few calls that mean something for QuickJS too; the others throw. */
import { unsupported } from '../base/errors';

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

const MISSING = [
  ...['serialize', 'deserialize', 'Serializer', 'Deserializer', 'DefaultSerializer', 'DefaultDeserializer'],
  ...['getHeapSnapshot', 'writeHeapSnapshot', 'getHeapCodeStatistics', 'queryObjects', 'GCProfiler'],
  ...['setFlagsFromString', 'cachedDataVersionTag', 'takeCoverage', 'stopCoverage'],
];
for (const name of MISSING) {
  v8[name] = function () {
    throw unsupported(`v8.${name}`);
  };
}

export = v8;

/** https://w3c.github.io/resource-timing/, for the entries that a client such as undici reports by itself. */
import { INTERNAL, PerformanceEntry, record } from './performance-timeline';

type Facts = Record<string, number | undefined>;
type Timing = Facts & { finalConnectionTimingInfo?: Facts };

/** @global node */
export class PerformanceResourceTiming extends PerformanceEntry {
  override toJSON(): object {
    return { ...super.toJSON(), ...this };
  }
}

/** https://w3c.github.io/resource-timing/#dfn-mark-resource-timing */
export function markResourceTiming(
  timing: Timing,
  url: string,
  initiatorType: string,
  _global: unknown,
  cacheMode = '',
  body?: { contentType?: string; contentEncoding?: string },
  responseStatus?: number,
  deliveryType = '',
): PerformanceResourceTiming {
  const { startTime = 0, endTime = 0, encodedBodySize = 0, finalConnectionTimingInfo: connection } = timing;
  const entry = new PerformanceResourceTiming(INTERNAL, url, 'resource', startTime, endTime - startTime);
  return record(
    Object.assign(entry, {
      initiatorType,
      nextHopProtocol: connection?.ALPNNegotiatedProtocol,
      workerStart: timing.finalServiceWorkerStartTime,
      redirectStart: timing.redirectStartTime,
      redirectEnd: timing.redirectEndTime,
      fetchStart: timing.postRedirectStartTime,
      domainLookupStart: connection?.domainLookupStartTime,
      domainLookupEnd: connection?.domainLookupEndTime,
      connectStart: connection?.connectionStartTime,
      connectEnd: connection?.connectionEndTime,
      secureConnectionStart: connection?.secureConnectionStartTime,
      requestStart: timing.finalNetworkRequestStartTime,
      finalResponseHeadersStart: timing.finalNetworkResponseStartTime,
      firstInterimResponseStart: timing.firstInterimNetworkResponseStartTime ?? 0,
      responseStart: timing.firstInterimNetworkResponseStartTime || timing.finalNetworkResponseStartTime,
      responseEnd: endTime,
      // The standard allows this much for the headers.
      transferSize: cacheMode === 'local' ? 0 : encodedBodySize + 300,
      encodedBodySize,
      decodedBodySize: timing.decodedBodySize,
      deliveryType,
      responseStatus,
      renderBlockingStatus: timing.renderBlocking ? 'blocking' : 'non-blocking',
      contentType: body?.contentType ?? '',
      contentEncoding: body?.contentEncoding ?? '',
    }),
  );
}

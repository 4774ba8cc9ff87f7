function same(actual, expected) {
  if (JSON.stringify(actual) !== JSON.stringify(expected))
    throw new Error(`${JSON.stringify(actual)} is not ${JSON.stringify(expected)}`);
}

function errorOf(action) {
  try {
    action();
  } catch (error) {
    return error.name;
  }
}

const span = ({ startTime, duration }) => [startTime, duration];
const names = (entries) => entries.map(({ name }) => name);

same([performance instanceof EventTarget, String(performance)], [true, '[object Performance]']);
same(Math.abs(performance.timeOrigin + performance.now() - Date.now()) < 1000, true);
same(
  [Performance, PerformanceEntry, PerformanceMeasure].map((Type) => errorOf(() => new Type())),
  Array(3).fill('TypeError'),
);

const detail = { list: [1] };
const late = performance.mark('late', { startTime: 30, detail });
same([late.detail, late.detail === detail, late instanceof PerformanceMark], [detail, false, true]);
performance.mark('early', { startTime: 10 });
new PerformanceMark('unrecorded');
same(names(performance.getEntriesByType('mark')), ['early', 'late']);
same(
  errorOf(() => performance.mark('bad', { startTime: -1 })),
  'TypeError',
);

same(span(performance.measure('between', 'early', 'late')), [10, 20]);
same(span(performance.measure('until', undefined, 'late')), [0, 30]);
same(span(performance.measure('from', { start: 'early', duration: 5 })), [10, 5]);
same(span(performance.measure('back', { end: 'late', duration: 5 })), [25, 5]);
same(
  errorOf(() => performance.measure('bad', 'absent')),
  'SyntaxError',
);
same(
  errorOf(() => performance.measure('bad', { start: 1, end: 2, duration: 1 })),
  'TypeError',
);
same(names(performance.getEntriesByName('from', 'measure')), ['from']);
performance.clearMeasures();
performance.clearMarks('early');
same(names(performance.getEntriesByType('mark').concat(performance.getEntriesByType('measure'))), ['late']);

const heard = [];
const observer = new PerformanceObserver((list, self) => heard.push([names(list.getEntries()), self === observer]));
observer.observe({ type: 'mark', buffered: true });
same(
  errorOf(() => observer.observe({ entryTypes: ['mark'] })),
  'InvalidModificationError',
);
performance.mark('next', { startTime: 40 });
queueMicrotask(() => same(heard, []));
setTimeout(() => {
  same(heard, [[['late', 'next'], true]]);
  performance.mark('taken');
  same(names(observer.takeRecords()), ['taken']);
  observer.disconnect();
  performance.mark('unheard');
  same(observer.takeRecords(), []);
}, 50);

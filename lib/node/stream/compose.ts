/** `stream.compose`: one duplex that writes to the head of a pipeline and reads from its tail. */
import { invalidArgValue, missingArgs } from '../../base/errors';
import { addAbortSignal, signalOf } from './abort';
import { Duplex } from './duplex';
import { Front } from './duplex-from';
import { finished } from './finished';
import { runPipeline } from './pipeline';
import * as status from './status';
import type { Chunk, Failure, Signal, Sink, Source, WebSink, WebSource } from './types';

const canRead = (stage: unknown) =>
  !!status.isReadable(stage) || status.isWebReadable(stage) || status.isWebPair(stage);
const canWrite = (stage: unknown) =>
  !!status.isWritable(stage) || status.isWebWritable(stage) || status.isWebPair(stage);

function writeToWeb(front: Front, sink: WebSink): void {
  const writer = sink.getWriter();
  const ignore = () => {};
  front.duplex._write = (chunk, _encoding, done) => {
    writer.ready.then(() => {
      writer.write(chunk).catch(ignore);
      done();
    }, done);
  };
  front.duplex._final = (done) => {
    writer.ready.then(() => {
      writer.close().catch(ignore);
      front.finished.held = done;
    }, done);
  };
}

function readFromWeb(duplex: Duplex, source: WebSource): void {
  const reader = source.getReader();
  const received = ({ done, value }: { done: boolean; value?: Chunk }) => duplex.push(done ? null : value) && pull();
  // An error reaches the duplex through the pipeline.
  const pull = (): void => void reader.read().then(received, () => {});
  duplex._read = pull;
}

function readFromNode(duplex: Duplex, source: Source): void {
  duplex._read = () => source.resume();
  source.on('data', (chunk: Chunk) => void (duplex.push(chunk) || source.pause()));
  source.on('end', () => duplex.push(null));
}

export function compose(...given: unknown[]): Duplex {
  if (given.length === 0) throw missingArgs('streams');
  if (given.length === 1) return Duplex.from(given[0]);
  const last = given.length - 1;
  const stages = given.map((stage, index) =>
    typeof stage === 'function' && index % last === 0 ? Duplex.from(stage) : stage,
  );
  for (const [index, stage] of stages.entries()) {
    if (!status.isNodeStream(stage) && !status.isWebStream(stage)) continue;
    const lack = index < last && !canRead(stage) ? 'readable' : index > 0 && !canWrite(stage) ? 'writable' : '';
    if (lack) throw invalidArgValue(`streams[${index}]`, given[index], `must be ${lack}`);
  }

  const head = stages[0];
  const tail = runPipeline(stages, (error: Failure) => {
    if (!front.settle(error) && !readable && !writable) front.duplex.destroy();
  });
  const readable = canRead(tail);
  const writable = canWrite(head);
  const front: Front = new Front(head, tail, readable, writable, (error) => {
    if (status.isNodeStream(tail)) status.destroyStream(tail, error);
  });
  const output = status.isWebPair(tail) ? tail.readable : (tail as WebSource);
  if (writable) {
    if (status.isNodeStream(head)) front.writeTo(head as Sink);
    else writeToWeb(front, status.isWebPair(head) ? head.writable : (head as WebSink));
    finished(output, () => front.finished.release());
  }
  if (readable && status.isNodeStream(tail)) readFromNode(front.duplex, tail as Source);
  else if (readable) readFromWeb(front.duplex, output);
  return front.duplex;
}

/** `Readable#compose`. */
export function composeOnto(source: Source, next: unknown, options?: { signal?: Signal }): Duplex {
  const signal = signalOf(options);
  const composed = compose(source, next);
  return signal ? addAbortSignal(signal, composed) : composed;
}

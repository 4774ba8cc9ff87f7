import { type FinishedOptions, finished as watch } from './finished';
import { type PipelineOptions, runPipeline } from './pipeline';
import { isIterable, isNodeStream, isWebStream } from './status';
import { validateBoolean } from '../../base/validate';

export function finished(stream: object, options?: FinishedOptions): Promise<void> {
  if (options?.cleanup) validateBoolean(options.cleanup, 'cleanup');
  return new Promise((resolve, reject) => {
    const cleanup = watch(stream, options, (error) => {
      if (options?.cleanup) cleanup();
      if (error) reject(error);
      else resolve();
    });
  });
}

export function pipeline(...stages: unknown[]): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const last = stages.at(-1);
    const isOptions =
      last && typeof last === 'object' && !isNodeStream(last) && !isIterable(last) && !isWebStream(last);
    const options = isOptions ? (stages.pop() as PipelineOptions) : undefined;
    runPipeline(stages, (error, value) => (error ? reject(error) : resolve(value)), options);
  });
}

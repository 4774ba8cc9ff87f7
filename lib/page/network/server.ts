/** A page's requests to its `--server`. */
import { Download } from '../../web/fetch/download';
import type { Answer, Answered, Bytes, Exchange, Field, Question } from '../../web/fetch/types';
import { URL } from '../../web/url';
import { currentSite } from '../../web/url/site';
import { ask, type Message } from './lines/http';

export interface Outgoing {
  /** The headers that the page has set, and those that its settings imply. */
  given: Field[];
  implied: Field[];
  body: Bytes | null;
}

function transfer(message: Message, isEndless: boolean, answered: Answered): Exchange {
  let stage: 'head' | 'body' | 'over' = 'head';
  const abort = () => {
    stage = 'over';
    line.close();
  };
  const body = new Download({ pull: () => line.resume(), cancel: abort });
  const line = ask(message, {
    head(answer) {
      stage = 'body';
      if (isEndless) line.linger();
      answered({ ...answer, body });
    },
    data: (bytes) => body.data(bytes) || line.pause(),
    ended(error) {
      if (stage === 'head') answered(error as Error);
      else if (error) body.fail(new TypeError('Failed to fetch', { cause: error }));
      else body.end();
    },
  });
  return { abort };
}

function transferWithCors(message: Message, given: Field[], isEndless: boolean, answered: Answered): Exchange {
  const cors: typeof import('./cors') = require('./cors');
  const send = () =>
    transfer(message, isEndless, (result) => {
      if (result instanceof Error) return answered(result);
      const objection = cors.objectionTo(result, message);
      if (objection) return refuse(result, objection);
      answered({ ...result, readable: cors.readableFields(result, message) });
    });
  const refuse = (answer: Answer, objection: string) => {
    answer.body.cancel();
    answered(cors.blocked(message, objection));
  };
  const preflight = cors.preflightFor(message, given);
  if (!preflight) return send();
  let current = transfer(preflight.message, false, (result) => {
    if (result instanceof Error) return answered(result);
    const objection = preflight.judge(result);
    if (objection) refuse(result, objection);
    else current = send();
  });
  return { abort: () => current.abort() };
}

export function sendToServer(question: Question, { given, implied, body }: Outgoing, answered: Answered): Exchange {
  const { method, mode = 'cors', credentials = 'same-origin', isForeign } = question;
  const usesCors = isForeign && mode === 'cors';
  const headers = [...given, ...implied];
  if (usesCors || (method !== 'GET' && method !== 'HEAD')) headers.push(['origin', currentSite().origin]);
  const usesCookies = credentials === 'include' || (credentials === 'same-origin' && !isForeign);
  const message = { method, url: question.parsed ?? new URL(question.url), headers, body, usesCookies };
  const isEndless = question.kind === 'EventSource';
  // The headers of an EventSource are the browser's own.
  return usesCors
    ? transferWithCors(message, isEndless ? [] : given, isEndless, answered)
    : transfer(message, isEndless, answered);
}

/** What keeps the loop alive, under Node's names and in its order: requests, handles, timers. */
import { filePromises, heldHandles } from '../../base/handles';

const times = (count: number, name: string): string[] => Array(Math.max(count, 0)).fill(name);

function requestNames(): string[] {
  const [files, lookups] = binding('resources').count();
  const promised = Math.min(files, filePromises.count);
  return [
    ...times(files - promised, 'FSReqCallback'),
    ...times(promised, 'FSReqPromise'),
    ...times(lookups, 'GetAddrInfoReqWrap'),
  ];
}

export function getActiveResourcesInfo(): string[] {
  const [, , ports] = binding('resources').count();
  const [timers, immediates] = binding('timers').countActive();
  return [
    ...requestNames(),
    ...times(ports, 'MessagePort'),
    ...heldHandles.values(),
    ...times(timers, 'Timeout'),
    ...times(immediates, 'Immediate'),
  ];
}

export const _getActiveHandles = (): object[] => [...heldHandles.keys()];

/** What keeps the loop alive, under Node's names and in its order: requests, handles, timers. */
import { filePromises, heldHandles } from '../../base/handles';

const times = (count: number, name: string): string[] => Array(Math.max(count, 0)).fill(name);

const openStreams = () => (binding('library').isLoaded('node/net/socket') ? binding('sockets').list() : []);

function activeHandles(): [owner: object, name: string][] {
  const streams = openStreams().filter(({ isReferenced }) => isReferenced);
  const named = streams.map(({ handle, owner }): [object, string] => {
    const isTcp = typeof handle.address(false) === 'object';
    return [
      owner,
      isTcp
        ? 'listen' in Object(owner)
          ? 'TCPServerWrap'
          : 'TCPSocketWrap'
        : 'isTTY' in Object(owner)
          ? 'TTYWrap'
          : 'PipeWrap',
    ];
  });
  return [...named, ...heldHandles];
}

function requestNames(): string[] {
  const [files, lookups] = binding('resources').count();
  const promised = Math.min(files, filePromises.count);
  return [
    ...times(files - promised, 'FSReqCallback'),
    ...times(promised, 'FSReqPromise'),
    ...times(lookups, 'GetAddrInfoReqWrap'),
    ...openStreams()
      .filter(({ isWaiting }) => isWaiting)
      .map(({ owner }) => (Object(owner).connecting ? 'ConnectWrap' : 'SimpleWriteWrap')),
  ];
}

export function getActiveResourcesInfo(): string[] {
  const [, , ports] = binding('resources').count();
  const [timers, immediates] = binding('timers').countActive();
  return [
    ...requestNames(),
    ...times(ports, 'MessagePort'),
    ...activeHandles().map(([, name]) => name),
    ...times(timers, 'Timeout'),
    ...times(immediates, 'Immediate'),
  ];
}

export const _getActiveHandles = (): object[] => activeHandles().map(([owner]) => owner);

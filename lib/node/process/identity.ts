/** `process.setuid` and its kin. */
import { codedError, describeErrno, invalidArgType } from '../../base/errors';
import { validateArray, validateUint32 } from '../../base/validate';

const native = binding('identity');

function check(id: unknown, name: string): asserts id is number | string {
  if (typeof id === 'number') validateUint32(id, name);
  else if (typeof id !== 'string') throw invalidArgType(name, ['number', 'string'], id);
}

function toId(kind: 'User' | 'Group', given: number | string): number {
  const id = typeof given === 'number' ? given : native.find(kind === 'Group', given);
  if (id < 0) throw codedError(Error, 'ERR_UNKNOWN_CREDENTIAL', `${kind} identifier does not exist: ${given}`);
  return id;
}

function change(syscall: IdentityCall, ids: number[]): void {
  const errno = native[syscall](Uint32Array.from(ids));
  if (errno === 0) return;
  const [code, text] = describeErrno(errno);
  throw Object.assign(new Error(`${code}, ${text[0].toUpperCase()}${text.slice(1)}`), { errno: -errno, code, syscall });
}

const setter = (syscall: IdentityCall, kind: 'User' | 'Group') => (id: unknown) => {
  check(id, 'id');
  change(syscall, [toId(kind, id)]);
};

export const setuid = setter('setuid', 'User');
export const seteuid = setter('seteuid', 'User');
export const setgid = setter('setgid', 'Group');
export const setegid = setter('setegid', 'Group');

export function setgroups(groups: unknown): void {
  validateArray(groups, 'groups');
  for (const [at, group] of groups.entries()) check(group, `groups[${at}]`);
  change(
    'setgroups',
    (groups as (number | string)[]).map((group) => toId('Group', group)),
  );
}

export function initgroups(user: unknown, extraGroup: unknown): void {
  check(user, 'user');
  check(extraGroup, 'extraGroup');
  const group = toId('Group', extraGroup);
  change('initgroups', [toId('User', user), group]);
}

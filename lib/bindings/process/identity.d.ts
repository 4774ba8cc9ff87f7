type IdentityCall = 'setuid' | 'seteuid' | 'setgid' | 'setegid' | 'setgroups' | 'initgroups';

interface Bindings {
  /** Each call takes what IdentityChange in src/world/system.h says, and returns 0 or a negative errno. */
  identity: Record<IdentityCall, (ids: Uint32Array) => number> & {
    /** -1 if there is no such name. */
    find(isGroup: boolean, name: string): number;
  };
}

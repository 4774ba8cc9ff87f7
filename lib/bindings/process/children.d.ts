/** Each of `args` and `environment` is a run of strings that end in NUL. An empty `directory` means ours. */
type ChildCommand = [
  file: string,
  directory: string,
  args: string,
  environment: string,
  uid: number,
  gid: number,
  detached: boolean,
  /** As in SpawnOptions of src/world/system.h, and changed in the same way. */
  stdio: Int32Array,
];

interface Bindings {
  children: {
    /** Returns the pid, or a negative errno. The child does not keep the loop alive. */
    spawn(...args: [...ChildCommand, onExit: (status: number, signal: number) => void]): number;
    /** Runs the program in place of this one. Returns only if that fails, with a negative errno. */
    replace(...args: ChildCommand): number;
    /** Waits for the child. There is one output for each of its descriptors. */
    run(
      ...args: [...ChildCommand, input: ArrayBufferView, timeout: number, outputLimit: number, killSignal: number]
    ): [errno: number, pid: number, status: number, signal: number, ...outputs: (Uint8Array | null)[]];
  };
}

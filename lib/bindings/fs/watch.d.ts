interface Bindings {
  watch: {
    /** Returns the watch's number, or a negative errno. */
    start(path: string, changed: (isRename: boolean, name: import('../../node/buffer').Buffer) => void): number;
    stop(watch: number): void;
  };
}

interface Bindings {
  path: {
    /** Resolves `.` and `..`, and leaves one slash between segments and none at the ends. A root has no parent. */
    collapse(path: string, isRooted: boolean): string;
  };
}

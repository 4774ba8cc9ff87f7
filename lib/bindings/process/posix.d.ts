interface Bindings {
  posix: Record<'errno' | 'signals' | 'dlopen', Record<string, number>>;
}

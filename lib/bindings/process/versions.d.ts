interface Bindings {
  versions: Readonly<Record<string, string>>;
}

/** The module's own exports, for adding those that load late. */
declare const exports: Record<string, unknown>;

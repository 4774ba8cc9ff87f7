interface Bindings {
  resources: {
    /** How many of each keep the loop alive. */
    count(): [fileRequests: number, lookups: number, ports: number];
  };
}

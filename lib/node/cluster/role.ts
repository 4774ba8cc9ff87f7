/** The id that the primary gave this process. A worker's own threads are no part of the cluster. */
export const workerId = binding('loop').isWorker ? undefined : binding('system').variable('NODE_UNIQUE_ID');
export const isWorker = workerId !== undefined;

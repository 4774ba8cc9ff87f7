import { isWorker } from './role';

const { cluster }: { cluster: object } = isWorker ? require('./in-worker') : require('./primary');

export = cluster;

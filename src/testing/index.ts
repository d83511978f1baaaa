export type * from './api.ts';
export { startCluster } from './start-cluster.ts';
export { startSentinel } from './start-sentinel.ts';

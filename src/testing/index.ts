import type { ClusterOptions, SentinelOptions, TestCluster, TestSentinel } from './api.ts';
import { createCluster } from './start-cluster.ts';
import { createSentinelGroup } from './start-sentinel.ts';

export type * from './api.ts';

// These are named inside functions, so that a program which starts neither does not load them.

/** Starts a Redis Cluster in this process, on loopback ports, and resolves once it serves every slot. */
export function startCluster(options: ClusterOptions = {}): Promise<TestCluster> {
  return createCluster(options);
}

/** Starts a master, its replicas and their sentinels in this process, and resolves once they could fail over. */
export function startSentinel(options: SentinelOptions = {}): Promise<TestSentinel> {
  return createSentinelGroup(options);
}

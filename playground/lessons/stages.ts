import { startDatabaseLoad } from './caching/stage.ts';
import { startLayouts } from './encodings/stage.ts';
import { startEviction } from './expiry/eviction-stage.ts';
import { startExpiry } from './expiry/expiry-stage.ts';
import { startClusterStage } from './failover/cluster-stage.ts';
import { startLockHolders } from './locks/stage.ts';
import { startSentinelStage } from './nodes/sentinel-stage.ts';
import { startFiles } from './persistence/stage.ts';

export const STAGES = {
  layouts: startLayouts,
  expiry: startExpiry,
  eviction: startEviction,
  aof: () => startFiles({ appendonly: true }),
  snapshots: () => startFiles({ appendonly: false }),
  sentinel: startSentinelStage,
  cluster: startClusterStage,
  databaseLoad: startDatabaseLoad,
  lockHolders: startLockHolders,
};

export type StageName = keyof typeof STAGES;

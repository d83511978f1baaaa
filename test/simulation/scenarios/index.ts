import type { Scenario } from '../simulation.ts';
import { cluster } from './cluster.ts';
import { clusterBus } from './cluster-bus.ts';
import { mixedVersions } from './mixed-versions.ts';
import { pipelining } from './pipelining.ts';
import { promotion } from './promotion.ts';
import { replication } from './replication.ts';
import { sentinel } from './sentinel.ts';

/** Each scenario, and how many seeds of it the test suite runs. */
export const SCENARIOS: Record<string, { readonly run: Scenario; readonly testedSeeds: number }> = {
  cluster: { run: cluster, testedSeeds: 8 },
  'cluster-bus': { run: clusterBus, testedSeeds: 40 },
  'mixed-versions': { run: mixedVersions, testedSeeds: 15 },
  promotion: { run: promotion, testedSeeds: 30 },
  pipelining: { run: pipelining, testedSeeds: 30 },
  sentinel: { run: sentinel, testedSeeds: 300 },
  replication: { run: replication, testedSeeds: 100 },
};

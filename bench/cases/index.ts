import type { Case } from '../case.ts';
import { clusterCases } from './cluster.ts';
import { collectionCases } from './collections.ts';
import { connectionCases } from './connections.ts';
import { everydayCases } from './everyday.ts';
import { evictionCases } from './eviction.ts';
import { failoverCase } from './failover.ts';
import { freeingCases } from './freeing.ts';
import { latencyCase } from './latency.ts';
import { memoryCases } from './memory.ts';
import { pauseCase } from './pause.ts';
import { persistenceCases } from './persistence.ts';
import { publishCase } from './publish.ts';
import { redis8Cases } from './redis-8.ts';
import { replicationCases } from './replication.ts';
import { scriptCases } from './scripts.ts';
import { sizeCases } from './sizes.ts';
import { specialTypeCases } from './special-types.ts';
import { streamCases } from './streams.ts';
import { stringCases } from './strings.ts';
import { vectorSetCases } from './vector-sets.ts';

export const CASES: readonly Case[] = [
  ...everydayCases,
  ...stringCases,
  ...collectionCases,
  ...sizeCases,
  ...connectionCases,
  latencyCase,
  ...specialTypeCases,
  ...streamCases,
  ...redis8Cases,
  ...vectorSetCases,
  publishCase,
  ...scriptCases,
  ...memoryCases,
  ...evictionCases,
  ...freeingCases,
  pauseCase,
  failoverCase,
  ...persistenceCases,
  ...replicationCases,
  ...clusterCases,
];

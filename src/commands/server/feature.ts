import type { Feature } from '../../engine/engine.ts';
import { serverDebugging } from './debug-server.ts';
import { clientsSection } from './info/clients.ts';
import { clusterSection } from './info/cluster.ts';
import { infoCommand } from './info/command.ts';
import { commandStatsSection } from './info/command-stats.ts';
import { memorySection } from './info/memory.ts';
import { persistenceSection } from './info/persistence.ts';
import { replicationSection } from './info/replication.ts';
import { statsSections } from './info/stats.ts';
import { latencySpikes } from './latency/spikes.ts';

const PARTS: readonly Feature[] = [
  infoCommand,
  clientsSection,
  memorySection,
  persistenceSection,
  statsSections,
  replicationSection,
  commandStatsSection,
  clusterSection,
  latencySpikes,
  serverDebugging,
];

/** The commands with which an operator watches the server. */
export const operationCommands: Feature = {
  settings: PARTS.flatMap((part) => part.settings ?? []),
  install(engine) {
    for (const part of PARTS) part.install?.(engine);
  },
};

import type { Feature } from '../../engine/engine.ts';
import { introspection } from './deferred.ts';
import { clientsSection } from './info/clients.ts';
import { infoCommand } from './info/command.ts';
import { commandStatsSection } from './info/command-stats.ts';
import { keySizesSection } from './info/key-sizes.ts';
import { memorySection } from './info/memory.ts';
import { statsSections } from './info/stats.ts';
import { latencyHistograms } from './latency/histograms.ts';
import { latencySpikes } from './latency/spikes.ts';
import { memoryCommands } from './memory.ts';
import { monitoring } from './monitor.ts';
import { time } from './time.ts';

const PARTS: readonly Feature[] = [
  infoCommand,
  clientsSection,
  memorySection,
  statsSections,
  keySizesSection,
  commandStatsSection,
  latencySpikes,
  latencyHistograms,
  monitoring,
  memoryCommands,
  time,
];

/** The commands with which an operator watches the server. */
export const operationCommands: Feature = {
  settings: PARTS.flatMap((part) => part.settings ?? []),
  deferred: { prefixes: ['command', 'lolwut'], load: () => introspection },
  install(engine) {
    for (const part of PARTS) part.install?.(engine);
  },
};

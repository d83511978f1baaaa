import { accessControl } from '../commands/acl/feature.ts';
import { renamedCommands } from '../commands/config/rename-command.ts';
import { connectionCommands } from '../commands/connection/connection.ts';
import { clientCommands } from '../commands/connection/feature.ts';
import { pubsubCommands } from '../commands/pubsub/feature.ts';
import { commandIntrospection } from '../commands/server/command/feature.ts';
import { clientsSection } from '../commands/server/info/clients.ts';
import { infoCommand } from '../commands/server/info/command.ts';
import { statsSections } from '../commands/server/info/stats.ts';
import { shutdown } from '../commands/server/shutdown.ts';
import { clientSideCaching } from '../commands/tracking/feature.ts';
import type { Feature } from '../engine/engine.ts';
import type { Disk } from '../persistence/disk.ts';
import { sentinel, sentinelRestrictions } from '../sentinel/feature.ts';
import type { SentinelServices } from '../sentinel/host.ts';
import { createFeatures } from './features.ts';
import { processInfo } from './process-info.ts';

/**
 * What a sentinel is made of. It accepts every setting that a data server with this disk would,
 * but nothing that keeps data is installed.
 */
export function createSentinelFeatures(services: SentinelServices, disk: Disk): Feature[] {
  const declarations = createFeatures(services, disk).map(({ settings, directives }) => ({ settings, directives }));
  const installed = [
    sentinelRestrictions,
    connectionCommands,
    clientCommands,
    infoCommand,
    clientsSection,
    statsSections,
    commandIntrospection,
    pubsubCommands,
    clientSideCaching,
    accessControl(services.textFiles),
    shutdown,
    processInfo(services),
    sentinel(services),
    renamedCommands,
  ];
  return [...declarations, ...installed.map(({ presets, install }) => ({ presets, install }))];
}

import { createHost } from '#host/host';
import { Cluster } from '../cluster/feature.ts';
import { accessControl } from '../commands/acl/feature.ts';
import { arrayCommands } from '../commands/arrays/feature.ts';
import { bitmapCommands } from '../commands/bitmaps/feature.ts';
import { configCommands } from '../commands/config/feature.ts';
import { protection } from '../commands/config/protection.ts';
import { renamedCommands } from '../commands/config/rename-command.ts';
import { configRewriting } from '../commands/config/rewrite.ts';
import { connectionCommands } from '../commands/connection/connection.ts';
import { clientCommands } from '../commands/connection/feature.ts';
import { dumpCommands } from '../commands/dump/feature.ts';
import { geoCommands } from '../commands/geo/feature.ts';
import { hashCommands } from '../commands/hashes/feature.ts';
import { hotKeys } from '../commands/hot-keys/feature.ts';
import { hyperLogLogCommands } from '../commands/hyperloglog/feature.ts';
import { expiry } from '../commands/keys/expiry-feature.ts';
import { keyCommands } from '../commands/keys/feature.ts';
import { listCommands } from '../commands/lists/feature.ts';
import { pubsubCommands } from '../commands/pubsub/feature.ts';
import { CommandLogging } from '../commands/server/command-log/feature.ts';
import { debugCommands } from '../commands/server/debug.ts';
import { operationCommands } from '../commands/server/feature.ts';
import { memoryLimits } from '../commands/server/memory-limits.ts';
import { moduleCommands } from '../commands/server/module.ts';
import { shutdown } from '../commands/server/shutdown.ts';
import { setCommands } from '../commands/sets/feature.ts';
import { sortCommands } from '../commands/sort/feature.ts';
import { sortedSetCommands } from '../commands/sorted-sets/feature.ts';
import { streamCommands } from '../commands/streams/feature.ts';
import { stringCommands } from '../commands/strings/feature.ts';
import { clientSideCaching } from '../commands/tracking/feature.ts';
import { transactions } from '../commands/transactions.ts';
import type { Feature } from '../engine/engine.ts';
import type { Services } from '../engine/host.ts';
import { json } from '../modules/json/feature.ts';
import { search } from '../modules/search/feature.ts';
import { sketches } from '../modules/sketches/feature.ts';
import { timeSeries } from '../modules/time-series/feature.ts';
import { vectorSets } from '../modules/vector-sets/feature.ts';
import type { Disk } from '../persistence/disk.ts';
import { Persistence } from '../persistence/feature.ts';
import { Replication } from '../replication/feature.ts';
import { Scripting } from '../scripting/feature.ts';
import { notASentinel } from '../sentinel/config/directive.ts';
import { inertSettings } from './inert-settings.ts';
import { processInfo } from './process-info.ts';
import { valkeySettings } from './valkey-settings.ts';

/** Everything that a server is made of besides its engine, in the order of installation. Without a disk it saves nothing. */
export function createFeatures(services: Services = createHost(), disk?: Disk): Feature[] {
  const scripting = new Scripting();
  const persistence = new Persistence(scripting, disk);
  const replication = new Replication(services, persistence, scripting);
  const cluster = new Cluster(services, persistence, replication, scripting);
  return [
    connectionCommands,
    clientCommands,
    operationCommands,
    new CommandLogging(),
    hotKeys(services.usage, () => cluster.member?.servedSlots),
    transactions,
    pubsubCommands,
    clientSideCaching,
    accessControl(services.textFiles),
    debugCommands,
    keyCommands,
    expiry,
    dumpCommands(services.dialer),
    stringCommands,
    bitmapCommands,
    sketches(() => persistence.loading.aux),
    json,
    timeSeries,
    vectorSets,
    search,
    hashCommands,
    listCommands,
    setCommands,
    sortedSetCommands,
    streamCommands,
    arrayCommands,
    geoCommands,
    hyperLogLogCommands,
    sortCommands,
    scripting,
    configCommands,
    configRewriting(services.textFiles),
    shutdown,
    processInfo(services),
    moduleCommands,
    inertSettings,
    valkeySettings,
    memoryLimits,
    persistence,
    replication,
    notASentinel,
    cluster,
    // These two look up the commands of all the others.
    protection,
    renamedCommands,
  ];
}

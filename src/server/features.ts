import { accessControl } from '../commands/acl/feature.ts';
import { connectionCommands } from '../commands/connection/connection.ts';
import { clientCommands } from '../commands/connection/feature.ts';
import { expiry } from '../commands/keys/expiry-feature.ts';
import { keyCommands } from '../commands/keys/feature.ts';
import { pubsubCommands } from '../commands/pubsub/feature.ts';
import { debugCommands } from '../commands/server/debug.ts';
import { operationCommands } from '../commands/server/feature.ts';
import { setCommands } from '../commands/sets/feature.ts';
import { stringCommands } from '../commands/strings/feature.ts';
import { transactions } from '../commands/transactions.ts';
import type { Feature } from '../engine/engine.ts';

/** Everything that a server is made of besides its engine, in the order of installation. */
export function createFeatures(): Feature[] {
  return [
    connectionCommands,
    clientCommands,
    operationCommands,
    transactions,
    pubsubCommands,
    accessControl,
    debugCommands,
    keyCommands,
    expiry,
    stringCommands,
    setCommands,
  ];
}

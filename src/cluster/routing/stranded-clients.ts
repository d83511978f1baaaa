import type { Client } from '../../engine/clients/client.ts';
import type { Engine } from '../../engine/engine.ts';
import { slotOf } from '../../protocol/slots.ts';
import type { Bus } from '../bus/bus.ts';
import { CLUSTER_DOWN, type RoutingParts, UNSERVED } from './router.ts';

/** Answers the clients that wait for a key which this node will never see change. */
export function redirectBlockedClients(
  { blocking }: Pick<Engine, 'blocking'>,
  { bus, clientModes, endpoints }: RoutingParts,
): void {
  const { myself, slots } = bus.topology;
  const refusalFor = (client: Client, slot: number): string | undefined => {
    const owner = slots.ownerOf(slot);
    if (!bus.availability.isUp) return CLUSTER_DOWN;
    if (owner === myself || slots.importingFrom.has(slot)) return undefined;
    if (!owner) return UNSERVED;
    if (owner === myself.master && clientModes.replicaReaders.has(client) && !client.command?.isWrite) return undefined;
    return endpoints.redirect('MOVED', slot, owner, client);
  };
  for (const { key, members } of blocking.keys.all()) {
    for (const { client } of members) {
      const refusal = refusalFor(client, slotOf(key));
      if (refusal) blocking.abandon(client, refusal);
    }
  }
}

/** Ends the subscriptions to shard channels whose slot has left this shard, and tells the subscribers. */
export function dropShardSubscribers({ pubsub }: Pick<Engine, 'pubsub'>, { topology }: Bus): void {
  const { shard } = pubsub.topics;
  for (const { key, members } of shard.all) {
    if (topology.slots.ownerOf(slotOf(key))?.shardId === topology.myself.shardId) continue;
    for (const client of members) {
      pubsub.unsubscribe(client, 'shard', key);
      const reply = client.outOfBand();
      reply.push(3);
      reply.text('sunsubscribe');
      reply.bulk(key);
      reply.integer(shard.of(client).size);
    }
  }
}

import { SLOT_COUNT, type SlotRange } from '../../protocol/slots.ts';

/** What one node is to be. A replica names its master by its place in the list of nodes. */
export type Role = { readonly slots: SlotRange } | { readonly master: number };

/** Below this, the masters that outlive one are no majority, so none is replaced without an operator. */
export const MIN_MASTERS_FOR_FAILOVER = 3;

/** Shares that differ by one slot at most. */
function shareOf(master: number, masterCount: number): SlotRange {
  const boundary = (index: number): number => Math.round((index * SLOT_COUNT) / masterCount);
  return [boundary(master), boundary(master + 1) - 1];
}

/** The nodes' places: the first of each host, then the second of each, and so on. */
function alternateHosts(hosts: readonly string[]): number[] {
  const seen = new Map<string, number>();
  const turns = hosts.map((host) => seen.set(host, (seen.get(host) ?? 0) + 1).get(host) as number);
  return [...hosts.keys()].sort((a, b) => turns[a] - turns[b]);
}

/** Deals the replicas out in turn, then swaps pairs for as long as that leaves fewer on a host with their shard. */
function dealReplicas(hosts: readonly string[], masters: readonly number[], spare: readonly number[]): number[][] {
  const shards = masters.map((master) => [master]);
  for (const [at, node] of spare.entries()) shards[at % shards.length].push(node);
  const seats = shards.flatMap((shard) => shard.slice(1).map((_, at) => ({ shard, at: at + 1 })));
  type Seat = (typeof seats)[number];
  const clashes = ({ shard, at }: Seat, node: number): number =>
    shard.filter((other, place) => place !== at && hosts[other] === hosts[node]).length;
  for (let hasSwapped = true; hasSwapped; ) {
    hasSwapped = false;
    for (const a of seats) {
      for (const b of seats) {
        const [first, second] = [a.shard[a.at], b.shard[b.at]];
        const isBetter = clashes(a, second) + clashes(b, first) < clashes(a, first) + clashes(b, second);
        if (a.shard === b.shard || !isBetter) continue;
        [a.shard[a.at], b.shard[b.at]] = [second, first];
        hasSwapped = true;
      }
    }
  }
  return shards;
}

/**
 * A role for each node, given by its host. Masters are spread over the hosts, and so are the nodes of each
 * shard. Nodes that are left over become further replicas.
 */
export function planCluster(hosts: readonly string[], replicasPerMaster: number): Role[] {
  const masterCount = Math.floor(hosts.length / (replicasPerMaster + 1));
  if (masterCount === 0)
    throw new Error(`A master and its replicas take ${replicasPerMaster + 1} nodes, and ${hosts.length} were given`);
  const order = alternateHosts(hosts);
  const roles: Role[] = [];
  const shards = dealReplicas(hosts, order.slice(0, masterCount), order.slice(masterCount));
  for (const [index, [master, ...replicas]] of shards.entries()) {
    roles[master] = { slots: shareOf(index, masterCount) };
    for (const replica of replicas) roles[replica] = { master };
  }
  return roles;
}

import { type ReplyTree, writeTree } from '../../commands/reply-tree.ts';
import type { Client } from '../../engine/clients/client.ts';
import type { Bus } from '../bus/bus.ts';
import type { ClusterNode } from '../bus/node.ts';
import type { Endpoints } from '../routing/endpoints.ts';
import { type ClusterCommand, type ClusterParts, VARYING_OUTPUT } from './cluster-command.ts';

function offsetOf({ host, topology }: Bus, node: ClusterNode): number {
  return node === topology.myself ? host.dataset.replicationOffset : node.replicationOffset;
}

function healthOf(bus: Bus, node: ClusterNode): 'online' | 'loading' | 'fail' {
  if (node.health === 'failed') return 'fail';
  return node.isReplica && offsetOf(bus, node) === 0 ? 'loading' : 'online';
}

function slotServer(endpoints: Endpoints, node: ClusterNode, client: Client): ReplyTree {
  const { type } = endpoints;
  const otherNames = {
    ip: type === 'ip' ? undefined : node.address.ip,
    hostname: type === 'hostname' ? undefined : node.hostname || undefined,
  };
  const host = type === 'unknown-endpoint' ? null : endpoints.hostOf(node);
  return [host, endpoints.portOf(node, client), node.id, otherNames];
}

function shardMember({ bus, endpoints }: ClusterParts, node: ClusterNode): ReplyTree {
  return {
    id: node.id,
    port: node.address.tcpPort || undefined,
    'tls-port': node.address.tlsPort || undefined,
    ip: node.address.ip,
    endpoint: endpoints.hostOf(node),
    hostname: node.hostname || undefined,
    role: node.isReplica ? 'replica' : 'master',
    'replication-offset': offsetOf(bus, node),
    health: healthOf(bus, node),
  };
}

const slots: ClusterCommand = {
  name: 'cluster|slots',
  summary: 'List the ranges of slots, each with its master and replicas.',
  since: '3.0.0',
  arity: 2,
  flags: ['loading', 'stale'],
  tips: VARYING_OUTPUT,
  run({ client, reply }, { bus, endpoints }) {
    const runs = bus.topology.slots.runs().map(({ range, owner }) => {
      const servers = [owner, ...owner.replicas.filter((replica) => healthOf(bus, replica) === 'online')];
      return [...range, ...servers.map((node) => slotServer(endpoints, node, client))];
    });
    writeTree(reply, runs);
  },
};

const shards: ClusterCommand = {
  ...slots,
  name: 'cluster|shards',
  summary: 'List the shards, each with its slots and nodes.',
  since: '7.0.0',
  run({ reply }, cluster) {
    const { topology } = cluster.bus;
    const byId = new Map<string, ClusterNode[]>();
    for (const node of topology.nodes)
      if (!node.handshake) byId.set(node.shardId, [...(byId.get(node.shardId) ?? []), node]);
    const described = Array.from(byId.values(), (members) => ({
      slots: members.flatMap((node) => topology.slots.rangesOf(node).flat()),
      nodes: members.map((node) => shardMember(cluster, node)),
    }));
    writeTree(reply, described);
  },
};

export const SLOT_REPORT_COMMANDS = [slots, shards];

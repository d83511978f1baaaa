import { writeTree } from '../../commands/reply-tree.ts';
import type { InfoFields } from '../../engine/reporting/info.ts';
import { CommandError } from '../../protocol/command-error.ts';
import type { Bus } from '../bus/bus.ts';
import type { Health } from '../bus/node.ts';
import { PACKET_TYPES, type PacketType } from '../bus/packet.ts';
import { describeNode } from '../nodes-conf.ts';
import { type ClusterCommand, nodeAt, VARYING_OUTPUT } from './cluster-command.ts';

const REPORT = { since: '3.0.0', arity: 2, flags: ['stale'], tips: VARYING_OUTPUT } as const;
const NODE_REPORT = { ...REPORT, syntax: 'node-id', arity: 3, flags: ['admin', 'stale'] } as const;

function packetFields(counts: ReadonlyMap<PacketType, number>, direction: string): InfoFields {
  const byType = PACKET_TYPES.flatMap((type) => {
    const count = counts.get(type);
    return count ? [[`cluster_stats_messages_${type}_${direction}`, count] as const] : [];
  });
  const total = byType.reduce((sum, [, count]) => sum + count, 0);
  return { ...Object.fromEntries(byType), [`cluster_stats_messages_${direction}`]: total };
}

function infoFields({ availability, links, receivedCounts, topology }: Bus): InfoFields {
  const { slots, myself } = topology;
  const slotsOf = (health: Health): number =>
    [...slots.owners].reduce((sum, owner) => sum + (owner.health === health ? owner.slotCount : 0), 0);
  return {
    cluster_state: availability.isUp ? 'ok' : 'fail',
    cluster_slots_assigned: slots.assignedCount,
    cluster_slots_ok: slotsOf('ok'),
    cluster_slots_pfail: slotsOf('suspected'),
    cluster_slots_fail: slotsOf('failed'),
    cluster_known_nodes: topology.nodes.length,
    cluster_size: slots.owners.size,
    cluster_current_epoch: topology.currentEpoch,
    cluster_my_epoch: myself.shardMaster.configEpoch,
    ...packetFields(links.sentCounts, 'sent'),
    ...packetFields(receivedCounts, 'received'),
    total_cluster_links_buffer_limit_exceeded: links.overflowCount,
  };
}

const info: ClusterCommand = {
  ...REPORT,
  name: 'cluster|info',
  summary: "Report the cluster's state and the traffic on the bus.",
  run({ reply }, { bus }) {
    const lines = Object.entries(infoFields(bus)).map(([name, value]) => `${name}:${value}\r\n`);
    reply.verbatim(lines.join(''));
  },
};

const myid: ClusterCommand = {
  ...REPORT,
  name: 'cluster|myid',
  summary: "Tell this node's ID.",
  tips: [],
  run: ({ reply }, { bus }) => reply.text(bus.topology.myself.id),
};

const myshardid: ClusterCommand = {
  ...REPORT,
  name: 'cluster|myshardid',
  summary: 'Tell the ID that this node shares with its master or its replicas.',
  since: '7.2.0',
  run: ({ reply }, { bus }) => reply.text(bus.topology.myself.shardId),
};

const nodes: ClusterCommand = {
  ...REPORT,
  name: 'cluster|nodes',
  summary: 'Describe every known node, one to a line.',
  run({ client, reply }, { bus: { topology }, endpoints }) {
    reply.verbatim(topology.nodes.map((node) => `${describeNode(topology, node, endpoints.isTls(client))}\n`).join(''));
  },
};

const replicas: ClusterCommand = {
  ...NODE_REPORT,
  name: 'cluster|replicas',
  summary: "Describe a master's replicas.",
  since: '5.0.0',
  run({ args, client, reply }, { bus, endpoints }) {
    const master = nodeAt(bus, args, 2);
    if (master.isReplica) throw new CommandError('ERR The specified node is not a master');
    reply.texts(master.replicas.map((node) => describeNode(bus.topology, node, endpoints.isTls(client))));
  },
};

const slaves = { ...replicas, name: 'cluster|slaves', summary: 'The old name of CLUSTER REPLICAS.', since: '3.0.0' };

const countFailureReports: ClusterCommand = {
  ...NODE_REPORT,
  name: 'cluster|count-failure-reports',
  summary: 'Count the masters that say they cannot reach a node.',
  run: ({ args, reply }, { bus }) => reply.integer(bus.failures.countReports(nodeAt(bus, args, 2))),
};

const links: ClusterCommand = {
  ...REPORT,
  name: 'cluster|links',
  summary: 'Describe the connections to and from other nodes.',
  since: '7.0.0',
  run({ reply }, { bus }) {
    const all = bus.topology.nodes.flatMap(({ outbound, inbound }) => [outbound ?? [], inbound ?? []].flat());
    writeTree(
      reply,
      all.map(({ isInbound, node, createdAtMs, wire }) => ({
        direction: isInbound ? 'from' : 'to',
        node: node?.id,
        'create-time': createdAtMs,
        events: wire.unsentBytes > 0 ? 'rw' : 'r',
        'send-buffer-allocated': wire.unsentBytes,
        'send-buffer-used': wire.unsentBytes,
      })),
    );
  },
};

export const NODE_REPORT_COMMANDS = [info, myid, myshardid, nodes, replicas, slaves, countFailureReports, links];

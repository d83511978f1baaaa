import type { DebugSpec } from '../../engine/dispatch/debug-table.ts';
import { CommandError, subcommandSyntaxError } from '../../protocol/command-error.ts';
import type { Bus } from '../bus/bus.ts';
import type { BusNetwork } from '../wire/bus-network.ts';
import { nodeAt } from './cluster-command.ts';

const ONLY_IN_CLUSTER = new CommandError('ERR Debug option only available for cluster mode enabled setup!');

export function debugCommands(cluster: { readonly bus: Bus; readonly network: BusNetwork } | undefined): DebugSpec[] {
  const dropPackets: DebugSpec = {
    name: 'drop-cluster-packet-filter',
    summary: 'Ignore the bus packets of one type; -1 for none.',
    syntax: 'packet-type',
    arity: 3,
    run({ args, reply }) {
      const type = args.integer(2);
      if (cluster) cluster.network.droppedType = type;
      reply.ok();
    },
  };

  const killLinks: DebugSpec = {
    name: 'clusterlink',
    summary: 'Close the bus links to or from a node.',
    syntax: 'KILL <TO | FROM | ALL> node-id',
    arity: 5,
    run({ args, reply }) {
      if (!args.is(2, 'kill')) throw subcommandSyntaxError('debug', args.text(1));
      if (!cluster) throw ONLY_IN_CLUSTER;
      const { bus } = cluster;
      const node = nodeAt(bus, args, 4);
      const direction = args.keyword(3);
      if (!['to', 'from', 'all'].includes(direction)) throw new CommandError(`ERR Unknown direction ${args.text(3)}`);
      if (direction !== 'from') bus.links.close(node.outbound);
      if (direction !== 'to') bus.links.close(node.inbound);
      reply.ok();
    },
  };

  const internalSecret: DebugSpec = {
    name: 'internal_secret',
    summary: "Give the checksum of the secret with which Redis's nodes log in to each other. Without one, it is 0.",
    arity: 2,
    run: ({ reply }) => reply.integer(0),
  };

  return [dropPackets, killLinks, internalSecret];
}

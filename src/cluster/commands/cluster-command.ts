import type { Call } from '../../engine/dispatch/call.ts';
import type { CommandFlag, CommandSpec } from '../../engine/dispatch/command.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, subcommandSyntaxError } from '../../protocol/command-error.ts';
import type { Bus } from '../bus/bus.ts';
import type { ClusterNode } from '../bus/node.ts';
import type { RoutingParts } from '../routing/router.ts';
import type { SlotStats } from '../statistics/slot-stats.ts';

export const ADMIN: readonly CommandFlag[] = ['admin', 'stale', 'no_async_loading'];
export const VARYING_OUTPUT = ['nondeterministic_output'];
const DISABLED = new CommandError('ERR This instance has cluster support disabled');

/** What the commands work on. */
export interface ClusterParts extends Pick<Engine, 'keyspace'>, RoutingParts {
  readonly slotStats: SlotStats;
}

/** A command that every server knows, and only a node of a cluster runs. */
export interface ClusterCommand extends Omit<CommandSpec, 'run'> {
  run(call: Call, cluster: ClusterParts): void;
  /** For the few that may also work outside a cluster. Returns whether it has replied. */
  runAlone?(call: Call): boolean;
}

export function bindCommand(spec: ClusterCommand, cluster: ClusterParts | undefined): CommandSpec {
  return {
    ...spec,
    run(call) {
      if (!cluster && spec.runAlone?.(call)) return;
      if (!cluster) throw DISABLED;
      spec.run(call, cluster);
      if (!spec.flags.includes('admin')) return;
      // What an operator is told is done must outlast a crash.
      cluster.bus.topology.hasUnsavedPromise ||= cluster.bus.topology.isUnsaved;
      cluster.bus.settle();
    },
  };
}

export function nodeAt({ topology }: Bus, args: Args, index: number, complaint = 'Unknown node'): ClusterNode {
  const node = topology.find(args.text(index));
  if (!node) throw new CommandError(`ERR ${complaint} ${args.text(index)}`);
  return node;
}

export function limitArguments(args: Args, maxCount: number): void {
  if (args.count > maxCount) throw subcommandSyntaxError('cluster', args.text(1));
}

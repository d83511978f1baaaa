import { writeTree } from '../../commands/reply-tree.ts';
import { slotAt } from '../../commands/slot-argument.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, SYNTAX_ERROR, subcommandSyntaxError } from '../../protocol/command-error.ts';
import { SLOT_COUNT, slotsIn } from '../../protocol/slots.ts';
import type { SlotStats } from '../statistics/slot-stats.ts';
import type { ClusterCommand } from './cluster-command.ts';

const BAD_LIMIT = new CommandError(`ERR Limit has to lie in between 1 and ${SLOT_COUNT} (maximum number of slots).`);

function slotsInRange(args: Args, stats: SlotStats): number[] {
  const [first, last] = [slotAt(args, 3), slotAt(args, 4)];
  if (first > last) throw new CommandError(`ERR Start slot number ${first} is greater than end slot number ${last}`);
  return slotsIn([[first, last]]).filter((slot) => stats.serves(slot));
}

/** Slots with equal figures stay in their own order. */
function slotsByMetric(args: Args, stats: SlotStats): number[] {
  const metric = stats.metrics.get(args.keyword(3));
  if (!metric) throw new CommandError('ERR Unrecognized sort metric for ORDERBY.');
  let limit: number | undefined;
  let direction: number | undefined;
  for (let i = 4; i < args.count; i++) {
    const isLimit = args.is(i, 'limit') && i + 1 < args.count;
    if (!isLimit && !args.is(i, 'asc') && !args.is(i, 'desc')) throw SYNTAX_ERROR;
    if ((isLimit ? limit : direction) !== undefined)
      throw new CommandError('ERR Multiple filters of the same type are disallowed.');
    if (isLimit) limit = args.integerIn(++i, 1, SLOT_COUNT, BAD_LIMIT);
    else direction = args.is(i, 'asc') ? 1 : -1;
  }
  const served = slotsIn([[0, SLOT_COUNT - 1]]).filter((slot) => stats.serves(slot));
  return served.sort((a, b) => (direction ?? -1) * (metric(a) - metric(b))).slice(0, limit);
}

export const slotStats: ClusterCommand = {
  name: 'cluster|slot-stats',
  summary: "Report the keys, memory, CPU time and traffic of this node's slots.",
  syntax: '<SLOTSRANGE start-slot end-slot | ORDERBY metric [LIMIT limit] [ASC | DESC]>',
  since: '8.2.0',
  arity: -4,
  flags: ['loading', 'stale'],
  tips: ['nondeterministic_output', 'request_policy:all_shards'],
  run({ args, reply }, { slotStats: stats }) {
    const isRange = args.count === 5 && args.is(2, 'slotsrange');
    if (!isRange && !args.is(2, 'orderby')) throw subcommandSyntaxError('cluster', args.text(1));
    const slots = isRange ? slotsInRange(args, stats) : slotsByMetric(args, stats);
    const metrics = [...stats.metrics];
    reply.array(slots.length);
    for (const slot of slots)
      writeTree(reply, [slot, Object.fromEntries(metrics.map(([name, metric]) => [name, metric(slot)]))]);
  },
};

import { slotAt } from '../../commands/slot-argument.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, wrongArity } from '../../protocol/command-error.ts';
import { type SlotRange, slotsIn } from '../../protocol/slots.ts';
import type { Bus } from '../bus/bus.ts';
import type { ClusterNode } from '../bus/node.ts';
import { ADMIN, type ClusterCommand } from './cluster-command.ts';

function singleSlots(args: Args): SlotRange[] {
  return Array.from({ length: args.count - 2 }, (_, i) => [slotAt(args, i + 2), slotAt(args, i + 2)]);
}

/** Each range is checked only when its turn comes, as in Redis. */
function* slotRanges(args: Args): Generator<SlotRange> {
  if (args.count % 2 === 1) throw wrongArity(`cluster|${args.keyword(1)}`);
  for (let i = 2; i < args.count; i += 2) {
    const [first, last] = [slotAt(args, i), slotAt(args, i + 1)];
    if (first > last) throw new CommandError(`ERR start slot number ${first} is greater than end slot number ${last}`);
    yield [first, last];
  }
}

/** Gives free slots to this node, or frees assigned ones. */
function assign({ topology, heartbeats }: Bus, ranges: Iterable<SlotRange>, owner: ClusterNode | undefined): void {
  const { slots } = topology;
  const chosen = new Set<number>();
  for (const range of ranges) {
    for (const slot of slotsIn([range])) {
      if (owner && slots.ownerOf(slot)) throw new CommandError(`ERR Slot ${slot} is already busy`);
      if (!owner && !slots.ownerOf(slot)) throw new CommandError(`ERR Slot ${slot} is already unassigned`);
      if (chosen.has(slot)) throw new CommandError(`ERR Slot ${slot} specified multiple times`);
      chosen.add(slot);
    }
  }
  if (owner?.isReplica) throw new CommandError('ERR Please use ADDSLOTS only with masters.');
  for (const slot of chosen) {
    slots.importingFrom.delete(slot);
    slots.assign(slot, owner);
  }
  heartbeats.announceSoon();
}

function assignmentCommands(verb: 'add' | 'del', action: string): ClusterCommand[] {
  const run =
    (read: (args: Args) => Iterable<SlotRange>): ClusterCommand['run'] =>
    ({ args, reply }, { bus }) => {
      assign(bus, read(args), verb === 'add' ? bus.topology.myself : undefined);
      reply.ok();
    };
  return [
    {
      name: `cluster|${verb}slots`,
      summary: `${action} some slots.`,
      syntax: 'slot [slot ...]',
      since: '3.0.0',
      arity: -3,
      flags: ADMIN,
      run: run(singleSlots),
    },
    {
      name: `cluster|${verb}slotsrange`,
      summary: `${action} ranges of slots.`,
      syntax: 'start-slot end-slot [start-slot end-slot ...]',
      since: '7.0.0',
      arity: -4,
      flags: ADMIN,
      run: run(slotRanges),
    },
  ];
}

const flushslots: ClusterCommand = {
  name: 'cluster|flushslots',
  summary: 'Have an empty node give up all its slots.',
  since: '3.0.0',
  arity: 2,
  flags: ADMIN,
  run({ db, reply }, { bus: { topology } }) {
    if (db.keys.size > 0) throw new CommandError('ERR DB must be empty to perform CLUSTER FLUSHSLOTS.');
    topology.slots.transfer(topology.myself, undefined);
    reply.ok();
  },
};

export const ASSIGNMENT_COMMANDS = [
  ...assignmentCommands('add', 'Have this node serve'),
  ...assignmentCommands('del', 'Have this node forget who serves'),
  flushslots,
];

import { slotAt } from '../../commands/slot-argument.ts';
import type { Call } from '../../engine/dispatch/call.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { SLOT_COUNT, type SlotRange, slotsIn } from '../../protocol/slots.ts';
import { deleteSlotKeys } from '../served-dataset.ts';
import { ADMIN, type ClusterCommand, VARYING_OUTPUT } from './cluster-command.ts';

// Redis 8.4 and Valkey 9 can move whole slots between nodes in the background. respite takes no part in that, but
// as a replica it follows a master that does.

const UNSUPPORTED = new CommandError(
  'ERR respite does not support atomic slot migration. Use CLUSTER SETSLOT and MIGRATE, as redis-cli --cluster reshard does',
);

function refuse(): never {
  throw UNSUPPORTED;
}

const migration: ClusterCommand = {
  name: 'cluster|migration',
  summary: 'IMPORT is refused, so there is never a task to cancel or to report.',
  syntax:
    '<IMPORT start-slot end-slot [start-slot end-slot ...] | CANCEL <ID task-id | ALL> | STATUS <ID task-id | ALL>>',
  since: '8.4.0',
  arity: -4,
  flags: ADMIN,
  run({ args, reply }) {
    if (args.is(2, 'status')) reply.array(0);
    else if (args.is(2, 'cancel')) reply.integer(0);
    else refuse();
  },
};

const migrateslots: ClusterCommand = {
  name: 'cluster|migrateslots',
  summary: "Always fails: it starts Valkey's atomic slot migration.",
  syntax: 'SLOTSRANGE start-slot end-slot NODE node-id',
  since: '9.0.0',
  arity: -4,
  flags: ADMIN,
  run: refuse,
};

const getslotmigrations: ClusterCommand = {
  name: 'cluster|getslotmigrations',
  summary: "List Valkey's atomic slot migrations, of which there are never any.",
  since: '9.0.0',
  arity: 2,
  flags: ADMIN,
  run: ({ reply }) => reply.array(0),
};

const syncslots: ClusterCommand = {
  name: 'cluster|syncslots',
  summary: "Refused, except as a master's note of its own atomic slot migration.",
  syntax: 'subcommand [arg [arg ...]]',
  since: '8.4.0',
  arity: -3,
  flags: ADMIN,
  tips: VARYING_OUTPUT,
  run: ({ client, reply }) => (client.mustBeObeyed ? reply.ok() : refuse()),
};

/** The effects are DELs, which every version of Redis can follow. */
function emptySlots({ db, effects, reply }: Call, slots: readonly number[]): void {
  effects.none();
  for (const slot of slots) while (db.keys.sizeOfSlot(slot) > 0) deleteSlotKeys(db, effects, slot);
  reply.ok();
}

export const trimslots: ClusterCommand = {
  name: 'trimslots',
  summary: 'Delete the keys of slots that this node does not serve.',
  syntax: 'RANGES numranges start-slot end-slot [start-slot end-slot ...]',
  since: '8.4.0',
  arity: -5,
  flags: ['write'],
  categories: ['keyspace', 'dangerous'],
  run(call, { bus }) {
    const { args, client } = call;
    if (!args.is(1, 'ranges') || args.count !== 3 + 2 * args.integerIn(2, 1, SLOT_COUNT, SYNTAX_ERROR))
      throw SYNTAX_ERROR;
    const ranges: SlotRange[] = [];
    for (let i = 3; i < args.count; i += 2) ranges.push([slotAt(args, i), slotAt(args, i + 1)]);
    ranges.sort((a, b) => a[0] - b[0]);
    if (ranges.some(([first, last], i) => first > last || first <= (ranges[i - 1]?.[1] ?? -1)))
      throw new CommandError('ERR The slot ranges must each ascend, and must not overlap');
    const slots = slotsIn(ranges);
    const { myself, slots: owners } = bus.topology;
    const served = client.mustBeObeyed ? undefined : slots.find((slot) => owners.ownerOf(slot) === myself);
    if (served !== undefined) throw new CommandError(`ERR the slot ${served} is served by this node`);
    emptySlots(call, slots);
  },
};

const flushslot: ClusterCommand = {
  name: 'cluster|flushslot',
  summary: 'Delete the keys of a slot, as in Valkey.',
  syntax: 'slot [ASYNC | SYNC]',
  since: '9.0.0',
  arity: -3,
  flags: ['write', 'admin', 'no_async_loading'],
  categories: ['keyspace'],
  run(call) {
    const { args } = call;
    if (args.count > (args.is(3, 'async') || args.is(3, 'sync') ? 4 : 3)) throw SYNTAX_ERROR;
    emptySlots(call, [slotAt(args, 2)]);
  },
};

export const ATOMIC_MIGRATION_COMMANDS = [migration, migrateslots, getslotmigrations, syncslots, flushslot];

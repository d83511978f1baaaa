import { slotAt } from '../../commands/slot-argument.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError } from '../../protocol/command-error.ts';
import type { Bus } from '../bus/bus.ts';
import type { ClusterNode } from '../bus/node.ts';
import { ADMIN, type ClusterCommand, nodeAt } from './cluster-command.ts';

const UNKNOWN_PEER = "I don't know about node";

function masterAt(bus: Bus, args: Args, complaint?: string): ClusterNode {
  const node = nodeAt(bus, args, 4, complaint);
  if (!node.isMaster) throw new CommandError('ERR Target node is not a master');
  return node;
}

export const setslot: ClusterCommand = {
  name: 'cluster|setslot',
  summary: "Begin, call off or end a slot's move to another node.",
  syntax: 'slot <IMPORTING node-id | MIGRATING node-id | NODE node-id | STABLE>',
  since: '3.0.0',
  arity: -4,
  flags: ADMIN,
  run({ args, client, db, reply }, { bus }) {
    const { myself, slots } = bus.topology;
    // A Valkey master passes the command on to its replicas. This one learns the outcome from the bus.
    if (myself.isReplica && client.mustBeObeyed) return reply.ok();
    if (myself.isReplica) throw new CommandError('ERR Please use SETSLOT only with masters.');
    const slot = slotAt(args, 2);
    const action = args.count === (args.is(3, 'stable') ? 4 : 5) ? args.keyword(3) : undefined;
    if (action === 'migrating') {
      if (slots.ownerOf(slot) !== myself) throw new CommandError(`ERR I'm not the owner of hash slot ${slot}`);
      slots.migratingTo.set(slot, masterAt(bus, args, UNKNOWN_PEER));
    } else if (action === 'importing') {
      if (slots.ownerOf(slot) === myself) throw new CommandError(`ERR I'm already the owner of hash slot ${slot}`);
      slots.importingFrom.set(slot, masterAt(bus, args, UNKNOWN_PEER));
    } else if (action === 'stable') {
      slots.migratingTo.delete(slot);
      slots.importingFrom.delete(slot);
    } else if (action === 'node') {
      const owner = masterAt(bus, args);
      if (db.keys.sizeOfSlot(slot) === 0) slots.migratingTo.delete(slot);
      else if (slots.ownerOf(slot) === myself && owner !== myself)
        throw new CommandError(
          `ERR Can't assign hashslot ${slot} to a different node while I still hold keys for this hash slot.`,
        );
      bus.claims.handOver(slot, owner);
    } else {
      throw new CommandError('ERR Invalid CLUSTER SETSLOT action or number of arguments. Try CLUSTER HELP');
    }
    bus.topology.touch(myself);
    reply.ok();
  },
};

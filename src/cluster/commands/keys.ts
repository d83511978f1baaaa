import { CommandError } from '../../protocol/command-error.ts';
import { SLOT_COUNT, slotOf } from '../../protocol/slots.ts';
import { type ClusterCommand, VARYING_OUTPUT } from './cluster-command.ts';

const keyslot: ClusterCommand = {
  name: 'cluster|keyslot',
  summary: 'Tell which slot a key belongs to.',
  syntax: 'key',
  since: '3.0.0',
  arity: 3,
  flags: ['stale'],
  run: ({ args, reply }) => reply.integer(slotOf(args.at(2))),
};

const countkeysinslot: ClusterCommand = {
  name: 'cluster|countkeysinslot',
  summary: 'Count the keys that this node has in a slot.',
  syntax: 'slot',
  since: '3.0.0',
  arity: 3,
  flags: ['stale'],
  run({ args, db, reply }) {
    const slot = args.integer(2);
    if (slot < 0 || slot >= SLOT_COUNT) throw new CommandError('ERR Invalid slot');
    reply.integer(db.keys.sizeOfSlot(slot));
  },
};

const getkeysinslot: ClusterCommand = {
  name: 'cluster|getkeysinslot',
  summary: 'List keys that this node has in a slot.',
  syntax: 'slot count',
  since: '3.0.0',
  arity: 4,
  flags: ['stale'],
  tips: VARYING_OUTPUT,
  run({ args, db, reply }) {
    const [slot, count] = [args.integer(2), args.integer(3)];
    if (slot < 0 || slot >= SLOT_COUNT || count < 0) throw new CommandError('ERR Invalid slot or number of keys');
    const keys = db.keys.keysInSlot(slot, count);
    reply.array(keys.length);
    for (const key of keys) reply.bulk(key);
  },
};

export const KEY_COMMANDS = [keyslot, countkeysinslot, getkeysinslot];

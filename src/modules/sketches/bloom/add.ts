import type { Call } from '../../../engine/dispatch/call.ts';
import { command } from '../../../engine/dispatch/command.ts';
import { firstKey } from '../../../engine/dispatch/key-spec.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { OutOfMemoryError } from '../../../structures/arena/arena.ts';
import type { BloomFilter } from './bloom-filter.ts';
import type { BloomShape } from './chain.ts';
import { NOT_FOUND } from './query.ts';
import { DEFAULT_SHAPE, insertOptionsOf, reservedShapeOf } from './shape-arguments.ts';
import { BloomType } from './type.ts';

function editOrReserve({ args, db }: Call, shape: BloomShape): BloomFilter {
  const filter = db.editOrCreate(args.at(1), BloomType);
  if (filter.layerCount === 0) filter.reserve(shape);
  return filter;
}

/** Adds the items from `first` on. The first that does not fit ends the reply with its error, and the earlier ones stay. */
function addItems({ args, db, effects, reply }: Call, filter: BloomFilter, first: number): void {
  const replyStart = reply.position;
  const oldLength = filter.length;
  let next = first;
  try {
    for (; next < args.count; next++) reply.boolean(filter.add(args.at(next)));
  } catch (error) {
    if (error instanceof CommandError) reply.error(error.message);
    else if (error instanceof OutOfMemoryError) reply.error('ERR not enough memory to expand the filter');
    else throw error;
  }
  reply.array(Math.min(next + 1, args.count) - first, replyStart);
  if (filter.length === oldLength) return;
  db.changed(filter, 'bloom.add', filter.length - oldLength);
  if (next === args.count) return;
  // A replica might find the memory that was missing here.
  effects.instead(args.at(0));
  for (let i = 1; i < next; i++) effects.add(args.at(i));
}

export const reserve = command({
  name: 'bf.reserve',
  summary: 'Create an empty Bloom filter with an error rate and a capacity.',
  syntax: 'key error_rate capacity [EXPANSION expansion] [NONSCALING]',
  since: '8.0.0',
  arity: -4,
  flags: ['write', 'denyoom', 'fast'],
  keys: firstKey('RW', 'insert'),
  run({ args, db, reply }) {
    const shape = reservedShapeOf(args);
    const filter = db.editOrCreate(args.at(1), BloomType);
    if (filter.layerCount > 0) throw new CommandError('ERR item exists');
    filter.reserve(shape);
    db.changed(filter, 'bloom.reserve');
    reply.ok();
  },
});

export const add = command({
  ...reserve,
  name: 'bf.add',
  summary: 'Add an item to a Bloom filter, and tell whether it is new.',
  syntax: 'key item',
  arity: 3,
  keys: firstKey('RW', 'access', 'insert'),
  run(call) {
    const filter = editOrReserve(call, DEFAULT_SHAPE);
    const isNew = filter.add(call.args.at(2));
    if (isNew) call.db.changed(filter, 'bloom.add');
    call.reply.boolean(isNew);
  },
});

export const madd = command({
  ...add,
  name: 'bf.madd',
  summary: 'Add items to a Bloom filter, and tell for each whether it is new.',
  syntax: 'key item [item ...]',
  arity: -3,
  run: (call) => addItems(call, editOrReserve(call, DEFAULT_SHAPE), 2),
});

export const insert = command({
  ...add,
  name: 'bf.insert',
  summary: 'Add items to a Bloom filter, with options for creating it.',
  syntax: 'key [CAPACITY capacity] [ERROR error] [EXPANSION expansion] [NOCREATE] [NONSCALING] ITEMS item [item ...]',
  arity: -4,
  run(call) {
    const { shape, mayCreate, firstItem } = insertOptionsOf(call.args);
    const filter = mayCreate ? editOrReserve(call, shape) : call.db.edit(call.args.at(1), BloomType);
    if (!filter) throw NOT_FOUND;
    addItems(call, filter, firstItem);
  },
});

import type { Call } from '../../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../../engine/dispatch/command.ts';
import { firstKey } from '../../../engine/dispatch/key-spec.ts';
import type { Args } from '../../../protocol/args.ts';
import { CommandError, wrongArity } from '../../../protocol/command-error.ts';
import { parseInt64 } from '../../../protocol/integer.ts';
import { Opener } from '../opener.ts';
import type { SizeLimit } from '../size-limit.ts';
import type { TopKShape } from './top-k.ts';
import { TopKType } from './type.ts';

const lists = new Opener(TopKType, 'TopK');
const MAX_INCREMENT = 100_000;
const BAD_INCREMENT = 'TopK: increment must be an integer greater or equal to 0 and smaller or equal to 100,000';
const BAD_DECAY = new CommandError("TopK: invalid decay value. must be '<= 1' & '> 0'");
/** A place in the ranking, while it is made and sorted. */
const HEAP_BYTES_PER_PLACE = 32;

export function topKCommands(maxBytesFor: SizeLimit): CommandSpec[] {
  const reserve = command({
    name: 'topk.reserve',
    summary: 'Create a list of the k most frequent items.',
    syntax: 'key topk [width depth decay]',
    since: '8.0.0',
    arity: -3,
    flags: ['write', 'denyoom', 'fast'],
    keys: firstKey('RW', 'insert'),
    run(call) {
      const { args, db, reply } = call;
      if (args.count !== 3 && args.count !== 6) throw wrongArity('topk.reserve');
      const list = lists.create(call);
      list.build(shapeOf(args), maxBytesFor(call));
      db.changed(list, 'topk.reserve');
      reply.ok();
    },
  });
  return [reserve, add, incrby, query, count, list, info];
}

const add = command({
  name: 'topk.add',
  summary: 'Count items in a top-k list, and give those that they push out.',
  syntax: 'key item [item ...]',
  since: '8.0.0',
  arity: -3,
  flags: ['write', 'denyoom'],
  keys: firstKey('RW', 'access', 'update'),
  run: (call) => addItems(call, 1, 'topk.add', () => 1),
});

const incrby = command({
  ...add,
  name: 'topk.incrby',
  summary: 'Add to the counts of items in a top-k list, and give those that they push out.',
  syntax: 'key item increment [item increment ...]',
  arity: -4,
  run(call) {
    const { args } = call;
    if (args.count % 2 !== 0) throw wrongArity('topk.incrby');
    addItems(call, 2, 'topk.incrby', (index) => {
      const amount = parseInt64(args.at(index + 1));
      return typeof amount === 'number' && amount >= 0 && amount <= MAX_INCREMENT ? amount : undefined;
    });
  },
});

const query = command({
  name: 'topk.query',
  summary: 'Tell for each item whether it is in a top-k list.',
  syntax: 'key item [item ...]',
  since: '8.0.0',
  arity: -3,
  flags: ['readonly'],
  keys: firstKey('RO', 'access'),
  run(call) {
    const { args, reply } = call;
    const list = lists.read(call);
    reply.array(args.count - 2);
    for (let i = 2; i < args.count; i++) reply.boolean(list.has(args.at(i)));
  },
});

const count = command({
  ...query,
  name: 'topk.count',
  summary: 'Estimate how often a top-k list has seen each item.',
  run(call) {
    const { args, reply } = call;
    const list = lists.read(call);
    reply.array(args.count - 2);
    for (let i = 2; i < args.count; i++) reply.integer(list.count(args.at(i)));
  },
});

const list = command({
  ...query,
  name: 'topk.list',
  summary: 'Give the items of a top-k list, the most frequent first.',
  syntax: 'key [WITHCOUNT]',
  arity: -2,
  run(call) {
    const { args, heap, reply } = call;
    if (args.count > 3) throw wrongArity('topk.list');
    const withCounts = args.count === 3;
    if (withCounts && !args.is(2, 'withcount')) throw new CommandError('WITHCOUNT keyword expected');
    const list = lists.read(call);
    heap.borrow(list.length * HEAP_BYTES_PER_PLACE);
    const ranking = list.ranking();
    reply.array(ranking.length * (withCounts ? 2 : 1));
    for (const place of ranking) {
      reply.bulkOrNull(list.nameAt(place));
      if (withCounts) reply.integer(list.countAt(place));
    }
  },
});

const info = command({
  ...query,
  name: 'topk.info',
  summary: 'Describe a top-k list.',
  syntax: 'key',
  arity: 2,
  flags: ['readonly', 'fast'],
  run(call) {
    const { reply } = call;
    const { shape } = lists.read(call);
    reply.map(4);
    for (const name of ['k', 'width', 'depth'] as const) {
      reply.status(name);
      reply.integer(shape[name]);
    }
    reply.status('decay');
    reply.double(shape.decay);
  },
});

/** The items are `step` arguments apart. One without an amount ends the reply with an error, and the earlier ones stay. */
function addItems(call: Call, step: number, event: string, amountAt: (index: number) => number | undefined): void {
  const { args, db, reply } = call;
  const list = lists.edit(call);
  let end = 2;
  let nameBytes = 0;
  for (; end < args.count && amountAt(end) !== undefined; end += step) nameBytes += args.lengthAt(end);
  list.makeRoom(nameBytes);
  reply.array((end - 2) / step + (end < args.count ? 1 : 0));
  for (let i = 2; i < end; i += step) reply.bulkOrNull(list.add(args.at(i), amountAt(i) ?? 0));
  if (end < args.count) reply.error(BAD_INCREMENT);
  list.releaseRoom();
  if (end > 2) db.changed(list, event);
}

function shapeOf(args: Args): TopKShape {
  const sizeAt = (index: number, name: string): number =>
    args.integerIn(index, 1, 2 ** 32 - 1, new CommandError(`TopK: invalid ${name}`));
  const k = sizeAt(2, 'k');
  if (args.count === 3) return { k, width: 8, depth: 7, decay: 0.9 };
  const shape = { k, width: sizeAt(3, 'width'), depth: sizeAt(4, 'depth'), decay: args.double(5, BAD_DECAY) };
  if (shape.decay <= 0 || shape.decay > 1) throw BAD_DECAY;
  return shape;
}

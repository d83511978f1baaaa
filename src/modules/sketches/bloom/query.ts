import type { Call } from '../../../engine/dispatch/call.ts';
import { command } from '../../../engine/dispatch/command.ts';
import { firstKey } from '../../../engine/dispatch/key-spec.ts';
import { CommandError, wrongArity } from '../../../protocol/command-error.ts';
import type { Reply } from '../../../protocol/reply.ts';
import { hasType, type ReadOnly } from '../../../values/read-only.ts';
import type { BloomFilter } from './bloom-filter.ts';
import { BloomType } from './type.ts';

export const NOT_FOUND = new CommandError('ERR not found');

interface Fact {
  readonly keyword: string;
  readonly label: string;
  of(filter: ReadOnly<BloomFilter>): number | undefined;
}

const FACTS: readonly Fact[] = [
  { keyword: 'capacity', label: 'Capacity', of: (filter) => filter.capacity },
  { keyword: 'size', label: 'Size', of: (filter) => filter.memoryBytes() },
  { keyword: 'filters', label: 'Number of filters', of: (filter) => filter.layerCount },
  { keyword: 'items', label: 'Number of items inserted', of: (filter) => filter.length },
  { keyword: 'expansion', label: 'Expansion rate', of: (filter) => filter.shape.expansion || undefined },
];

/** To these commands, a key of another type is a filter without items. */
function filterOrNothing({ args, db }: Call): ReadOnly<BloomFilter> | undefined {
  const value = db.read(args.at(1));
  return hasType(value, BloomType) ? value : undefined;
}

function replyFact(reply: Reply, value: number | undefined): void {
  if (value === undefined) reply.null();
  else reply.integer(value);
}

export const exists = command({
  name: 'bf.exists',
  summary: 'Tell whether an item may have been added to a Bloom filter.',
  syntax: 'key item',
  since: '8.0.0',
  arity: 3,
  flags: ['readonly', 'fast'],
  keys: firstKey('RO', 'access'),
  run: (call) => call.reply.boolean(filterOrNothing(call)?.has(call.args.at(2)) ?? false),
});

export const mexists = command({
  ...exists,
  name: 'bf.mexists',
  summary: 'Tell for each item whether it may have been added to a Bloom filter.',
  syntax: 'key item [item ...]',
  arity: -3,
  run(call) {
    const { args, reply } = call;
    const filter = filterOrNothing(call);
    reply.array(args.count - 2);
    for (let i = 2; i < args.count; i++) reply.boolean(filter?.has(args.at(i)) ?? false);
  },
});

export const card = command({
  ...exists,
  name: 'bf.card',
  summary: 'Count the items that a Bloom filter took as new.',
  syntax: 'key',
  arity: 2,
  run: ({ args, db, reply }) => reply.integer(db.read(args.at(1), BloomType)?.length ?? 0),
});

export const info = command({
  ...exists,
  name: 'bf.info',
  summary: 'Describe a Bloom filter.',
  syntax: 'key [CAPACITY | SIZE | FILTERS | ITEMS | EXPANSION]',
  arity: -2,
  run({ args, db, reply }) {
    if (args.count > 3) throw wrongArity('bf.info');
    const filter = db.read(args.at(1), BloomType);
    if (!filter) throw NOT_FOUND;
    if (args.count === 3) {
      const fact = FACTS.find(({ keyword }) => args.is(2, keyword));
      if (!fact) throw new CommandError('ERR Invalid information value');
      reply.labelled(fact.label);
      return replyFact(reply, fact.of(filter));
    }
    reply.map(FACTS.length);
    for (const fact of FACTS) {
      reply.status(fact.label);
      replyFact(reply, fact.of(filter));
    }
  },
});

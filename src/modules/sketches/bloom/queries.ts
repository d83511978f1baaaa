import { command } from '../../../engine/dispatch/command.ts';
import { formatNumber } from '../../../lua/number-text.ts';
import { CommandError, wrongArity } from '../../../protocol/command-error.ts';
import { Slice } from '../../../protocol/slice.ts';
import { AFTER_HEADER, chunkAt, replyChunk } from '../chunks.ts';
import { replyFact, replyFacts } from '../facts.ts';
import { existingFilter, filterOrNothing, membershipCommands } from '../filters.ts';
import { headerOf } from './header.ts';
import { capacityOf, type Layer, Option, shapeOf } from './layout.ts';
import { BloomType } from './type.ts';

/** As in C's `%g`. */
const RATE_DIGITS = 6;

/** BF.INFO's labels, by the keyword that asks for one alone. */
const LABELS = new Map([
  ['capacity', 'Capacity'],
  ['size', 'Size'],
  ['filters', 'Number of filters'],
  ['items', 'Number of items inserted'],
  ['expansion', 'Expansion rate'],
]);

const [exists, mexists] = membershipCommands('bf', 'Bloom filter', (call) => filterOrNothing(call, BloomType));

const card = command({
  ...exists,
  name: 'bf.card',
  summary: 'Count the items that a Bloom filter took as new.',
  syntax: 'key',
  arity: 2,
  run: ({ args, db, reply }) => reply.integer(db.read(args.at(1), BloomType)?.length ?? 0),
});

const info = command({
  ...exists,
  name: 'bf.info',
  summary: 'Describe a Bloom filter.',
  syntax: 'key [CAPACITY | SIZE | FILTERS | ITEMS | EXPANSION]',
  arity: -2,
  run(call) {
    const { args, reply } = call;
    if (args.count > 3) throw wrongArity('bf.info');
    const filter = existingFilter(call, BloomType);
    const { layout } = filter;
    const facts: Record<string, number | undefined> = {
      Capacity: capacityOf(layout),
      Size: filter.memoryBytes(),
      'Number of filters': layout.layers.length,
      'Number of items inserted': layout.itemCount,
      'Expansion rate': shapeOf(layout).isScaling ? layout.expansion : undefined,
    };
    if (args.count === 2) return replyFacts(reply, facts);
    const label = LABELS.get(args.keyword(2));
    if (!label) throw new CommandError('Invalid information value');
    reply.labelled(label);
    replyFact(reply, facts[label]);
  },
});

const debug = command({
  ...card,
  name: 'bf.debug',
  summary: 'Describe each layer of a Bloom filter.',
  run(call) {
    const { itemCount, options, layers } = existingFilter(call, BloomType).layout;
    const describe = (layer: Layer): string =>
      [
        `bytes:${layer.byteCount} bits:${layer.bitCount}`,
        `hashes:${layer.probeCount} hashwidth:${options & Option.wideHash ? 64 : 32}`,
        `capacity:${layer.capacity} size:${layer.itemCount} ratio:${formatNumber(layer.errorRate, RATE_DIGITS)}`,
      ].join(' ');
    call.reply.texts([`size:${itemCount}`, ...layers.map(describe)]);
  },
});

const scandump = command({
  ...exists,
  name: 'bf.scandump',
  summary: 'Give the next chunk of a Bloom filter, for BF.LOADCHUNK.',
  syntax: 'key iterator',
  flags: ['readonly'],
  run(call) {
    const filter = existingFilter(call, BloomType);
    const iterator = call.args.integer(2, new CommandError('Second argument must be numeric'));
    if (iterator === 0) return replyChunk(call.reply, AFTER_HEADER, headerOf(filter.layout));
    const chunk = chunkAt(filter, iterator);
    replyChunk(call.reply, chunk ? iterator + chunk.length : 0, chunk ?? new Slice());
  },
});

export const bloomQueries = [exists, mexists, card, info, debug, scandump];

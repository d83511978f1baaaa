import type { Config } from '../../../engine/config/config.ts';
import type { Call } from '../../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../../engine/dispatch/command.ts';
import { firstKey } from '../../../engine/dispatch/key-spec.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { AFTER_HEADER, placeOf } from '../chunks.ts';
import { addEach, ITEM_EXISTS, NOT_FOUND } from '../filters.ts';
import { bfErrorRate, bfExpansionFactor, bfInitialSize, MAX_ERROR_RATE } from '../settings.ts';
import type { SizeLimit } from '../size-limit.ts';
import type { BloomFilter } from './bloom-filter.ts';
import { headerOf, parseHeader } from './header.ts';
import { type BloomLayout, newLayout } from './layout.ts';
import { PRIVATE_DEFAULTS, privateLayout, replaysFirstRelease } from './private-format.ts';
import { completeShape, insertOptionsOf, reserveRequestOf, type ShapeRequest } from './shape-arguments.ts';
import { BloomType } from './type.ts';

const BAD_DATA = new CommandError('ERR received bad data');
const BAD_ITERATOR = new CommandError('ERR Second argument must be numeric');
const NO_REQUEST: ShapeRequest = {};

export function bloomWrites(
  config: Config,
  maxBytesFor: SizeLimit,
  loadedAux: () => ReadonlyMap<string, string>,
): CommandSpec[] {
  function layoutFor({ client }: Call, request: ShapeRequest): BloomLayout | undefined {
    if (replaysFirstRelease(client, loadedAux())) return privateLayout(completeShape(request, PRIVATE_DEFAULTS), 0);
    const shape = completeShape(request, {
      errorRate: config.of(bfErrorRate).value,
      capacity: config.of(bfInitialSize).value,
      expansion: config.of(bfExpansionFactor).value,
      isScaling: true,
    });
    return newLayout({ ...shape, errorRate: Math.min(shape.errorRate, MAX_ERROR_RATE) });
  }

  /** A new filter is propagated as its header, since a replica or a later start may have other settings. */
  function create(call: Call, filter: BloomFilter, request: ShapeRequest): void {
    const layout = layoutFor(call, request);
    if (!layout) throw new CommandError('ERR could not create filter');
    filter.build(layout, maxBytesFor(call));
    if (call.effects.isHeard) call.effects.instead('BF.LOADCHUNK', call.args.at(1), AFTER_HEADER, headerOf(layout));
  }

  function editOrCreate(call: Call, request: ShapeRequest): BloomFilter {
    const filter = call.db.editOrCreate(call.args.at(1), BloomType);
    if (filter.partCount === 0) create(call, filter, request);
    return filter;
  }

  function addItems(call: Call, filter: BloomFilter, first: number): void {
    const maxBytes = maxBytesFor(call);
    addEach(call, filter, first, 'bloom.add', (item) => call.reply.boolean(filter.add(item, maxBytes)));
  }

  const reserve = command({
    name: 'bf.reserve',
    summary: 'Create an empty Bloom filter with an error rate and a capacity.',
    syntax: 'key error_rate capacity [EXPANSION expansion] [NONSCALING]',
    since: '8.0.0',
    arity: -4,
    flags: ['write', 'denyoom', 'fast'],
    keys: firstKey('RW', 'insert'),
    run(call) {
      const request = reserveRequestOf(call.args);
      const filter = call.db.editOrCreate(call.args.at(1), BloomType);
      if (filter.partCount > 0) throw ITEM_EXISTS;
      create(call, filter, request);
      call.db.changed(filter, 'bloom.reserve');
      call.reply.ok();
    },
  });

  const add = command({
    ...reserve,
    name: 'bf.add',
    summary: 'Add an item to a Bloom filter, and tell whether it is new.',
    syntax: 'key item',
    arity: 3,
    keys: firstKey('RW', 'access', 'insert'),
    run(call) {
      const { args, db, effects, reply } = call;
      const filter = editOrCreate(call, NO_REQUEST);
      if (!filter.add(args.at(2), maxBytesFor(call))) return reply.boolean(false);
      db.changed(filter, 'bloom.add');
      effects.verbatim(args);
      reply.boolean(true);
    },
  });

  const madd = command({
    ...add,
    name: 'bf.madd',
    summary: 'Add items to a Bloom filter, and tell for each whether it is new.',
    syntax: 'key item [item ...]',
    arity: -3,
    run: (call) => addItems(call, editOrCreate(call, NO_REQUEST), 2),
  });

  const insert = command({
    ...add,
    name: 'bf.insert',
    summary: 'Add items to a Bloom filter, with options for creating it.',
    syntax: 'key [CAPACITY capacity] [ERROR error] [EXPANSION expansion] [NOCREATE] [NONSCALING] ITEMS item [item ...]',
    arity: -4,
    run(call) {
      const { request, mayCreate, firstItem } = insertOptionsOf(call.args);
      const filter = mayCreate ? editOrCreate(call, request) : call.db.edit(call.args.at(1), BloomType);
      if (!filter) throw NOT_FOUND;
      addItems(call, filter, firstItem);
    },
  });

  const loadchunk = command({
    ...reserve,
    name: 'bf.loadchunk',
    summary: 'Rebuild a Bloom filter from the chunks that BF.SCANDUMP gave.',
    syntax: 'key iterator data',
    arity: 4,
    flags: ['write', 'denyoom'],
    keys: firstKey('RW', 'update'),
    run(call) {
      const { args, db, reply } = call;
      const iterator = args.integer(2, BAD_ITERATOR);
      const filter = db.editOrCreate(args.at(1), BloomType);
      const chunk = args.at(3);
      if (filter.partCount > 0) {
        if (iterator <= chunk.length) throw BAD_DATA;
        const place = placeOf(filter, iterator - chunk.length);
        if (!place) throw new CommandError('ERR invalid offset - no link found');
        if (chunk.length > place.restBytes) throw new CommandError('ERR invalid chunk - Too big for current filter');
        filter.overwrite(place.layer, place.offset, chunk);
      } else {
        if (iterator !== AFTER_HEADER) throw NOT_FOUND;
        const layout = parseHeader(chunk);
        if (!layout) throw BAD_DATA;
        filter.build(layout, maxBytesFor(call));
      }
      db.changed(filter, 'bloom.loadchunk');
      reply.ok();
    },
  });

  return [reserve, add, madd, insert, loadchunk];
}

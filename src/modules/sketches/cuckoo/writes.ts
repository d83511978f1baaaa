import type { Config } from '../../../engine/config/config.ts';
import type { Call } from '../../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../../engine/dispatch/command.ts';
import { firstKey } from '../../../engine/dispatch/key-spec.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import type { Slice } from '../../../protocol/slice.ts';
import { hasType } from '../../../values/read-only.ts';
import { AFTER_HEADER, placeOf } from '../chunks.ts';
import { addEach, ITEM_EXISTS, NOT_FOUND } from '../filters.ts';
import { cfBucketSize, cfExpansionFactor, cfInitialSize, cfMaxExpansions, cfMaxIterations } from '../settings.ts';
import type { SizeLimit } from '../size-limit.ts';
import { type CuckooFilter, TOO_MANY_LAYERS } from './cuckoo-filter.ts';
import { type CuckooShape, headerOf, newLayout, parseHeader } from './layout.ts';
import { BAD_POSITION } from './queries.ts';
import { insertOptionsOf, reservedShapeOf } from './shape-arguments.ts';
import { CuckooType } from './type.ts';

const FULL = new CommandError('Filter is full');
/** As in Redis, cf-max-expansions is checked when a command begins. One with many items may pass it by this much. */
const MAX_EXTRA_LAYERS = 256;

export function cuckooWrites(config: Config, maxBytesFor: SizeLimit): CommandSpec[] {
  const maxExpansions = config.of(cfMaxExpansions);

  const defaultShape = (): CuckooShape => ({
    capacity: config.of(cfInitialSize).value,
    bucketSize: config.of(cfBucketSize).value,
    maxIterations: config.of(cfMaxIterations).value,
    expansion: config.of(cfExpansionFactor).value,
  });

  /** A new filter is propagated as its header, since a replica or a later start may have other settings. */
  function create(call: Call, filter: CuckooFilter, shape: CuckooShape): void {
    const layout = newLayout(shape);
    filter.build(layout, maxBytesFor(call));
    if (call.effects.isHeard) call.effects.instead('CF.LOADCHUNK', call.args.at(1), AFTER_HEADER, headerOf(layout));
  }

  function checkLayers({ client }: Call, filter: CuckooFilter, extraLayers: number): void {
    if (filter.partCount >= maxExpansions.value + extraLayers && !client.mustBeObeyed) throw TOO_MANY_LAYERS;
  }

  function openForAdding(call: Call, mayCreate: boolean, shape?: CuckooShape): CuckooFilter {
    const filter = call.db.editOrCreate(call.args.at(1), CuckooType);
    if (filter.partCount > 0) checkLayers(call, filter, 0);
    else if (mayCreate) create(call, filter, shape ?? defaultShape());
    else throw NOT_FOUND;
    return filter;
  }

  function addOne(call: Call, onlyIfNew: boolean): void {
    const { args, db, effects, reply } = call;
    const filter = openForAdding(call, true);
    if (onlyIfNew && filter.has(args.at(2))) return reply.boolean(false);
    if (!filter.add(args.at(2), maxBytesFor(call))) throw FULL;
    db.changed(filter, 'cuckoo.add');
    effects.verbatim(args);
    reply.boolean(true);
  }

  function addMany(call: Call, onlyIfNew: boolean): void {
    const { args, client, reply } = call;
    const defaults = defaultShape();
    const minCapacity = client.mustBeObeyed ? 1 : 2 * defaults.bucketSize;
    const { shape, mayCreate, firstItem } = insertOptionsOf(args, defaults, minCapacity);
    const filter = openForAdding(call, mayCreate, shape);
    const maxBytes = maxBytesFor(call);
    addEach(call, filter, firstItem, 'cuckoo.add', (item: Slice) => {
      if (onlyIfNew && filter.has(item)) return reply.integer(0);
      checkLayers(call, filter, MAX_EXTRA_LAYERS);
      const fits = filter.add(item, maxBytes);
      if (reply.protocol === 3 && !onlyIfNew) reply.boolean(fits);
      else reply.integer(fits ? 1 : -1);
    });
  }

  const reserve = command({
    name: 'cf.reserve',
    summary: 'Create an empty cuckoo filter with a capacity.',
    syntax: 'key capacity [BUCKETSIZE bucketsize] [MAXITERATIONS maxiterations] [EXPANSION expansion]',
    since: '8.0.0',
    arity: -3,
    flags: ['write', 'denyoom', 'fast'],
    keys: firstKey('RW', 'insert'),
    run(call) {
      const shape = reservedShapeOf(call.args, defaultShape());
      const filter = call.db.editOrCreate(call.args.at(1), CuckooType);
      if (filter.partCount > 0) throw ITEM_EXISTS;
      create(call, filter, shape);
      call.db.changed(filter, 'cuckoo.reserve');
      call.reply.ok();
    },
  });

  const add = command({
    ...reserve,
    name: 'cf.add',
    summary: 'Add an item to a cuckoo filter, even if it is there already.',
    syntax: 'key item',
    arity: 3,
    flags: ['write', 'denyoom'],
    run: (call) => addOne(call, false),
  });

  const addnx = command({
    ...add,
    name: 'cf.addnx',
    summary: 'Add an item to a cuckoo filter, unless it seems to be there.',
    keys: firstKey('RW', 'access', 'insert'),
    run: (call) => addOne(call, true),
  });

  const insert = command({
    ...add,
    name: 'cf.insert',
    summary: 'Add items to a cuckoo filter, with options for creating it.',
    syntax: 'key [CAPACITY capacity] [NOCREATE] ITEMS item [item ...]',
    arity: -4,
    run: (call) => addMany(call, false),
  });

  const insertnx = command({
    ...insert,
    name: 'cf.insertnx',
    summary: 'Add the items that do not seem to be in a cuckoo filter, with options for creating it.',
    keys: addnx.keys,
    run: (call) => addMany(call, true),
  });

  const loadchunk = command({
    ...add,
    name: 'cf.loadchunk',
    summary: 'Rebuild a cuckoo filter from the chunks that CF.SCANDUMP gave.',
    syntax: 'key iterator data',
    arity: 4,
    keys: firstKey('RW', 'update'),
    run(call) {
      const { args, db, reply } = call;
      const iterator = args.integer(2, BAD_POSITION);
      if (iterator === 0) throw BAD_POSITION;
      const filter = db.editOrCreate(args.at(1), CuckooType);
      const chunk = args.at(3);
      if (iterator === AFTER_HEADER) {
        if (filter.partCount > 0) throw ITEM_EXISTS;
        const layout = parseHeader(chunk);
        if (!layout) throw new CommandError('Invalid header');
        filter.build(layout, maxBytesFor(call));
      } else {
        if (filter.partCount === 0) throw NOT_FOUND;
        const place = placeOf(filter, iterator - chunk.length);
        if (!place || chunk.length > place.restBytes) throw new CommandError("Couldn't load chunk!");
        filter.overwrite(place.layer, place.offset, chunk);
      }
      db.changed(filter, 'cuckoo.loadchunk');
      reply.ok();
    },
  });

  return [reserve, add, addnx, insert, insertnx, loadchunk, del, compact];
}

/** A key of another type gets the same error as a missing one. */
function editOrThrow({ args, db }: Call, error: CommandError): CuckooFilter {
  const value = db.edit(args.at(1));
  if (!hasType(value, CuckooType)) throw error;
  return db.writable(value, CuckooType);
}

const NOT_A_FILTER = new CommandError('Not found');

const del = command({
  name: 'cf.del',
  summary: 'Remove one copy of an item from a cuckoo filter.',
  syntax: 'key item',
  since: '8.0.0',
  arity: 3,
  flags: ['write', 'fast'],
  keys: firstKey('RW', 'delete'),
  run(call) {
    const filter = editOrThrow(call, NOT_A_FILTER);
    const wasThere = filter.delete(call.args.at(2));
    if (wasThere) call.db.changed(filter, 'cuckoo.del');
    call.reply.boolean(wasThere);
  },
});

const compact = command({
  ...del,
  name: 'cf.compact',
  summary: "Move a cuckoo filter's items to its older layers, and free the layers that this empties.",
  syntax: 'key',
  arity: 2,
  flags: ['write'],
  run(call) {
    const filter = editOrThrow(call, new CommandError('Cuckoo filter was not found'));
    filter.shrink(true);
    call.db.changed(filter, 'cuckoo.compact');
    call.reply.ok();
  },
});

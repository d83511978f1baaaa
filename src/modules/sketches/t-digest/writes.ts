import { openTogether } from '../../../commands/open-together.ts';
import type { Call } from '../../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../../engine/dispatch/command.ts';
import { firstKey } from '../../../engine/dispatch/key-spec.ts';
import { wrongArity } from '../../../protocol/command-error.ts';
import { MAX_STRING_BYTES } from '../../../structures/strings/byte-string.ts';
import { mergeKeys } from '../merge-keys.ts';
import type { SizeLimit } from '../size-limit.ts';
import { demandSize } from '../sketch.ts';
import { capacityFor, combine } from './centroids.ts';
import type { Summary } from './distribution.ts';
import { digestError, digests } from './queries.ts';
import { DOUBLE_BYTES } from './t-digest.ts';
import { TDigestType } from './type.ts';

const DEFAULT_COMPRESSION = 100;
const FIRST_SOURCE = 3;
const BAD_VALUE = digestError('error parsing val parameter');
const WRONG_KEYWORD = digestError('wrong keyword');
const OVERFLOW = digestError('overflow detected');

export function tDigestWrites(maxBytesFor: SizeLimit): CommandSpec[] {
  /** A digest takes its memory as it fills, but is refused at once if it could not have it all. */
  function compressionAt(call: Call, index: number): number {
    const compression = call.args.integer(index, digestError('error parsing compression parameter'));
    if (compression <= 0) throw digestError('compression parameter needs to be a positive integer');
    demandSize(2 * capacityFor(compression) * DOUBLE_BYTES, Math.min(maxBytesFor(call), MAX_STRING_BYTES));
    return compression;
  }

  function mergeOptionsOf(call: Call, first: number): { compression: number | undefined; overrides: boolean } {
    const { args } = call;
    let compression: number | undefined;
    let overrides = false;
    for (let i = first; i < args.count; i++) {
      if (args.is(i, 'override')) overrides = true;
      else if (!args.is(i, 'compression')) throw WRONG_KEYWORD;
      else if (++i === args.count) throw wrongArity('tdigest.merge');
      else compression = compressionAt(call, i);
    }
    return { compression, overrides };
  }

  const create = command({
    name: 'tdigest.create',
    summary: 'Create an empty t-digest.',
    syntax: 'key [COMPRESSION compression]',
    since: '8.0.0',
    arity: -2,
    flags: ['write', 'denyoom', 'fast'],
    keys: firstKey('RW', 'insert'),
    run(call) {
      const { args, db, reply } = call;
      if (args.count !== 2 && args.count !== 4) throw wrongArity('tdigest.create');
      const digest = db.editOrCreate(args.at(1), TDigestType);
      if (!db.isNew(digest)) throw digestError('key already exists');
      if (args.count === 4 && !args.is(2, 'compression')) throw WRONG_KEYWORD;
      digest.build(args.count === 4 ? compressionAt(call, 3) : DEFAULT_COMPRESSION);
      db.changed(digest, 'tdigest.create');
      reply.ok();
    },
  });

  const merge = command({
    ...add,
    name: 'tdigest.merge',
    summary: 'Add the observations of t-digests to another, which is created if need be.',
    syntax: 'destination numkeys key [key ...] [COMPRESSION compression] [OVERRIDE]',
    arity: -4,
    ...mergeKeys('RW', 'access', 'update'),
    run(call) {
      const { args, db, reply } = call;
      const old = db.edit(args.at(1), TDigestType);
      const count = args.integer(2, digestError('error parsing numkeys'));
      if (count <= 0) throw digestError('numkeys needs to be a positive integer');
      if (FIRST_SOURCE + count > args.count) throw wrongArity('tdigest.merge');
      const options = mergeOptionsOf(call, FIRST_SOURCE + count);
      const sources = openTogether(call, FIRST_SOURCE, FIRST_SOURCE + count, (key) => digests.read(call, key));
      const kept = options.overrides ? undefined : old;
      const compression =
        options.compression ?? kept?.compression ?? sources.reduce((most, each) => Math.max(most, each.compression), 0);
      const summaries = (kept ? [kept, ...sources] : sources).map((digest) => digest.summary());
      const merged = db.draft(TDigestType);
      merged.build(compression);
      merged.assign(unionOf(summaries, compression));
      db.store(args.at(1), merged, 'tdigest.merge');
      reply.ok();
    },
  });

  return [create, add, merge, reset];
}

const add = command({
  name: 'tdigest.add',
  summary: 'Add observations to a t-digest.',
  syntax: 'key value [value ...]',
  since: '8.0.0',
  arity: -3,
  flags: ['write', 'denyoom'],
  keys: firstKey('RW', 'insert'),
  run(call) {
    const { args, db, reply } = call;
    const digest = digests.edit(call);
    for (let i = 2; i < args.count; i++)
      if (!Number.isFinite(args.double(i, BAD_VALUE))) throw digestError('val parameter needs to be a finite number');
    if (digest.length + (args.count - 2) > Number.MAX_SAFE_INTEGER) throw OVERFLOW;
    digest.makeRoom(args.count - 2);
    for (let i = 2; i < args.count; i++) digest.add(args.double(i));
    db.changed(digest, 'tdigest.add');
    reply.ok();
  },
});

const reset = command({
  ...add,
  name: 'tdigest.reset',
  summary: 'Remove all observations from a t-digest.',
  syntax: 'key',
  arity: 2,
  flags: ['write', 'denyoom', 'fast'],
  keys: firstKey('RW', 'delete'),
  run(call) {
    const digest = digests.edit(call);
    digest.reset();
    call.db.changed(digest, 'tdigest.reset');
    call.reply.ok();
  },
});

function unionOf(summaries: readonly Summary[], compression: number): Summary {
  const totalWeight = summaries.reduce((sum, each) => sum + each.totalWeight, 0);
  if (totalWeight > Number.MAX_SAFE_INTEGER) throw OVERFLOW;
  return {
    ...combine(summaries, compression),
    min: summaries.reduce((least, { min }) => Math.min(least, min), Number.MAX_VALUE),
    max: summaries.reduce((most, { max }) => Math.max(most, max), -Number.MAX_VALUE),
    totalWeight,
  };
}

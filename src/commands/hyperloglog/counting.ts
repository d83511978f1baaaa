import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey, keysFrom } from '../../engine/dispatch/key-spec.ts';
import type { Database } from '../../keyspace/database.ts';
import type { Slice } from '../../protocol/slice.ts';
import { estimateFrom } from '../../values/hyperloglog/estimate.ts';
import * as hyperloglog from '../../values/hyperloglog/hyperloglog.ts';
import { REGISTER_COUNT } from '../../values/hyperloglog/observation.ts';
import type { ReadOnly } from '../../values/read-only.ts';
import { StringType, type StringValue } from '../../values/string/string-value.ts';

export const pfadd = command({
  name: 'pfadd',
  summary: 'Add elements to a HyperLogLog.',
  syntax: 'key [element [element ...]]',
  since: '2.8.9',
  arity: -2,
  flags: ['write', 'denyoom', 'fast'],
  keys: firstKey('RW', 'insert'),
  run({ args, db, reply }) {
    const log = editOrCreate(db, args.at(1));
    // One element either changes the string or finds it corrupt. Several could do both.
    if (args.count > 3) hyperloglog.checkRegisters(log);
    let changes = db.isNew(log) ? 1 : 0;
    for (let i = 2; i < args.count; i++) if (hyperloglog.add(log, args.at(i))) changes++;
    reply.integer(Math.min(changes, 1));
    if (changes === 0) return;
    hyperloglog.markStale(log);
    db.changed(log, 'pfadd', changes);
  },
});

export const pfcount = command({
  name: 'pfcount',
  summary: 'Estimate how many distinct elements were added to one or more HyperLogLogs.',
  syntax: 'key [key ...]',
  since: '2.8.9',
  arity: -2,
  flags: ['readonly', 'may_replicate'],
  keys: keysFrom(1, 'RW', 'access'),
  run(call) {
    const { args, db, reply } = call;
    if (args.count > 2) return reply.integer(hyperloglog.asCount(estimateFrom(unite(call).ranks)));
    const log = read(db, args.at(1));
    if (!log) return reply.integer(0);
    const cached = hyperloglog.cachedCount(log);
    if (cached !== undefined) return reply.integer(cached);
    // The count is kept in the string, which makes this a write.
    const edited = db.writable(log, StringType);
    reply.integer(hyperloglog.recount(edited));
    db.changedWithoutEvent(edited);
  },
});

export const pfmerge = command({
  name: 'pfmerge',
  summary: 'Merge HyperLogLogs into one.',
  syntax: 'destkey [sourcekey [sourcekey ...]]',
  since: '2.8.9',
  arity: -2,
  flags: ['write', 'denyoom'],
  keys: [firstKey('RW', 'access', 'insert'), keysFrom(2, 'RO', 'access')],
  run(call) {
    const { args, db, reply } = call;
    const { ranks, hasDense } = unite(call);
    const log = editOrCreate(db, args.at(1));
    hyperloglog.assign(log, ranks, hasDense);
    hyperloglog.markStale(log);
    db.changed(log, 'pfadd');
    reply.ok();
  },
});

function read(db: Database, key: Slice): ReadOnly<StringValue> | undefined {
  const log = db.read(key, StringType);
  if (log) hyperloglog.checkHeader(log);
  return log;
}

function editOrCreate(db: Database, key: Slice): StringValue {
  const log = db.editOrCreate(key, StringType);
  if (db.isNew(log)) hyperloglog.initialize(log);
  else hyperloglog.checkHeader(log);
  return log;
}

/** The highest rank of each register among all the command's keys. */
function unite({ args, db }: Call): { ranks: Uint8Array; hasDense: boolean } {
  const ranks = new Uint8Array(REGISTER_COUNT);
  let hasDense = false;
  for (let i = 1; i < args.count; i++) {
    const log = read(db, args.at(i));
    if (!log) continue;
    hasDense ||= hyperloglog.isDense(log);
    hyperloglog.mergeInto(log, ranks);
  }
  return { ranks, hasDense };
}

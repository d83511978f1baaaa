import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey, keysFrom } from '../../engine/dispatch/key-spec.ts';
import type { Database } from '../../keyspace/database.ts';
import type { Slice } from '../../protocol/slice.ts';
import { inspect } from './inspect.ts';

const SUMMED_ACROSS_SHARDS = ['request_policy:multi_shard', 'response_policy:agg_sum'];

/** A handler that acts on each of its keys and replies with how many existed. */
function countingKeys(act: (db: Database, key: Slice) => unknown): (call: Call) => void {
  return ({ args, db, reply }) => {
    let count = 0;
    for (let i = 1; i < args.count; i++) if (act(db, args.at(i))) count++;
    reply.integer(count);
  };
}

export const del = command({
  name: 'del',
  summary: 'Delete keys.',
  syntax: 'key [key ...]',
  since: '1.0.0',
  arity: -2,
  flags: ['write'],
  tips: SUMMED_ACROSS_SHARDS,
  keys: keysFrom(1, 'RM', 'delete'),
  run: countingKeys((db, key) => db.delete(key)),
});

export const unlink = command({
  ...del,
  name: 'unlink',
  summary: 'Delete keys. Like DEL, it frees a big value in the background.',
  since: '4.0.0',
  flags: ['write', 'fast'],
});

export const exists = command({
  name: 'exists',
  summary: 'Count how many of the keys exist.',
  syntax: 'key [key ...]',
  since: '1.0.0',
  arity: -2,
  flags: ['readonly', 'fast'],
  tips: SUMMED_ACROSS_SHARDS,
  keys: keysFrom(1, 'RO'),
  run: countingKeys(inspect),
});

export const touch = command({
  ...exists,
  name: 'touch',
  summary: 'Mark keys as just used, and count how many exist.',
  since: '3.2.1',
  run: countingKeys((db, key) => {
    db.usage.overrideNoTouch();
    return db.read(key);
  }),
});

export const type = command({
  name: 'type',
  summary: "Name the type of a key's value.",
  syntax: 'key',
  since: '1.0.0',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: firstKey('RO'),
  run({ args, db, reply }) {
    const value = inspect(db, args.at(1));
    reply.status(value ? value.type.name : 'none');
  },
});

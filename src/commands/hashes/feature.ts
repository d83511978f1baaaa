import { setting } from '../../engine/config/setting.ts';
import { integer, memory } from '../../engine/config/setting-types.ts';
import type { Feature } from '../../engine/engine.ts';
import { INT64_MAX } from '../../protocol/integer.ts';
import { hgetdel, hgetex, hsetex } from './combined.ts';
import {
  hexpire,
  hexpireat,
  hexpiretime,
  hpersist,
  hpexpire,
  hpexpireat,
  hpexpiretime,
  hpttl,
  httl,
} from './expire.ts';
import { hincrby, hincrbyfloat } from './increment.ts';
import { hrandfield } from './random.ts';
import { hexists, hget, hlen, hmget, hstrlen } from './read.ts';
import { hgetall, hkeys, hscan, hvals } from './walk.ts';
import { hdel, hmset, hset, hsetnx } from './write.ts';

const maxListpackEntries = setting({
  name: 'hash-max-listpack-entries',
  aliases: ['hash-max-ziplist-entries'],
  summary: 'The most fields that a hash keeps in a listpack.',
  type: integer(0, INT64_MAX),
  default: 512,
});

const maxListpackValue = setting({
  name: 'hash-max-listpack-value',
  aliases: ['hash-max-ziplist-value'],
  summary: 'The longest field or value that a hash keeps in a listpack.',
  type: memory(0, INT64_MAX),
  default: 64,
});

export const hashCommands: Feature = {
  settings: [maxListpackEntries, maxListpackValue],
  install({ commands, config, effects, keyspace: { gate } }) {
    config.of(maxListpackEntries).bind(gate.store.limits, 'hashMaxListpackEntries');
    config.of(maxListpackValue).bind(gate.store.limits, 'hashMaxListpackValue');
    gate.fieldDropped.listen((dbIndex, key, field) => effects.also(dbIndex, ['HDEL', key, field]));
    commands.add('hash', [hset, hmset, hsetnx, hdel, hincrby, hincrbyfloat]);
    commands.add('hash', [hget, hmget, hexists, hstrlen, hlen, hgetall, hkeys, hvals, hscan, hrandfield]);
    commands.add('hash', [hexpire, hpexpire, hexpireat, hpexpireat, hpersist, httl, hpttl, hexpiretime, hpexpiretime]);
    commands.add('hash', [hgetdel, hgetex, hsetex]);
  },
};

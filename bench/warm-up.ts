import type { CommandPart } from '../src/protocol/encode-command.ts';
import type { Target } from './case.ts';

/** Enough calls of every command for V8 to have seen its shapes, and to have optimized the paths that they share. */
const ROUNDS = 1000;
/** The keys are deleted this often. By then each growing collection has passed its small encoding's limit. */
const ROUNDS_PER_GENERATION = 200;
const SAVING_ROUND = 390;
/** More than a page, which the server then has to give back. */
const HUGE_BYTES = 40_000_000;
/** Longer than a listpack's entries may be. */
const LONG = 'l'.repeat(100);

const SCRIPT = `
local count = redis.call('incr', KEYS[1])
redis.call('hset', KEYS[2], 'json', cjson.encode({count, ARGV[1]}))
return {count, redis.call('hgetall', KEYS[2]), redis.call('get', KEYS[1]), string.format('%d', count)}`;

/** In a line, `:name` is a key, `#` is the round's number, and LONG a long value. */
const MIX = `
SET :text value# | GET :text | APPEND :text LONG | GETRANGE :text 2 9 | STRLEN :text | GET :missing | GETDEL :text
SET :number # | INCR :number | DECRBY :number 3 | GET :number | INCRBYFLOAT :float 0.25 | SET :number 1 NX
MSET :a# 1 :b# LONG | MGET :a# :b# :missing | EXISTS :a# | TYPE :b# | RENAME :a# :c | UNLINK :b# | SCAN 0 COUNT 5
SET :brief# LONG PX 5 | SET :lasting value EX 100 | TTL :lasting | PERSIST :lasting | PEXPIRE :lasting 9000
RPUSH :small-list a # | LRANGE :small-list 0 -1 | LPOP :small-list | RPOP :small-list
LPUSH :list LONG LONG # | LRANGE :list 0 9 | LINDEX :list 1 | LLEN :list | LMOVE :list :list LEFT RIGHT | BRPOP :list 1
SADD :integers # | SISMEMBER :integers 7 | SADD :small-set a b c | SMEMBERS :small-set | SREM :small-set a
SADD :set member# LONG | SISMEMBER :set member7 | SCARD :set | SINTER :small-set :set | SRANDMEMBER :set | SPOP :small-set
HSET :small-hash a # b text | HGET :small-hash a | HINCRBY :small-hash a 2 | HGETALL :small-hash | HDEL :small-hash b
HSET :hash field# LONG | HMGET :hash field# other | HEXISTS :hash field7 | HLEN :hash | HSCAN :hash 0 COUNT 5
ZADD :small-zset 1 a 2.5 b | ZINCRBY :small-zset 1.5 a | ZRANGE :small-zset 0 -1 WITHSCORES | ZPOPMIN :small-zset
ZADD :zset # member# 0.5 LONG | ZSCORE :zset member# | ZRANK :zset member# | ZRANGEBYSCORE :zset 0 +inf LIMIT 0 5 | ZREM :zset LONG
XADD :stream MAXLEN ~ 150 * field # | XREVRANGE :stream + - COUNT 2 | XREADGROUP GROUP group reader STREAMS :stream > | XACK :stream group 1-1
PFADD :visitors user# | PFCOUNT :visitors | SETBIT :bits # 1 | BITCOUNT :bits | BITFIELD :bits INCRBY u8 0 1
GEOADD :places 13.# 52.5 place# | GEOSEARCH :places FROMLONLAT 13.5 52.5 BYRADIUS 1 km ASC
WATCH :watched | MULTI | INCR :watched | HSET :small-hash c # | EXEC | PUBLISH news message# | PING`
  .trim()
  .split(/\n| \| /);

/** These may be refused: the first always is, and Redis before 7.4 has no TTLs for fields. */
const REFUSABLE = [
  'INCR :list',
  'HSET :expiring a 1 field# value',
  'HPEXPIRE :expiring 5 FIELDS 1 field#',
  'HSET :big-expiring a LONG field# value',
  'HPEXPIRE :big-expiring 5 FIELDS 1 field#',
];

/**
 * Gives a server a past: every type in each of its encodings, expiry, transactions, pub/sub, scripts, a snapshot
 * and memory that it has returned. Call sites that have seen many shapes are what production has. It leaves the server empty.
 */
export async function warmUp({ server }: Target): Promise<void> {
  const [client, subscriber] = [await server.connect(), await server.connect()];
  await subscriber.call('HELLO', 3);
  await subscriber.call('SUBSCRIBE', 'news');
  for (let round = 0; round < ROUNDS; round++) {
    if (round % ROUNDS_PER_GENERATION === 0) {
      await client.call('FLUSHALL');
      await client.call(...spell('XGROUP CREATE :stream group $ MKSTREAM', round));
    }
    if (round === SAVING_ROUND) await client.send(['BGSAVE']);
    await Promise.all([
      ...MIX.map((line) => client.call(...spell(line, round))),
      ...REFUSABLE.map((line) => client.send(spell(line, round))),
      client.call('EVAL', SCRIPT, ...spell('2 :calls :record LONG', round)),
      subscriber.read(),
    ]);
  }
  await client.call(...spell(`SETRANGE :huge ${HUGE_BYTES} x`, 0));
  await client.call('FLUSHALL');
  client.close();
  subscriber.close();
}

/** The keys share a hash tag, so that a cluster's node takes the same mix. */
function spell(line: string, round: number): CommandPart[] {
  return line.replaceAll(' :', ' {mix}').replaceAll('#', String(round)).replaceAll('LONG', LONG).split(' ');
}

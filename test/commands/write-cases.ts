import type { WriteCase } from '../support/refused-memory.ts';
import type { TestClient } from '../support/test-client.ts';

const words = (count: number, word: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => word(index)).join(' ');
const members = (count: number): string => words(count, (index) => `m${index}`);
const scored = (count: number): string => words(count, (index) => `${index} m${index}`);
const pairs = (count: number): string => words(count, (index) => `m${index} v${index}`);
/** Each needs a size class of its own. */
const assorted = (prefix = ''): string =>
  words(100, (index) => `${prefix && prefix + index} ${'x'.repeat(index * 24 + 1)}`);
const each = (setups: string[][], writes: string[]): WriteCase[] =>
  setups.flatMap((setup) => writes.map((write) => [...setup, write]));

/** Too long for a listpack of a hash, set or sorted set. */
const LONG = 'x'.repeat(70);
/** More than any write reserves of its own accord. */
const HUGE = 'x'.repeat(700_000);
const LATER = 4_000_000_000_000;

const STRING = ['SET k 10'];
const HUGE_STRING = [`SET k ${HUGE}`];
const LIST = ['CONFIG SET list-max-listpack-size 4', `RPUSH k ${members(20)}`];
const SET = [`SADD k ${members(128)}`, `SADD other ${members(200)}`, 'SADD few m1 m2'];
const SMALL_ZSET = [`ZADD k ${scored(120)}`];
const ZSET = [`ZADD k ${scored(200)}`, `ZADD other ${scored(20)}`];
const SMALL_HASH = [`HSET k ${pairs(100)}`];
const TIMED_HASH = [`HSET k ${pairs(10)} long ${LONG}`, `HPEXPIREAT k ${LATER} FIELDS 2 m1 m2`];
const PLACES = ['GEOADD k 13.36 38.11 a 15.08 37.5 b'];
const STREAM = [
  'CONFIG SET stream-node-max-entries 2',
  ...[1, 2, 3, 4].map((id) => `XADD k ${id} f v`),
  'XGROUP CREATE k g 0',
  'XREADGROUP GROUP g c COUNT 2 STREAMS k >',
];
const restore = (name: string) => (run: TestClient['run']) => [
  name,
  'k',
  LATER,
  String(run('DUMP other')),
  'REPLACE',
  'ABSTTL',
];

const keyCases: WriteCase[] = [
  ...each([STRING], ['DEL k', 'UNLINK k', 'EXPIRE k 9', 'PEXPIRE k 9', `EXPIREAT k ${LATER}`, `PEXPIREAT k ${LATER}`]),
  ...each([STRING], ['FLUSHDB', 'FLUSHALL', 'SWAPDB 0 1']),
  ['SET k v EX 9', 'PERSIST k'],
  ...each([[...TIMED_HASH, 'EXPIRE k 9']], ['RENAME k to', 'RENAMENX k to', 'MOVE k 1', 'COPY k to DB 1']),
  ...each([LIST, SET, ZSET, STREAM, [...HUGE_STRING, 'SET to v']], ['COPY k to REPLACE']),
  [...ZSET, restore('RESTORE')],
  [...SET, restore('RESTORE-ASKING')],
  [...LIST, 'SORT k ALPHA STORE to'],
];

const stringCases: WriteCase[] = [
  ...each([STRING], [`SET k ${HUGE} EX 9`, 'SETNX new v', 'SETEX new 9 v', 'PSETEX k 9 v', `GETSET k ${LONG}`]),
  ...each([STRING], ['GETDEL k', 'GETEX k EX 9', 'DELEX k IFEQ 10', 'DELIFEQ k 10', `MSET k v ${assorted('k')}`]),
  ...each(
    [STRING],
    ['MSETNX a 1 b 2', 'INCR new', 'DECR k', `INCRBY k ${LATER}`, `DECRBY k ${LATER}`, 'INCRBYFLOAT k .5'],
  ),
  ...each([STRING, HUGE_STRING], ['APPEND k more', 'SETRANGE k 900000 v']),
  ...each([STRING], ['SETBIT k 7000000 1', 'BITFIELD k SET u8 0 1 SET u8 7000000 1']),
  [...HUGE_STRING, 'SET to v', 'BITOP NOT to k'],
  [...HUGE_STRING, 'SET to v', 'BITOP ONE to k to'],
  ...each([STRING], [`MSETEX 2 k ${LONG} b 2 EX 9`, 'INCREX new EX 9', 'INCREX k BYFLOAT .5 EX 9']),
  ...each([['PFADD k a']], [`PFADD k ${members(2000)}`, 'PFMERGE to k', 'PFDEBUG TODENSE k']),
];

const listCases: WriteCase[] = [
  ...each([LIST], [`LPUSH k ${members(9)}`, `RPUSH new ${assorted()}`, 'LPUSHX k a b', 'RPUSHX k a b', 'LPOP k 5']),
  ...each([LIST], ['RPOP k 19', 'BLPOP k 0', 'BRPOP k 0', 'LMPOP 1 k LEFT COUNT 3', 'BLMPOP 0 1 k RIGHT COUNT 3']),
  ...each([LIST], [`LSET k 5 ${HUGE}`, 'LTRIM k 5 -6', 'LINSERT k AFTER m5 new', 'LREM k 0 m5']),
  ...each(
    [[`RPUSH k a ${HUGE}`]],
    ['LMOVE k k RIGHT LEFT', 'RPOPLPUSH k to', 'BLMOVE k to RIGHT LEFT 0', 'BRPOPLPUSH k to 0'],
  ),
];

const setCases: WriteCase[] = [
  ...each(
    [SET],
    ['SADD k new newer', `SADD few new ${assorted()}`, `SREM other ${members(190)}`, 'SMOVE other k m150'],
  ),
  ...each([SET], ['SPOP k 120', 'SINTERSTORE few k other', 'SUNIONSTORE k k other', 'SDIFFSTORE to other k']),
  ['CONFIG SET set-max-intset-entries 20000', `SADD k ${words(15_000, String)}`, 'SADD k -1 text'],
];

const hashCases: WriteCase[] = [
  ...each([SMALL_HASH, TIMED_HASH], [`HSET k m1 w new ${LONG}`, `HPEXPIREAT k ${LATER + 1} FIELDS 3 m1 m3 m4`]),
  ...each([SMALL_HASH, TIMED_HASH], [`HSETEX k EX 9 FIELDS 2 m1 w new ${LONG}`, 'HGETEX k EX 9 FIELDS 2 m1 m3']),
  ...each([TIMED_HASH], [`HMSET k ${assorted('m')}`, 'HSETNX k new v', 'HINCRBY k new 1', 'HINCRBYFLOAT k new .5']),
  ...each([TIMED_HASH], ['HDEL k m1 m3', 'HGETDEL k FIELDS 2 m1 m3', 'HPERSIST k FIELDS 2 m1 m2']),
  ...each([SMALL_HASH], ['HEXPIRE k 9 FIELDS 1 m1', 'HPEXPIRE k 9 FIELDS 1 m1', 'HEXPIREAT k 4000000000 FIELDS 1 m1']),
  ['CONFIG SET hash-max-listpack-value 1mb', `HSET k a v huge ${HUGE}`, `HSET k a w new ${LONG.repeat(99)}`],
];

const sortedSetCases: WriteCase[] = [
  ...each([SMALL_ZSET, ZSET], [`ZADD k 1 new 2 ${LONG}`, 'ZINCRBY k 99.5 m1', `ZREM k ${members(110)}`]),
  ...each([ZSET], ['ZREMRANGEBYRANK k 1 190', 'ZREMRANGEBYSCORE k 1 190', 'ZREMRANGEBYLEX k - +', 'ZPOPMIN k 190']),
  ...each([ZSET], ['ZPOPMAX k', 'BZPOPMIN k 0', 'BZPOPMAX k 0', 'ZMPOP 1 k MIN COUNT 9', 'BZMPOP 0 1 k MAX COUNT 9']),
  ...each(
    [ZSET],
    ['ZRANGESTORE to k 0 -1', 'ZUNIONSTORE k 2 k other', 'ZINTERSTORE to 2 k other', 'ZDIFFSTORE to 2 k other'],
  ),
  ['CONFIG SET zset-max-listpack-value 700000', `ZADD k 1 ${HUGE}`, `ZADD k 0 new 2 ${HUGE}y`],
  ...each([PLACES], [`GEOADD k 1 1 c 2 2 ${LONG}`, 'GEOSEARCHSTORE to k FROMMEMBER a BYRADIUS 900 km']),
  [...PLACES, 'GEOSEARCHSTORE to k BYPOLYGON 3 10 30 20 30 14 50'],
  [...ZSET, 'ZUNIONSTORE k 2 k other AGGREGATE COUNT'],
  ...each([PLACES], ['GEORADIUS k 15 37 900 km STORE to', 'GEORADIUSBYMEMBER k a 900 km STOREDIST to']),
];

const streamCases: WriteCase[] = [
  ...each(
    [STREAM],
    ['XADD k MAXLEN 2 5 f v', `XADD new 1 ${assorted('f')}`, 'XTRIM k MAXLEN 1', 'XDEL k 1 2 3', 'XSETID k 9'],
  ),
  ...each([STREAM], ['XREADGROUP GROUP g new STREAMS k >', 'XACK k g 1 2', 'XCLAIM k g new 0 1 2 3 FORCE']),
  ...each(
    [STREAM],
    ['XAUTOCLAIM k g new 0 0', 'XGROUP CREATE new g $ MKSTREAM', 'XGROUP SETID k g 0', 'XGROUP DESTROY k g'],
  ),
  ...each([STREAM], ['XGROUP CREATECONSUMER k g new', 'XGROUP DELCONSUMER k g c']),
  ...each([STREAM], ['XDELEX k DELREF IDS 2 1 3', 'XACKDEL k g ACKED IDS 2 1 2', 'XTRIM k MAXLEN 1 DELREF']),
  ...each([STREAM], ['XNACK k g FAIL IDS 3 1 2 3 FORCE', 'XREADGROUP GROUP g new CLAIM 0 STREAMS k >']),
  ...each([STREAM], ['XADD k IDMP p i * f v', 'XADD new IDMPAUTO p * f v', 'XIDMPRECORD k p i 1']),
  ...each([STREAM], ['XCFGSET k IDMP-MAXSIZE 5']),
];

export const writeCases = [keyCases, stringCases, listCases, setCases, hashCases, sortedSetCases, streamCases].flat();

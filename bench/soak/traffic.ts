import type { Random } from '../../src/structures/random.ts';

export type Command = (string | number)[];

const NAMES_IN_USE = 3000;
/** After so many draws one name retires and a new one comes into use. */
const DRAWS_PER_NAME = 20;
const DRAWS_PER_INDEX = 20_000;
const VALUE_BYTES = [8, 8, 8, 30, 30, 64, 64, 200, 200, 1000, 4000];
const SKETCHES = ['cuckoo', 'counts', 'leaders', 'digest'];
/** Creating a sketch that exists is an error, and so is adding to a filter that is full. */
const SKETCHING = `
  redis.pcall('CF.ADD', KEYS[1], ARGV[1])
  if ARGV[2] % 2 == 0 then redis.call('CF.DEL', KEYS[1], ARGV[1]) end
  redis.pcall('CMS.INITBYDIM', KEYS[2], 200, 4)
  redis.call('CMS.INCRBY', KEYS[2], ARGV[1], 1)
  redis.pcall('TOPK.RESERVE', KEYS[3], 10)
  redis.call('TOPK.ADD', KEYS[3], ARGV[1])
  redis.pcall('TDIGEST.CREATE', KEYS[4], 'COMPRESSION', 20)
  redis.call('TDIGEST.ADD', KEYS[4], ARGV[2])
  return redis.call('TDIGEST.QUANTILE', KEYS[4], 0.99)`;
const RATE_LIMITER = `
  local count = redis.call('INCR', KEYS[1])
  if count == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[1]) end
  return cjson.encode({ count = count, ttl = redis.call('PTTL', KEYS[1]) })`;

/**
 * Draws what an application might send. The names of keys, channels and scripts drift, so whatever
 * a server keeps for a name that has gone out of use shows as growth.
 */
export class Traffic {
  readonly #random: Random;
  #draws = 0;
  /** Each is a command, or a few that belong together. */
  readonly #kinds: (() => Command[])[] = [
    () => [['SET', this.name('string'), this.#value()]],
    () => [['SET', `once:${this.#draws}`, this.#rarely(500) ? 'v'.repeat(200_000) : this.#value()]],
    () => [['SET', `brief:${this.#draws}`, this.#value(), 'PX', this.#ttlMs()]],
    () => [['GET', this.name('string')]],
    () => [['MGET', this.name('string'), this.name('string'), this.name('counter')]],
    () => [['APPEND', this.name('string'), this.#member()]],
    () => [['INCR', this.name('counter')]],
    () => [['SETBIT', this.name('bitmap'), this.#random.below(20_000), 1]],
    () => [['PFADD', this.name('visitors'), ...this.#some(() => [this.#draws + this.#member()])]],
    () => [['BF.ADD', this.name('seen'), this.#member()]],
    () => [['EVAL', SKETCHING, 4, ...SKETCHES.map((kind) => this.name(kind)), this.#member(), this.#ttlMs()]],
    () => [['GEOADD', this.name('places'), this.#random.fraction(), this.#random.fraction(), this.#member()]],
    () => [['GEOSEARCH', this.name('places'), 'FROMLONLAT', 0.5, 0.5, 'BYRADIUS', 30, 'km', 'ASC']],
    () => [['HSET', this.name('hash'), ...this.#some(() => [this.#member(), this.#member()])]],
    () => [['HPEXPIRE', this.name('hash'), this.#ttlMs(), 'FIELDS', 2, this.#member(), this.#member()]],
    () => [['HGETALL', this.name('hash')]],
    () => [['SADD', this.name('set'), ...this.#some(() => [this.#member()])]],
    () => [['SPOP', this.name('set')]],
    () => [['SINTERSTORE', this.name('set'), this.name('set'), this.name('set')]],
    () => [['ZADD', this.name('zset'), ...this.#some(() => [this.#random.below(1000), this.#member()])]],
    () => [['ZRANGE', this.name('zset'), 0, 9, 'WITHSCORES']],
    () => [['ZPOPMIN', this.name('zset')]],
    () => [['RPUSH', this.name('list'), ...this.#some(() => [this.#member()])]],
    () => [['LMOVE', this.name('list'), this.name('list'), 'LEFT', 'RIGHT']],
    () => [['SORT', this.name('list'), 'ALPHA', 'LIMIT', 0, 5]],
    () => this.#documentWork(this.name('document')),
    () => this.#seriesWork(this.name('series')),
    () => this.#vectorWork(this.name('vectors')),
    () => this.#searchWork(this.name('article')),
    () => this.#streamWork(this.name('stream')),
    () => [['PEXPIRE', this.name(this.#pick(['hash', 'set', 'zset', 'list', 'stream'])), this.#ttlMs()]],
    () => [['UNLINK', this.name(this.#pick(['string', 'hash', 'zset']))]],
    () => [['EVAL', RATE_LIMITER, 1, this.name('limit'), this.#ttlMs()]],
    () => [this.#rarely(50) ? ['EVAL', `return ${this.#draws}`, 0] : ['SCAN', this.#random.below(2 ** 16)]],
    () => [['PUBLISH', this.name('channel'), this.#value()]],
    () => [this.#rarely(4) ? ['LPUSH', 'jobs', this.#member()] : ['LTRIM', 'jobs', 0, 999]],
    () => this.#transaction(this.name('counter')),
  ];

  constructor(random: Random) {
    this.#random = random;
  }

  next(): Command[] {
    this.#draws++;
    return this.#pick(this.#kinds)();
  }

  /** The oldest names in use are drawn far more often, so some collections grow large. */
  name(kind: string): string {
    return `${kind}:${Math.floor(this.#draws / DRAWS_PER_NAME + NAMES_IN_USE * this.#random.fraction() ** 4)}`;
  }

  /** What a client does that then goes away, mostly without cleaning up. */
  visit(): Command[] {
    const ending = this.#pick<Command[]>([
      [['SUBSCRIBE', this.name('channel'), this.name('channel')]],
      [['PSUBSCRIBE', `${this.name('channel')}*`, '__keyevent@0__:e*']],
      [['BLPOP', this.name('list'), this.name('nothing'), 0]],
      [['BZPOPMIN', this.name('nothing'), 0.05]],
      [['XREAD', 'BLOCK', 0, 'STREAMS', this.name('stream'), '$']],
      [['WATCH', this.name('counter')], ['MULTI'], ['SET', this.name('string'), this.#value()]],
      [
        ['CLIENT', 'TRACKING', 'ON'],
        ['GET', this.name('string')],
      ],
      [['CLIENT', 'TRACKING', 'ON', 'BCAST', 'PREFIX', this.name('string')]],
      [['WAIT', 1, 0]],
      [['QUIT']],
    ]);
    return [['HELLO', 3, 'SETNAME', this.name('visitor')], ...this.next(), ...ending];
  }

  #streamWork(key: string): Command[] {
    return [
      ['MULTI'],
      ['XGROUP', 'CREATE', key, 'workers', 0, 'MKSTREAM'],
      ['XADD', key, 'MAXLEN', '~', 200, '*', 'job', this.#member()],
      ['XREADGROUP', 'GROUP', 'workers', `worker:${this.#random.below(4)}`, 'STREAMS', key, '>'],
      ['XAUTOCLAIM', key, 'workers', 'rescuer', 1000, 0, 'COUNT', 2, 'JUSTID'],
      ['EXEC'],
    ];
  }

  #documentWork(key: string): Command[] {
    return [
      ['MULTI'],
      ['JSON.SET', key, '$', '{"visits":0,"log":[],"members":{}}', 'NX'],
      ['JSON.NUMINCRBY', key, '$.visits', 1],
      ['JSON.ARRAPPEND', key, '$.log', JSON.stringify(this.#value())],
      ['JSON.ARRTRIM', key, '$.log', -20, -1],
      ['JSON.MERGE', key, '$.members', JSON.stringify({ [this.#member()]: this.#draws, [this.#member()]: null })],
      ['JSON.GET', key, `$.log[?(@=~"^v{${this.#random.below(40)}}$")]`, `$.members.${this.#member()}`],
      ['EXEC'],
    ];
  }

  #seriesWork(key: string): Command[] {
    const options = ['RETENTION', 5000, 'CHUNK_SIZE', 128, 'DUPLICATE_POLICY', 'LAST', 'LABELS', 'sensor', key];
    const time = 5000 + this.#draws;
    return [
      ['MULTI'],
      ['TS.ADD', key, time, this.#random.fraction(), ...options],
      ['TS.ADD', key, time - this.#random.below(100), 1, ...options],
      ['TS.ADD', `${key}:mean`, time, 0, ...options],
      ['TS.CREATERULE', key, `${key}:mean`, 'AGGREGATION', 'avg', 500],
      `TS.MRANGE - + AGGREGATION twa 1000 FILTER sensor=${key} GROUPBY sensor REDUCE max`.split(' '),
      ['EXEC'],
    ];
  }

  #vectorWork(key: string): Command[] {
    const vector = ['VALUES', 4, ...Array.from({ length: 4 }, () => this.#random.below(100) - 50)];
    return [
      ['VADD', key, ...vector, this.#member(), 'EF', 20, 'SETATTR', JSON.stringify({ draw: this.#draws })],
      ['VSIM', key, ...vector, 'FILTER', `.draw % ${1 + this.#random.below(9)} == 0`],
      ['VREM', key, this.#member()],
    ];
  }

  #searchWork(key: string): Command[] {
    const index = `index:${Math.floor(this.#draws / DRAWS_PER_INDEX)}`;
    const schema = 'text TEXT tag TAG rank NUMERIC v VECTOR HNSW 6 TYPE UINT8 DIM 2 DISTANCE_METRIC L2'.split(' ');
    const vector = String(10 + this.#random.below(90));
    const create = `return redis.pcall('FT.CREATE', unpack(ARGV)) and 1`;
    return [
      ['EVAL', create, 0, index, 'PREFIX', 1, key.slice(0, -3), 'TEMPORARY', 5, 'SCHEMA', ...schema],
      ['HSET', key, 'text', `${this.#member()} draw${this.#draws}s`, 'tag', key, 'rank', this.#draws, 'v', vector],
      ['FT.SEARCH', index, `${this.#random.below(400)} | @rank:[${this.#draws - 500} inf]`],
      ['FT.AGGREGATE', index, '*=>[KNN 5 @v $v]', 'PARAMS', 2, 'v', vector, 'DIALECT', 2],
      ['FT.SUGADD', this.name('hints'), this.#member(), 1, 'INCR'],
    ];
  }

  #transaction(key: string): Command[] {
    return [['WATCH', key], ['MULTI'], ['INCRBY', key, 5], ['HINCRBY', this.name('hash'), 'total', 5], ['EXEC']];
  }

  #some(make: () => Command): Command {
    return Array.from({ length: 1 + this.#random.below(this.#rarely(20) ? 150 : 4) }, make).flat();
  }

  #member(): string {
    return `member:${this.#random.below(400)}`;
  }

  #value(): string {
    return 'v'.repeat(1 + this.#random.below(this.#pick(VALUE_BYTES) * 2));
  }

  #ttlMs(): number {
    return 1 + this.#random.below(20_000);
  }

  #rarely(oneIn: number): boolean {
    return this.#random.below(oneIn) === 0;
  }

  #pick<T>(choices: readonly T[]): T {
    return choices[this.#random.below(choices.length)];
  }
}

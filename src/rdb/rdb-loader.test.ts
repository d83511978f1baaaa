import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { recordedFile, testWithRecordings } from '../../test/support/recordings.ts';
import { load, loaderFor, NEWER_DATA, sampleData, save, stateOf } from '../../test/support/snapshots.ts';
import { testServer } from '../../test/support/test-server.ts';
import { RdbError } from '../codec/rdb-error.ts';
import { Random } from '../structures/random.ts';
import { RdbFormat } from './rdb-format.ts';

const emptyServer = (...config: string[]) => testServer({ replays: false, config });

function filledServer(size: number, ...more: (string | number)[][]) {
  const server = emptyServer();
  for (const command of [...sampleData(size), ...more]) expect(server.run(...command)).not.toBeInstanceOf(Error);
  return server;
}

/** A file without a checksum. */
const fileOf = (header: string, records: string) => Buffer.from(`${header}${records}\xff${'\0'.repeat(8)}`, 'latin1');

test.each([1, 7, 4096])('every type comes back from chunks of %i bytes, in its encoding', (chunkBytes) => {
  const source = filledServer(600, ...NEWER_DATA, ['SELECT', 5], ['SET', 'other', 1], ['SELECT', 0]);
  const target = emptyServer();
  load(target.engine, save(source.engine), {}, chunkBytes);
  expect(stateOf(target.engine)).toEqual(stateOf(source.engine));
  for (const key of source.run('KEYS', '*') as string[])
    expect(target.run('OBJECT', 'ENCODING', key), key).toBe(source.run('OBJECT', 'ENCODING', key));
});

test('the version is 10, or 12 while a hash field has a TTL', () => {
  const { engine, run } = filledServer(5, ['HEXPIRE', 'small hash', 100, 'FIELDS', 1, 'a']);
  expect(save(engine).toString('latin1', 0, 9)).toBe('REDIS0012');
  run('HPERSIST', 'small hash', 'FIELDS', 1, 'a');
  expect(load(emptyServer().engine, save(engine)).version).toBe(10);
});

test('compact values are converted by the current thresholds', () => {
  const limits = ['hash-max-listpack-entries', 'zset-max-listpack-entries', 'set-max-intset-entries'];
  const { engine, run } = emptyServer(
    ...[...limits, 'set-max-listpack-entries', 'list-max-listpack-size'].map((name) => `${name} 1`),
  );
  load(engine, save(filledServer(5).engine));
  const encodings = ['small hash', 'small zset', 'intset', 'small list'].map((key) => run('OBJECT', 'ENCODING', key));
  expect(encodings).toEqual(['hashtable', 'skiplist', 'hashtable', 'quicklist']);
});

test('AUX fields, functions and the bytes after the RDB are handed over', () => {
  const file = save(filledServer(5).engine, new RdbFormat({ aux: { ctime: 12 }, functions: ['source'] }));
  const heard: string[] = [];
  const loader = load(emptyServer().engine, Buffer.concat([file, Buffer.from('*1\r\n')]), {
    onAux: (name, value) => heard.push(`${name}=${value}`),
    onFunctionLibrary: (source) => heard.push(source),
  });
  expect([heard, loader.offset, loader.rest().toString()]).toEqual([['ctime=12', 'source'], file.length, '*1\r\n']);
});

test('expired keys are dropped only on request', () => {
  const file = fileOf('REDIS0009', '\xfc\x05\0\0\0\0\0\0\0\0\x01k\x01v');
  expect(load(emptyServer().engine, file).counts).toMatchObject({ loaded: 1, expired: 0 });
  expect(load(emptyServer().engine, file, { dropsExpiredBeforeMs: 6 }).counts).toMatchObject({ loaded: 0, expired: 1 });
});

test.each([
  ['evictsByIdleTime', 'IDLETIME', 'idleSeconds'],
  ['countsFrequency', 'FREQ', 'frequency'],
] as const)('access data is kept where the server %s', (policy, option, measure) => {
  const [source, target] = [emptyServer(), emptyServer()];
  const [saved, loaded] = [source, target].map(({ engine }) => engine.keyspace.gate.access);
  saved[policy] = loaded[policy] = true;
  source.run('SET', 'k', 'v');
  source.run('RESTORE', 'k', 0, source.run('DUMP', 'k') as string, 'REPLACE', option, 77);
  load(target.engine, save(source.engine, new RdbFormat({ access: saved })));
  const measures: number[] = [];
  target.engine.keyspace.databases[0].walk.forEach((_key, value) => void measures.push(loaded[`${measure}Of`](value)));
  expect(measures).toEqual([77]);
});

test('loading stops inside a huge value when time is up, and can be given up there', () => {
  const source = emptyServer();
  source.run('SADD', 'set', ...Array.from({ length: 5000 }, (_, i) => i));
  const target = emptyServer();
  const loader = loaderFor(target.engine);
  loader.push(save(source.engine));
  expect([loader.run(() => false), loader.run(() => false), target.run('DBSIZE')]).toEqual([
    'out-of-time',
    'out-of-time',
    0,
  ]);
  loader.abort();
});

test("Valkey 9's hashes with TTLs and Redis 8's streams load", () => {
  const { engine, run } = emptyServer();
  load(engine, fileOf('VALKEY080', `\x16\x01h\x02\x01a\x01x${'\xff'.repeat(8)}\x01b\x01y\0\0\0\0\0\x10\0\0`));
  expect(run('HPEXPIRETIME', 'h', 'FIELDS', 2, 'a', 'b')).toEqual([-1, 2 ** 44]);
  load(engine, fileOf('REDIS0013', '\x1a\x01s\0\0\x05\x01\0\0\0\0\x01\0\x20\x20\x01\x01p\x01\x01i\x05\x01\x01\0'));
  expect(run('XADD', 's', '5-*', 'a', 1)).toBe('5-2');
});

test.each([
  ['a later version of Redis', fileOf('REDIS0031', '\0\x01k\x01v')],
  ['a later version of Valkey', fileOf('VALKEY093', '\0\x01k\x01v')],
  ['metadata that its module can do without', fileOf('REDIS0013', '\xf3\x01\x01abc\x05\x01m\x02\x07\0\0\x01k\x01v')],
  ["Valkey's note of a slot migration", fileOf('VALKEY080', '\xf3\x03job\x02\0\x05\x07\x09\0\x01k\x01v')],
])('a file with %s loads', (_, file) => {
  const { engine, run } = emptyServer();
  load(engine, file, {}, 1);
  expect(run('GET k')).toBe('v');
});

testWithRecordings('the smallest files of Redis 8.8 load', () => {
  for (const name of ['version-14-one-string.rdb', 'empty-search-marker-one-string.rdb']) {
    const { engine, run } = emptyServer();
    load(engine, recordedFile(name));
    expect(run('GET k'), name).toBe('v');
  }
});

test.each([
  ['wrong signature at offset 0', fileOf('RADIS0009', '')],
  ["can't handle RDB format version 0 at offset 0", fileOf('REDIS0000', '')],
  ['unknown type 29 of the key "k" at offset 9', fileOf('REDIS0015', '\x1d\x01k')],
  ['unknown type 24 of the key "k" at offset 9', fileOf('VALKEY081', '\x18\x01k')],
  ['metadata that an unknown module needs', fileOf('REDIS0013', '\xf3\x01\0abc\0\0\x01k\x01v')],
  ['unknown type 99 of the key "k" at offset 9', fileOf('REDIS0010', 'c\x01k')],
  ['duplicate key "k" at offset 14', fileOf('REDIS0010', '\0\x01k\x01v\0\x01k\x01v')],
  ['duplicate set member at offset 15', fileOf('REDIS0010', '\x02\x01k\x02\x01a\x01a')],
  ['database 16, but the server is configured with 16', fileOf('REDIS0010', '\xfe\x10')],
  ["unknown module type 'QeJSON-RL'", fileOf('REDIS0010', '\x07\x01k\x81\x41\xe2\x52\x38\xdf\x91\x2c\x03')],
  ['wrong RDB checksum at offset 9', Buffer.from('REDIS0010\xff12345678', 'latin1')],
  ['unexpected end of file at offset 9', fileOf('REDIS0010', '\0\x01k\x80\x70\0\0\0')],
])('a bad file is refused: %s', (message, file) => {
  expect(() => load(emptyServer().engine, file)).toThrow(message);
});

test('an announced size takes no more memory than the keys that arrive warrant', () => {
  const { engine, run } = emptyServer();
  load(engine, fileOf('REDIS0010', '\xfe\0\xfb\x80\x7f\xff\xff\xff\0\0\x01a\x01v\0\x01b\x01v'));
  expect([run('MGET a b'), engine.keyspace.databases[0].keys.overheadBytes < 1024]).toEqual([['v', 'v'], true]);
});

test('the keys before a fault stay, and a duplicate is reported ahead of any later fault', () => {
  const { engine, run } = emptyServer();
  const file = fileOf('REDIS0010', '\0\x01k\x01v\0\x01k\x01w\0\x05later\x01vc');
  expect(() => load(engine, file)).toThrow('duplicate key "k" at offset 14');
  expect(run('MGET k later')).toEqual(['v', null]);
});

/** Damages a file over and over. Each must be refused, or give data that survives another round. */
function fuzz(file: Buffer, rounds: number) {
  const random = new Random(1, 2, 3, file.length);
  const [first, second] = [emptyServer(), emptyServer()];
  for (let round = 0; round < rounds; round++) {
    const damaged = Buffer.from(file);
    for (let i = random.below(2); i >= 0; i--)
      damaged[random.below(file.length)] += [1, -1, random.below(256)][random.below(3)];
    for (const { run } of [first, second]) run('FLUSHALL');
    try {
      load(first.engine, damaged, { verifiesChecksum: false }, 1 + random.below(file.length));
    } catch (error) {
      expect(error).toBeInstanceOf(RdbError);
      continue;
    }
    load(second.engine, save(first.engine));
    expect(stateOf(second.engine)).toEqual(stateOf(first.engine));
  }
}

test('a damaged file is refused or loads as sound data', () => {
  fuzz(save(filledServer(6, ...NEWER_DATA).engine, new RdbFormat({ compresses: false })), 500);
});

const SAMPLES = new URL('../../../shared/data/rdb/', import.meta.url);

describe.skipIf(!existsSync(SAMPLES))('files from other versions of Redis', () => {
  const read = (name: string) => readFileSync(new URL(name, SAMPLES));
  const expected: Record<string, { version: number; keys: number; digest: string }> = existsSync(SAMPLES)
    ? JSON.parse(read('expected.json').toString())
    : {};

  test.each(Object.entries(expected))('%s loads with its digest', (name, facts) => {
    const { engine, run } = emptyServer();
    const loader = load(engine, read(name), { dropsExpiredBeforeMs: Date.now() }, 1000);
    expect({ version: loader.version, keys: loader.counts.loaded, digest: run('DEBUG', 'DIGEST') }).toEqual(facts);
  });

  test('damaged ones are refused or load as sound data', () => {
    for (const file of Object.keys(expected).map(read)) if (file.length < 2000) fuzz(file, 60);
  });
});

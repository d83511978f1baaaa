import { expect, test } from 'vitest';
import { NEWER_DATA, sampleData, stateOf } from '../../../test/support/snapshots.ts';
import { testServer } from '../../../test/support/test-server.ts';
import { ByteBuffer } from '../../protocol/byte-buffer.ts';
import { FOOTER_BYTES, writeFooter } from '../../rdb/payload.ts';
import { Random } from '../../structures/random.ts';

function payloadOf(body: string, version = 10): Buffer {
  const out = new ByteBuffer();
  out.appendText(body);
  writeFooter(out, version);
  return out.contents().toBuffer();
}

function filledServer(size: number) {
  const server = testServer();
  for (const command of [...sampleData(size), ...NEWER_DATA]) server.run(...command);
  const dump = (key: string) => Buffer.from(server.run('DUMP', key) as string, 'latin1');
  return { ...server, dump, keys: server.run('KEYS', '*') as string[] };
}

const VALUE = payloadOf('\0\x01v');
const BAD_FORMAT = new Error('ERR Bad data format');

test('RESTORE brings back what DUMP gave, for every type', () => {
  const { engine, run, dump, keys } = filledServer(600);
  const before = stateOf(engine);
  for (const key of keys) {
    const expiresAtMs = Math.max(0, Number(run('PEXPIRETIME', key)));
    expect(run('RESTORE', key, expiresAtMs, dump(key), 'REPLACE', 'ABSTTL')).toBe('OK');
  }
  expect(stateOf(engine)).toEqual(before);
  expect(run('DUMP', 'missing')).toBeNull();
});

test('a hash with field TTLs is propagated in commands that both Redis and Valkey have', () => {
  const { run, effects } = testServer();
  run('HSET h a 1');
  run('HSETEX h PXAT 4000000000000 FIELDS 1 b 2');
  const payload = Buffer.from(run('DUMP h') as string, 'latin1');
  effects();
  run('RESTORE', 'copy', 4_100_000_000_000, payload, 'ABSTTL');
  expect(effects()).toEqual([
    'MULTI',
    'UNLINK copy',
    'HSET copy b 2 a 1',
    'HPEXPIREAT copy 4000000000000 FIELDS 1 b',
    'PEXPIREAT copy 4100000000000',
    'EXEC',
  ]);
});

test('a payload may go without a checksum, and one whose time is past counts as expired', () => {
  const { run } = testServer();
  const unchecked = Buffer.from(VALUE).fill(0, VALUE.length - 8);
  expect([run('RESTORE', 'k', 0, unchecked), run('GET k')]).toEqual(['OK', 'v']);
  expect([run('RESTORE', 'k', 1, VALUE, 'REPLACE', 'ABSTTL'), run('EXISTS k')]).toEqual(['OK', 0]);
  expect(run('INFO stats')).toContain('expired_keys:1\r');
});

test("a payload is Redis's, byte for byte", () => {
  const { run } = testServer();
  run('SET', 'k', 10);
  expect(run('DUMP', 'k')).toBe('\0\xc0\n\n\0n\x9fWE\x0e\xaec\xbb');
});

test('a relative TTL is propagated as absolute, and one that is past deletes the key', () => {
  const { run, effects, time } = testServer();
  run('RESTORE', 'k', 500, VALUE);
  run('RESTORE', 'k', 1, VALUE, 'ABSTTL', 'REPLACE');
  expect(effects()).toEqual([`RESTORE k ${time.clock.nowMs() + 500} ${VALUE.toString('latin1')} ABSTTL`, 'DEL k']);
});

test("a payload's optional key metadata is left out", () => {
  const { run } = testServer();
  expect(run('RESTORE', 'k', 0, payloadOf('\xf3\x01\x09\xf5\xc4(\x05\x05hello\0\0\x01v', 13))).toBe('OK');
  expect(run('GET k')).toBe('v');
});

test.each([11, 14, 31, 80])('a payload of version %i is propagated in version 10', (version) => {
  const { run, effects } = testServer();
  run('RESTORE', 'k', 0, payloadOf('\x14\x0a\x0a\0\0\0\x01\0\x81a\x02\xff', version));
  expect(effects()).toEqual([`RESTORE k 0 ${payloadOf('\x02\x01\x01a').toString('latin1')}`]);
});

test.each([
  ['BUSYKEY Target key name already exists.', [0, VALUE]],
  ['ERR Invalid TTL value, must be >= 0', [-1, VALUE, 'REPLACE']],
  ['ERR Invalid IDLETIME value, must be >= 0', [0, VALUE, 'IDLETIME', -1]],
  ['ERR Invalid FREQ value, must be >= 0 and <= 255', [0, VALUE, 'FREQ', 256]],
  ['ERR syntax error', [0, VALUE, 'FREQ', 1, 'IDLETIME', 1]],
  ['ERR DUMP payload version or checksum are wrong', [0, `${VALUE.toString('latin1')}x`, 'REPLACE']],
  ['ERR Bad data format', [0, payloadOf('\x1d\x01v', 15), 'REPLACE']],
])('a refused RESTORE leaves the key alone: %s', (message, rest) => {
  const { run } = testServer();
  run('SET', 'k', 'old');
  expect([run('RESTORE', 'k', ...rest), run('GET', 'k')]).toEqual([new Error(message), 'old']);
});

test.each([
  ['a length beyond its bytes', '\0\x80\x70\0\0\0'],
  ['a count beyond its elements', '\x02\x81\0\0\x10\0\0\0\0\0\x01a'],
  ['compressed bytes that claim a huge length', '\0\xc3\x02\x80\x70\0\0\0\0a'],
  ['no elements', '\x02\0'],
  ['a field twice in a listpack', '\x10\x0f\x0f\0\0\0\x04\0\x01\x01\x02\x01\x01\x01\x03\x01\xff'],
  ['a field twice, in two spellings', '\x10\x10\x10\0\0\0\x04\0\x01\x01\x02\x01\x811\x02\x03\x01\xff'],
  ['a field without a value', '\x10\x09\x09\0\0\0\x01\0\x01\x01\xff'],
  ['a score that is no number', '\x05\x01\x01a\0\0\0\0\0\0\xf8\x7f'],
  ['an intset out of order', '\x0b\x0c\x02\0\0\0\x02\0\0\0\x02\0\x01\0'],
])('a payload with %s is refused', (_name, body) => {
  expect(testServer().run('RESTORE', 'k', 0, payloadOf(body))).toEqual(BAD_FORMAT);
});

test("a sorted set's listpack is put in order, with its scores spelled as replies spell them", () => {
  const { run } = testServer();
  run('RESTORE', 'k', 0, payloadOf('\x11\x15\x15\0\0\0\x04\0\x81a\x02\x842.50\x05\x81b\x02\x01\x01\xff'));
  expect(run('ZRANGE', 'k', 0, -1, 'WITHSCORES')).toEqual(['b', '1', 'a', '2.5']);
});

test('a damaged payload is refused or gives a value that can be dumped and restored', () => {
  const { run, dump, keys } = filledServer(6);
  run('CONFIG', 'SET', 'rdbcompression', 'no');
  const random = new Random(4, 3, 2, 1);
  const bodies = keys.map((key) => dump(key).subarray(0, -FOOTER_BYTES));
  for (let round = 0; round < 1000; round++) {
    const body = Buffer.from(bodies[random.below(bodies.length)]);
    body[random.below(body.length)] += [1, -1, random.below(256)][random.below(3)];
    const reply = run('RESTORE', 'k', 0, payloadOf(body.toString('latin1')), 'REPLACE');
    if (reply !== 'OK') expect(reply).toEqual(BAD_FORMAT);
    else if (run('EXISTS', 'k')) {
      run('RESTORE', 'twin', 0, dump('k'), 'REPLACE');
      expect(run('DEBUG', 'DIGEST-VALUE', 'twin')).toEqual(run('DEBUG', 'DIGEST-VALUE', 'k'));
    }
  }
});

test("DEBUG OBJECT shows the serialized length and a quicklist's nodes", () => {
  const { run } = testServer({ config: ['list-max-listpack-size 2'] });
  run('RPUSH', 'list', 'a', 'b', 'c');
  expect(run('DEBUG', 'OBJECT', 'list')).toMatch(
    /serializedlength:28 .* ql_nodes:2 ql_avg_node:1.50 ql_listpack_max:2 ql_compressed:0 ql_uncompressed_size:23$/,
  );
});

import { describe, expect, test } from 'vitest';
import { Random } from '../src/structures/random.ts';
import { describeWithRedis } from './support/interop.ts';
import { follow, type Node, start, untilCaughtUp } from './support/replication-nodes.ts';
import { type Executable, REDIS, RESPITE } from './support/server-process.ts';

// REDIS_8_SERVER  a redis-server of 8.6 or later
// VALKEY_SERVER   a valkey-server of 9.0 or later
const { REDIS_8_SERVER, VALKEY_SERVER } = process.env;

/** In each line, N is a small random number. IDs lie ahead of the clock, so that no producer's message expires. */
const ID = '4000000000000-N';
const GROUP_WRITES = [
  ...Array(3).fill('XADD s 4000000000000-* f N'),
  'XGROUP CREATE s g 0',
  'XGROUP CREATE s h 0',
  'XREADGROUP GROUP g cN COUNT 3 STREAMS s >',
  'XREADGROUP GROUP h c COUNT 3 STREAMS s >',
  `XACK s h ${ID} ${ID}`,
];
/** What respite propagates in commands that Redis 7.0 has. */
const PORTABLE_WRITES = [
  ...GROUP_WRITES,
  `XDELEX s DELREF IDS 1 ${ID}`,
  `XACKDEL s g ACKED IDS 2 ${ID} ${ID}`,
  'XREADGROUP GROUP g c CLAIM 0 COUNT 2 STREAMS s >',
  'XADD s DELREF MAXLEN 90 4000000000000-* f v',
];
const FIELD_TTL_WRITES = [
  'HSET h fN v',
  'HSETEX h EX 100N FIELDS 1 fN N',
  'HSETEX h FXX KEEPTTL FIELDS 1 fN N',
  'HEXPIRE h 200N GT FIELDS 2 fN fN',
  'HEXPIRE h 0 FIELDS 1 fN',
  'HGETEX h PX 300000N FIELDS 1 fN',
  'HGETEX h PERSIST FIELDS 1 fN',
  'HPERSIST h FIELDS 1 fN',
  'HGETDEL h FIELDS 1 fN',
  'HINCRBY h fN 1',
  'HINCRBYFLOAT h fN 0.5',
];
const REDIS_8_WRITES = [
  ...PORTABLE_WRITES,
  ...FIELD_TTL_WRITES,
  'XTRIM s MAXLEN 20 ACKED',
  'XADD s IDMP pN N * f v',
  'XADD s IDMP p N * f v',
];

async function write(node: Node, lines: string[], random: Random): Promise<void> {
  const draw = () => lines[random.below(lines.length)].replace(/(?<![A-Z])N\b/g, () => String(random.below(150)));
  // Some fail, as they would for any client.
  await Promise.allSettled(Array.from({ length: 600 }, () => node.call(...draw().split(' '))));
}

/** DEBUG DIGEST leaves out groups and producers, and each make digests field TTLs its own way. */
async function contentsOf({ call }: Node, lines: string[]): Promise<unknown[]> {
  const pending = async (group: string) =>
    ((await call('XPENDING', 's', group, '-', '+', 9999)) as unknown[][]).map(([id, owner, , count]) => [
      id,
      owner,
      count,
    ]);
  const contents: unknown[] = [await call('XRANGE', 's', '-', '+'), await pending('g'), await pending('h')];
  if (lines.includes(FIELD_TTL_WRITES[0])) {
    const fields = ((await call('HKEYS', 'h')) as string[]).sort();
    contents.push(fields, await call('HMGET', 'h', ...fields));
    contents.push(await call('HPEXPIRETIME', 'h', 'FIELDS', fields.length, ...fields));
  }
  if (lines === REDIS_8_WRITES) {
    const info = (await call('XINFO', 'STREAM', 's')) as unknown[];
    contents.push(info.slice(info.indexOf('last-generated-id'), info.indexOf('iids-duplicates')));
  }
  return contents;
}

function testFollowing(title: string, first: Executable, second: Executable, lines: string[]): void {
  test(`${title}, through a full sync and then the stream`, async () => {
    const random = new Random(1, 2, 3);
    const [master, replica] = await Promise.all([start(first), start(second)]);
    await master.call('XADD', 's', '4000000000000-0', 'f', 'v');
    await write(master, lines, random);
    await follow(replica, master);
    for (const isSynced of [false, true]) {
      if (isSynced) await write(master, lines, random);
      await untilCaughtUp(master, replica);
      expect(await contentsOf(replica, lines)).toEqual(await contentsOf(master, lines));
    }
    expect(await master.info()).toMatchObject({ sync_full: '1' });
  });
}

describeWithRedis('with any Redis', () => {
  testFollowing("it follows respite's new ways to delete and claim", RESPITE, REDIS, PORTABLE_WRITES);
});

describe.each([
  ['Redis 8 (needs REDIS_8_SERVER)', REDIS_8_SERVER, REDIS_8_WRITES],
  ['Valkey 9 (needs VALKEY_SERVER)', VALKEY_SERVER, [...GROUP_WRITES, ...FIELD_TTL_WRITES]],
])('with %s', (_, program, lines) => {
  describe.skipIf(!program)('replication', () => {
    testFollowing('respite follows', [program as string], RESPITE, lines);
    testFollowing('respite leads', RESPITE, [program as string], lines);
  });
});

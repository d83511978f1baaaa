import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeWithPeers } from '../support/peers.ts';
import { follow, type Node, PATIENCE, start } from '../support/replication-nodes.ts';
import { scratchDirectory } from '../support/scratch-directory.ts';
import { type Executable, RESPITE } from '../support/server-process.ts';
import { contentsOf, expectSameContents, forEachKey } from './contents.ts';
import { bytesOf, RandomWrites, USAGES, type Usage } from './random-writes.ts';

// Holds the table in docs/compatibility.md to what the servers do. PEER_SEED chooses other random writes.

const SEED = Number(process.env.PEER_SEED ?? 1);
/** The table's rows, in their order. */
const ROWS: [Usage, RegExp][] = [
  [USAGES.plain, /commands of Redis 7\.0/],
  [USAGES.newerCommands, /MSETEX/],
  [USAGES.fieldTtls, /hash field/],
  [USAGES.idempotence, /IDMP/],
  [USAGES.releases, /XNACK/],
  [USAGES.arrays, /arrays/],
];
const REFUSAL = /Can't handle RDB format version|DUMP payload version/;
// Under everysec, Redis may put off writing its log while a sync is slow.
const LOGGING = ['--appendonly', 'yes', '--appendfsync', 'no'];

const page = readFileSync(new URL('../../docs/compatibility.md', import.meta.url), 'utf8');
const [heading, , ...rows] = (/^## Moving in and out\n[^|]*((?:\|.*\n)+)/m.exec(page)?.[1] ?? '')
  .trim()
  .split('\n')
  .map((line) => line.split(/ *\| */).slice(1, -1));

/** Each way for data to leave a server. It rejects if the other server refuses the data, or ends up with other data. */
const WAYS: Record<string, (source: Node, target: Executable, writes: RandomWrites) => Promise<void>> = {
  async dump(source, target) {
    await source.call('SAVE');
    await expectLoaded(source, target, 'dump.rdb', []);
  },

  async AOF(source, target, writes) {
    await source.call('BGREWRITEAOF');
    await expect
      .poll(source.info, PATIENCE)
      .toMatchObject({ aof_rewrite_in_progress: '0', aof_rewrite_scheduled: '0' });
    await writeAndRestore(source, writes);
    await expectLoaded(source, target, 'appendonlydir', LOGGING);
  },

  async payloads(source, target) {
    const copy = await start(target);
    await forEachKey([source, copy], (key) => restore(source, copy, key));
    expect(await contentsOf(copy)).toEqual(await contentsOf(source));
  },

  async replication(source, target, writes) {
    const replica = await start(target, { args: ['--propagation-error-behavior', 'ignore'] });
    await follow(replica, source);
    await replica.server.waitForLog(new RegExp(`Finished with success|${REFUSAL.source}`));
    if (REFUSAL.test(replica.server.log)) {
      await replica.server.stop('SIGKILL');
      throw new Error(replica.server.log);
    }
    await expectSameContents(source, replica);
    await writeAndRestore(source, writes);
    await expectSameContents(source, replica);
    expect(replica.server.log.match(/Finished with success/g)).toHaveLength(1);
  },
};

async function restore(source: Node, target: Node, key: Buffer): Promise<void> {
  const [payload, expiresAtMs] = await Promise.all([source.call('DUMP', key), source.call('PEXPIRETIME', key)]);
  await target.call(
    'RESTORE',
    key,
    Math.max(0, expiresAtMs as number),
    bytesOf(payload as string),
    'REPLACE',
    'ABSTTL',
  );
}

/** Every key is restored halfway, so that each type is also propagated whole. */
async function writeAndRestore(node: Node, writes: RandomWrites): Promise<void> {
  await writes.send(node);
  await forEachKey([node], (key) => restore(node, node, key));
  await writes.send(node);
}

async function expectLoaded(source: Node, target: Executable, name: string, args: string[]): Promise<void> {
  const dir = scratchDirectory();
  cpSync(join(source.server.dir, name), join(dir, name), { recursive: true });
  expect(await contentsOf(await start(target, { dir, args }))).toEqual(await contentsOf(source));
}

async function startWriting(executable: Executable, usage: Usage) {
  const [source, writes] = [await start(executable, { args: LOGGING }), new RandomWrites(SEED, [usage])];
  await writes.send(source);
  return { source, writes };
}

test('every row of the table is tried', () => {
  expect(rows.map(([label]) => label)).toEqual(ROWS.map(([, label]) => expect.stringMatching(label)));
});

describeWithPeers('with', ({ name, executable }) => {
  for (const [row, [usage, label]] of ROWS.entries()) {
    const cell = rows[row][heading.indexOf(name)];

    test(`it takes ${cell} from a respite that uses ${label.source}`, async () => {
      const { source, writes } = await startWriting(RESPITE, usage);
      for (const [way, hand] of Object.entries(WAYS)) {
        if (cell === 'everything' || cell.includes(way)) await hand(source, executable, writes);
        else await expect(hand(source, executable, writes), way).rejects.toThrow(REFUSAL);
      }
      const signature = readFileSync(join(source.server.dir, 'dump.rdb'), 'latin1').slice(0, 9);
      expect(signature).toBe(`REDIS00${rows[row][heading.indexOf('RDB version')]}`);
    });

    if (cell === 'nothing' || (name === 'Redis 7.0' && usage !== USAGES.plain)) continue;
    test(`respite takes everything from one that uses ${label.source}`, async () => {
      const { source, writes } = await startWriting(executable, usage);
      for (const hand of Object.values(WAYS)) await hand(source, RESPITE, writes);
    });
  }
});

import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { CommandPart } from '../src/protocol/encode-command.ts';
import { CommandFormat } from '../src/rdb/command-format.ts';
import { describeWithRedis } from './support/interop.ts';
import { plain } from './support/replies.ts';
import { scratchDirectory } from './support/scratch-directory.ts';
import { REDIS, startRedis } from './support/server-process.ts';
import { load, sampleData, save, TIMED_HASHES } from './support/snapshots.ts';
import { testServer } from './support/test-server.ts';

const hasFieldTtls = /v=(7\.[4-9]|[89])/.test(String(spawnSync(REDIS[0], ['--version']).stdout));
const DATA = [...sampleData(600), ...(hasFieldTtls ? TIMED_HASHES : [])];

async function redisIn(dir: string, ...args: string[]) {
  const redis = await startRedis({ dir, args: ['--enable-debug-command', 'yes', ...args] });
  onTestFinished(async () => void (await redis.stop()));
  const connection = await redis.connect();
  return async (...command: CommandPart[]) => plain(await connection.call(...command));
}

function filledServer(commands = DATA) {
  const server = testServer();
  for (const command of commands) server.run(...command);
  return server;
}

describeWithRedis('RDB and real Redis', () => {
  test.each([16, undefined])('Redis loads our file, with values frozen from %s bytes', async (hugeBytes) => {
    const { engine, run } = filledServer();
    const dir = scratchDirectory();
    writeFileSync(join(dir, 'dump.rdb'), save(engine, undefined, hugeBytes));
    const call = await redisIn(dir);
    expect(await call('DEBUG', 'DIGEST')).toBe(run('DEBUG', 'DIGEST'));
    expect(await call('XPENDING', 'stream', 'group')).toEqual(run('XPENDING', 'stream', 'group'));
  });

  test('Redis loads our commands', async () => {
    const { engine, run } = filledServer();
    const dir = scratchDirectory();
    writeFileSync(join(dir, 'appendonly.aof'), save(engine, new CommandFormat()));
    const call = await redisIn(dir, '--appendonly', 'yes');
    expect(await call('DEBUG', 'DIGEST')).toBe(run('DEBUG', 'DIGEST'));
    expect(await call('XINFO', 'GROUPS', 'stream')).toEqual(run('XINFO', 'GROUPS', 'stream'));
  });

  test('our file passes redis-check-rdb, Bloom filters included', () => {
    const { engine } = filledServer([...sampleData(600), ['BF.ADD', 'bloom', 'item']]);
    const file = join(scratchDirectory(), 'dump.rdb');
    writeFileSync(file, save(engine));
    expect(String(spawnSync('redis-check-rdb', [file]).stdout)).toMatch(/Checksum OK[\s\S]*RDB looks OK/);
  });

  test("we load Redis's file, and payloads pass both ways", async () => {
    const dir = scratchDirectory();
    const call = await redisIn(dir);
    for (const command of DATA) await call(...command);
    await call('SAVE');
    const digest = await call('DEBUG', 'DIGEST');
    const { engine, run } = testServer({ replays: false });
    load(engine, readFileSync(join(dir, 'dump.rdb')));
    expect(run('DEBUG', 'DIGEST')).toBe(digest);
    for (const key of run('KEYS', '*') as string[]) {
      const ttlMs = key === 'short' ? 1e9 : 0;
      await call('RESTORE', key, ttlMs, Buffer.from(run('DUMP', key) as string, 'latin1'), 'REPLACE');
      expect(run('RESTORE', key, ttlMs, (await call('DUMP', key)) as string, 'REPLACE')).toBe('OK');
    }
    expect([run('DEBUG', 'DIGEST'), await call('DEBUG', 'DIGEST')]).toEqual([digest, digest]);
  });
});

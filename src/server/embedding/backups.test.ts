import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { scratchDirectory } from '../../../test/support/scratch-directory.ts';
import { createServer } from '../../index.ts';

const SLOW_SNAPSHOTS = { 'rdb-key-save-delay': 1000 };

async function fill(server, count) {
  await server.call('MSET', ...Array.from({ length: count }, (_, i) => [`k${i}`, 'old']).flat());
}

test('a backup holds one moment, with TTLs, functions and every database, while writes go on', async () => {
  const dir = scratchDirectory();
  await using server = await createServer({ config: SLOW_SNAPSHOTS });
  await fill(server, 200);
  await server.call('FUNCTION', 'LOAD', "#!lua name=l\nredis.register_function('f', function() return 7 end)");
  await server.call('COPY', 'k0', 'elsewhere', 'DB', 3);
  void server.call('PEXPIREAT', 'k1', 4e12);
  const backup = server.backup(join(dir, 'dump.rdb'));
  // Its moment is when its temporary file appears.
  while (readdirSync(dir).length === 0) await setImmediate();
  await server.call('SET', 'k199', 'new');
  await server.call('FLUSHALL');
  expect(readdirSync(dir)).not.toContain('dump.rdb');
  await backup;
  expect(readdirSync(dir)).toEqual(['dump.rdb']);
  await using restored = await createServer({ dir });
  expect(await restored.call('INFO', 'keyspace')).toMatch(/db0:keys=200,.*db3:keys=1,/s);
  expect(await restored.call('GET', 'k199')).toBe('old');
  expect(await restored.call('PEXPIRETIME', 'k1')).toBe(4e12);
  expect(await restored.call('FCALL', 'f', 0)).toBe(7);
});

test("backups wait for a running save, and leave the server's own files alone", async () => {
  const [dir, path] = [scratchDirectory(), join(scratchDirectory(), 'backup.rdb')];
  await using server = await createServer({ dir, config: SLOW_SNAPSHOTS });
  await fill(server, 50);
  await server.call('BGSAVE');
  await Promise.all([server.backup(path), server.backup(path)]);
  expect(readFileSync(path, 'latin1')).toMatch(/^REDIS.*k49/s);
  for (const own of ['dump.rdb', 'appendonlydir/appendonly.aof.manifest'])
    await expect(server.backup(join(dir, own))).rejects.toThrow('keeps its own data');
});

test("the server's own files are known through a link too", async () => {
  const [dir, link] = [scratchDirectory(), join(scratchDirectory(), 'link')];
  symlinkSync(dir, link, 'junction');
  await using server = await createServer({ dir });
  for (const own of ['dump.rdb', 'appendonlydir/appendonly.aof.1.incr.aof'])
    await expect(server.backup(join(link, own))).rejects.toThrow('keeps its own data');
  await server.backup(join(link, 'backup.rdb'));
  expect(readdirSync(dir)).toContain('backup.rdb');
});

test('a backup rescues the data of a server whose directory is gone', async () => {
  const [dir, path] = [scratchDirectory(), join(scratchDirectory(), 'dump.rdb')];
  await using server = await createServer({ dir, config: { appendonly: 'no', save: '' } });
  await fill(server, 1);
  rmSync(dir, { recursive: true });
  await server.backup(path);
  expect(readFileSync(path, 'latin1')).toMatch(/^REDIS.*k0/s);
});

test('a backup that cannot be written leaves nothing behind, and the server takes writes', async () => {
  const dir = scratchDirectory();
  mkdirSync(join(dir, 'folder'));
  await using server = await createServer();
  for (const path of ['missing/backup.rdb', 'folder'])
    await expect(server.backup(join(dir, path))).rejects.toMatchObject({ code: 'RESPITE_SAVE_FAILED' });
  expect(readdirSync(dir)).toEqual(['folder']);
  expect(await server.call('SET', 'k', 1)).toBe('OK');
});

test('closing the server abandons a backup and keeps the older file', async () => {
  const dir = scratchDirectory();
  writeFileSync(join(dir, 'backup.rdb'), 'older');
  const server = await createServer({ config: { 'rdb-key-save-delay': 1e6 } });
  await fill(server, 100);
  const failure = server.backup(join(dir, 'backup.rdb')).catch((error) => error.code);
  await expect.poll(() => readdirSync(dir).length).toBe(2);
  await server.close();
  expect(readdirSync(dir)).toEqual(['backup.rdb']);
  expect(await failure).toBe('RESPITE_CLOSED');
  expect(readFileSync(join(dir, 'backup.rdb'), 'utf8')).toBe('older');
});

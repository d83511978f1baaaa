import { expect, test } from 'vitest';
import { AOF_DIRECTORY, DUMP, FIRST_INCREMENT, startedServer } from '../../test/support/disk-server.ts';
import { testServer } from '../../test/support/test-server.ts';

const LIBRARY = "#!lua name=lib\nredis.register_function('one', function() return 1 end)";

test.each(['SAVE', 'BGSAVE', 'BGREWRITEAOF', 'DEBUG RELOAD', 'CONFIG SET appendonly yes', 'CONFIG SET save "1 1"'])(
  'without a disk, %s says why it refuses',
  (command) => {
    expect(String(testServer().run(command))).toMatch(/ERR .*started without a dir/);
  },
);

test.each([
  ['DEBUG RELOAD', 'yes'],
  ['DEBUG LOADAOF', 'yes'],
  ['DEBUG LOADAOF', 'no'],
])('%s brings back keys and functions, with aof-use-rdb-preamble %s', async (command, preamble) => {
  const server = await startedServer([`aof-use-rdb-preamble ${preamble}`]);
  server.run('FUNCTION', 'LOAD', LIBRARY);
  for (const line of [
    'HSET h f v',
    'HEXPIRE h 99 FIELDS 1 f',
    'BF.ADD b x',
    'BGREWRITEAOF',
    'SELECT 3',
    'XADD s * f v',
  ])
    await server.call(line);
  const digest = server.run('DEBUG DIGEST');
  const size = server.info('aof_current_size');
  expect(await server.call(command)).toBe('OK');
  expect([server.run('DEBUG DIGEST'), server.run('FCALL one 0')]).toEqual([digest, 1]);
  expect(server.info('aof_current_size')).toBe(size);
});

test('SAVE works while a rewrite has the snapshot, and each keeps its own moment', async () => {
  const server = await startedServer(['rdb-key-save-delay 10000000']);
  server.run('DEBUG POPULATE 5000');
  await server.call('BGREWRITEAOF');
  server.run('INCR key:count');
  const digest = server.run('DEBUG DIGEST');
  server.client.write('CONFIG SET rdb-key-save-delay 0\r\nSAVE\r\n');
  await server.settle();
  expect([server.client.read(), server.info('aof_rewrite_in_progress')]).toEqual([['OK', 'OK'], 1]);
  await server.advance(100);
  expect(server.info('aof_rewrite_in_progress')).toBe(0);
  for (const config of ['appendonly no', 'appendonly yes'])
    expect((await startedServer([config], server.disk.after('kill'))).run('DEBUG DIGEST')).toBe(digest);
});

test('one snapshot runs at a time, and the next is scheduled', async () => {
  const server = await startedServer(['appendonly no']);
  server.client.write('SET k v\r\nCONFIG SET rdb-key-save-delay 10000000\r\n');
  server.client.read();
  await server.call('BGREWRITEAOF');
  expect(String(server.run('BGSAVE'))).toMatch(/Use BGSAVE SCHEDULE/);
  expect(server.run('BGSAVE SCHEDULE')).toBe('Background saving scheduled');
  expect(server.disk.sizeOf(DUMP)).toBeUndefined();
  server.run('CONFIG SET rdb-key-save-delay 0');
  await server.advance(2000);
  expect([server.info('rdb_saves'), server.info('rdb_changes_since_last_save')]).toEqual([1, 0]);
  expect(server.run('LASTSAVE')).toBe(server.info('rdb_last_save_time'));
});

test('a rewrite that a transaction asks for starts after it', async () => {
  const server = await startedServer();
  server.client.write('MULTI\r\nINCR n\r\nBGREWRITEAOF\r\nINCR n\r\nEXEC\r\n');
  await server.settle();
  expect(server.client.read().at(-1)).toEqual([1, 'Background append only file rewriting scheduled', 2]);
  expect((await startedServer([], server.disk.after('kill'))).run('GET n')).toBe('2');
});

test('FLUSHALL ends a background save and empties the dump before it replies, also in a script', async () => {
  const server = await startedServer(['appendonly no']);
  for (const line of ['SET k v', 'SAVE', 'CONFIG SET rdb-key-save-delay 10000000', 'BGSAVE']) await server.call(line);
  expect(await server.call('EVAL', "return redis.call('flushall')", 0)).toBe('OK');
  expect(server.info('rdb_bgsave_in_progress')).toBe(0);
  expect((await startedServer(['appendonly no'], server.disk.after('power'))).run('DBSIZE')).toBe(0);
});

test('an AOF that has doubled is rewritten, and its old files go', async () => {
  const server = await startedServer(['auto-aof-rewrite-min-size 1kb']);
  for (let i = 0; i < 100; i++) server.run('INCR n');
  await server.advance(200);
  expect(server.disk.list(AOF_DIRECTORY).sort()).toEqual(
    ['2.base.rdb', '2.incr.aof', 'manifest'].map((end) => `appendonly.aof.${end}`),
  );
});

test('one fsync serves all writes of a turn', async () => {
  const server = await startedServer(['appendfsync always']);
  const changes: string[] = [];
  server.disk.beforeChange = (change) => void changes.push(change);
  server.client.write('SET a 1\r\nSET b 2\r\nGET a\r\n');
  server.client.write('GET b\r\n');
  expect(changes).toEqual(['write', 'sync']);
});

test('the AOF notes each second in which something was written', async () => {
  const server = await startedServer(['aof-timestamp-enabled yes']);
  const seconds = server.time.clock.nowMs() / 1000;
  server.client.write('SET a 1\r\nSET b 2\r\n');
  await server.advance(2000);
  server.client.write('SET c 3\r\n');
  expect(server.disk.readText(FIRST_INCREMENT).match(/#TS:\d+/g)).toEqual([`#TS:${seconds}`, `#TS:${seconds + 2}`]);
});

test("WAITAOF waits for the fsync of its own client's writes", async () => {
  const server = await startedServer();
  server.run('SET k v');
  expect(server.connect().run('WAITAOF 1 0 0')).toEqual([1, 0]);
  expect(server.run('WAITAOF 0 0 0')).toEqual([0, 0]);
  expect(server.run('WAITAOF 1 0 0')).toBeUndefined();
  await server.advance(1100);
  expect(server.client.read()).toEqual([[1, 0]]);
  server.client.write('CONFIG SET appendfsync no\r\nSET k w\r\nWAITAOF 1 0 50\r\nWAITAOF 1 0 0\r\n');
  await server.advance(2000);
  server.connect().run('CONFIG SET appendonly no');
  expect(server.client.read().slice(2)).toEqual([[0, 0], expect.any(Error)]);
});

test('no save point starts a second save during the last one before an exit', async () => {
  const server = await startedServer(['save 1 1', 'rdb-key-save-delay 2000000']);
  server.client.write('SET k v\r\nSHUTDOWN\r\n');
  await server.advance(2500);
  expect(server.info('rdb_saves')).toBe(1);
  expect((await startedServer(['appendonly no'], server.disk.after('power'))).run('GET k')).toBe('v');
});

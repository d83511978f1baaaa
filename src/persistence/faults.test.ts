import { expect, test } from 'vitest';
import { DUMP, startedServer } from '../../test/support/disk-server.ts';
import { SimulatedDisk } from '../../test/support/simulated-disk.ts';
import { DiskError } from './disk.ts';

const error = (pattern: RegExp) => expect.objectContaining({ message: expect.stringMatching(pattern) });
const MISCONF = error(/MISCONF/);

test.each([
  ['SET k v\r\n', ['OK']],
  ['MULTI\r\nSET k v\r\nSET l w\r\nEXEC\r\n', ['OK', 'QUEUED', 'QUEUED', ['OK', 'OK']]],
  [`EVAL "return redis.call('set','k','v')" 0\r\n`, ['OK']],
])('on a full disk the reply to %j is held until it is logged', async (request, replies) => {
  const server = await startedServer();
  const other = server.connect();
  server.disk.freeBytes = 30;
  server.client.write(request);
  await server.advance(500);
  expect(server.client.read()).toEqual([]);
  expect(server.info('aof_last_write_status')).toBe('err');
  expect(other.run('SET x y')).toEqual(new Error('MISCONF Errors writing to the AOF file: No space left on device'));
  expect(other.run('GET k')).toBe('v');

  server.disk.freeBytes = Number.POSITIVE_INFINITY;
  await server.advance(200);
  expect(server.client.read()).toEqual(replies);
  expect(other.run('SET x y')).toBe('OK');
  expect((await startedServer([], server.disk.after('kill'))).run('MGET k x')).toEqual(['v', 'y']);
});

test('during a fault, scripts and transactions may read but not write', async () => {
  const server = await startedServer();
  const [queuer, other] = [server.connect(), server.connect()];
  other.run('SET old v PX 10');
  queuer.write('MULTI\r\nSET q v\r\n');
  queuer.read();
  server.disk.freeBytes = 0;
  server.run('SET k v');
  server.time.jump(20);
  expect(queuer.run('EXEC')).toEqual(error(/^EXECABORT.*MISCONF/));
  expect(other.run('EVAL', "return redis.call('set','a','b')", 0)).toEqual(MISCONF);
  expect(other.run('EVAL', '#!lua\nreturn 1', 0)).toEqual(MISCONF);
  expect(other.run('EVAL', "return redis.call('get','k')", 0)).toBe('v');
  expect(other.run('GET old')).toBe(null);
  expect(other.run('PING')).toEqual(MISCONF);
});

test('a blocked client is not handed an element whose pop is unlogged', async () => {
  const server = await startedServer();
  const waiter = server.connect();
  waiter.send('BLPOP list 0');
  server.disk.freeBytes = 0;
  server.run('RPUSH list a');
  expect(waiter.read()).toEqual([]);
  server.disk.freeBytes = Number.POSITIVE_INFINITY;
  await server.advance(200);
  expect(waiter.read()).toEqual([['list', 'a']]);
});

test('turning the AOF off during a fault closes those who wait, and lets the others write', async () => {
  const server = await startedServer();
  const other = server.connect();
  server.disk.freeBytes = 0;
  server.run('SET k v');
  expect(other.run('CONFIG SET appendonly no')).toBe('OK');
  expect([server.client.isClosed, server.client.read()]).toEqual([true, []]);
  expect(other.run('SET a b')).toBe('OK');
});

test.each(['always', 'everysec'])('after a failed fsync under %s, only a rewrite lets writes in', async (policy) => {
  const server = await startedServer([`appendfsync ${policy}`]);
  const other = server.connect();
  server.disk.beforeChange = (change) => {
    if (change === 'sync') throw new DiskError('Input/output error');
  };
  server.client.send('SET k v');
  await server.advance(3000);
  const early = server.client.read();
  expect(early).toEqual(policy === 'always' ? [] : ['OK']);
  expect(other.run('SET a b')).toEqual(MISCONF);

  server.disk.beforeChange = () => {};
  expect(other.run('SET a b')).toEqual(MISCONF);
  await server.advance(1200);
  expect([...early, ...server.client.read()]).toEqual(['OK']);
  expect((await startedServer([], server.disk.after('power'))).run('GET k')).toBe('v');
  expect(other.run('SET a b')).toBe('OK');
});

test('whichever step of a rewrite fails, no write is lost and the next rewrite works', async () => {
  for (let failing = 0, steps = 1; failing < steps; failing++) {
    const server = await startedServer(['appendfsync always']);
    server.run('INCR n');
    steps = 0;
    server.disk.beforeChange = () => {
      if (steps++ === failing) throw new DiskError('Input/output error');
    };
    await server.call('BGREWRITEAOF');
    steps = Math.max(steps, failing + (steps > failing ? 2 : 0));
    server.disk.beforeChange = () => {};
    for (const count of [2, 3]) {
      expect(server.run('INCR n')).toBe(count);
      for (const crash of ['kill', 'power'] as const)
        expect((await startedServer([], server.disk.after(crash))).run('GET n'), `step ${failing}`).toBe(`${count}`);
      await server.call('BGREWRITEAOF');
      expect(server.info('aof_last_bgrewrite_status')).toBe('ok');
    }
  }
});

test('under appendfsync always, an AOF that has just been turned on acknowledges nothing before its base', async () => {
  const server = await startedServer(['appendonly no', 'appendfsync always', 'rdb-key-save-delay 300000']);
  server.run('MSET a 1 b 2');
  expect(await server.call('CONFIG SET appendonly yes')).toBe('OK');
  expect(await server.call('SET k v')).toBeUndefined();
  await server.advance(1000);
  expect(server.client.read()).toEqual(['OK']);
  expect((await startedServer([], server.disk.after('power'))).run('GET k')).toBe('v');
});

test('an AOF that cannot get its first base refuses writes until it has one', async () => {
  const server = await startedServer(['appendonly no']);
  server.disk.freeBytes = 0;
  await server.call('CONFIG SET appendonly yes');
  expect([server.run('SET k v'), server.info('aof_last_write_status')]).toEqual([error(/MISCONF.*No space/), 'err']);
  server.disk.freeBytes = Number.POSITIVE_INFINITY;
  await server.advance(1200);
  expect([server.run('SET k v'), server.info('aof_last_write_status')]).toEqual(['OK', 'ok']);
});

test('automatic rewrites slow down after three failures', async () => {
  const server = await startedServer(['auto-aof-rewrite-min-size 1', 'auto-aof-rewrite-percentage 1']);
  server.disk.beforeChange = (change, path) => {
    if (change === 'write' && path.endsWith('.base')) throw new DiskError('No space left on device');
  };
  server.run('SET k v');
  await server.advance(5000);
  expect(server.info('aof_rewrites_consecutive_failures')).toBe(3);
  expect(server.log.filter((line) => line.includes('triggered the limit'))).toHaveLength(1);
  server.disk.beforeChange = () => {};
  await server.advance(60_000);
  expect(server.info('aof_last_bgrewrite_status')).toBe('ok');
});

test('a failed BGSAVE keeps the old dump and stops writes until one succeeds', async () => {
  const server = await startedServer(['appendonly no', 'save 1 1']);
  await server.call('SAVE');
  const before = server.disk.contents();
  server.run('SET k v');
  server.disk.freeBytes = 10;
  await server.advance(1200);
  expect(server.disk.contents()).toEqual(before);
  expect(server.run('SET k w')).toEqual(MISCONF);
  server.run('CONFIG SET stop-writes-on-bgsave-error no');
  expect(server.run('SET k w')).toBe('OK');
  server.run('CONFIG SET stop-writes-on-bgsave-error yes');
  server.disk.freeBytes = Number.POSITIVE_INFINITY;
  await server.advance(5200);
  expect(server.disk.readText(DUMP)).not.toBe(before[DUMP]);
  expect(server.run('SET k x')).toBe('OK');
});

test('a file that cannot be locked is never written', async () => {
  const disk = new SimulatedDisk();
  disk.lock = () => Promise.reject(new DiskError('Read-only file system'));
  await expect(startedServer([], disk)).rejects.toThrow(/Can't use the AOF.*Read-only file system/);
  const server = await startedServer(['appendonly no'], disk);
  expect(await server.call('SAVE')).toEqual(error(/Read-only file system/));
  expect(disk.sizeOf(DUMP)).toBeUndefined();
});

test('a shutdown whose save fails is refused', async () => {
  const server = await startedServer();
  server.disk.freeBytes = 0;
  expect(await server.call('SHUTDOWN')).toEqual(error(/Errors trying to SHUTDOWN/));
  expect(server.run('PING')).toBe('PONG');
});

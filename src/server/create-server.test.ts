import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createServer } from '../../test/support/embedded-server.ts';
import { scratchDirectory } from '../../test/support/scratch-directory.ts';
import { freePort } from '../../test/support/server-process.ts';
import { RedisConnection } from '../platform/redis-connection.ts';
import { createServer as createPlainServer } from './create-server.ts';

async function ping(endpoint: Parameters<typeof RedisConnection.open>[0]) {
  const connection = await RedisConnection.open(endpoint);
  return (await connection.send(['PING']).finally(() => connection.close())).value;
}

test('call gives JavaScript values, and rejects on an error reply', async () => {
  await using server = await createServer();
  expect(server.url).toBe(`redis://127.0.0.1:${server.port}`);
  expect(await server.call('MSET', 'a', 'é', 'b', Buffer.of(255))).toBe('OK');
  expect(await server.call('MGET', 'a', 'missing')).toEqual(['é', null]);
  expect(await server.callBuffer('GET', 'b')).toEqual(Buffer.of(255));
  expect(await server.call('INCRBY', 'n', 2n ** 60n)).toBe(2n ** 60n);
  await expect(server.call('LPUSH', 'a', 1)).rejects.toThrow(/^WRONGTYPE/);
  await expect(server.call('SUBSCRIBE', 'news')).rejects.toThrow('use a client');
  await server.call('HELLO', 3);
  expect(await server.call('CONFIG', 'GET', 'hz')).toEqual({ hz: '10' });
  await server.call('QUIT');
  expect(await Promise.all([server.call('INCR', 'm'), server.call('INCR', 'm')])).toEqual([1, 2]);
});

test('config takes directives; sockets need the password, and call does not', async () => {
  await using server = await createServer({
    config: { requirepass: 'a b', 'lazyfree-lazy-expire': true, 'rename-command': ['ECHO say', 'KEYS ""'] },
  });
  expect(await ping({ port: server.port })).toMatch(/^NOAUTH/);
  expect(await server.call('say', 'hi')).toBe('hi');
  expect(await server.call('CONFIG', 'GET', 'requirepass')).toEqual(['requirepass', 'a b']);
  await expect(createServer({ config: { hz: 'fast' } })).rejects.toThrow("Invalid setting 'hz': argument couldn't");
});

test('a dir is never ignored, in whatever letter case or file it is given', async () => {
  const dir = scratchDirectory();
  await using server = await createServer({ config: { DIR: dir, 'Rename-Command': 'ECHO say' } });
  await server.call('say', 'hi');
  await server.call('SAVE');
  expect(existsSync(join(dir, 'dump.rdb'))).toBe(true);
  writeFileSync(join(dir, 'redis.conf'), `dir ${dir}`);
  await expect(createServer({ config: { include: join(dir, 'redis.conf') } })).rejects.toThrow('the option dir');
});

test.each([
  [6379, 'The options must be an object'],
  [null, 'The options must be an object'],
  [{ config: 'redis.conf' }, 'config must be an object'],
  [{ config: { requirepass: { secret: 1 } } }, "Invalid setting 'requirepass': it takes a string"],
  [{ dir: '' }, 'dir must be a path'],
  [{ log: true }, 'log must be a function'],
  [{ listen: false, config: { PORT: 6379 } }, "'port' needs a socket"],
])('the options %j are refused', async (options, message) => {
  await expect(createPlainServer(options)).rejects.toThrow(message);
});

test('a word that has no bytes, or a misspelt option of a fault, is refused', async () => {
  await using server = await createServer();
  for (const value of [undefined, null, { a: 1 }, ['a']])
    await expect(server.call('SET', 'key', value)).rejects.toThrow('Word 3 of the command');
  expect(() => server.faults.fail('DBSIZE', { time: 1 })).toThrow("Unknown option 'time'");
  expect(() => server.faults.fail('DBSIZE', 'LOADING')).toThrow('must be an object');
  expect(await server.call('DBSIZE')).toBe(0);
});

test('closing frees the port and fails what is waiting, even behind an endless script', async () => {
  const server = await createServer({ config: { 'busy-reply-threshold': 10 } });
  const endless = server.call('EVAL', 'while true do end', 0).catch(String);
  await new Promise(setImmediate);
  await Promise.all([server.close(), server.close()]);
  expect(await endless).toContain('closed');
  expect(await server.closed).toBeUndefined();
  await expect(server.call('PING')).rejects.toThrow('The server is closed');
  await using next = await createServer({ port: server.port });
  await expect(createServer({ port: next.port })).rejects.toThrow('Address already in use');
});

test('closing lets a command that holds the engine finish', async () => {
  const server = await createServer({ config: { 'enable-debug-command': 'local' } });
  const sleeping = server.call('DEBUG', 'SLEEP', 0.02);
  await server.close();
  expect(await sleeping).toBe('OK');
});

test('CONFIG SET port moves the server, and a busy port leaves it where it was', async () => {
  await using server = await createServer();
  await using other = await createServer();
  const [oldPort, newPort] = [server.port, await freePort()];
  const staying = await RedisConnection.open({ port: oldPort });
  await staying.call('CONFIG', 'SET', 'port', newPort);
  await expect(ping({ port: oldPort })).rejects.toThrow('ECONNREFUSED');
  await expect(server.call('CONFIG', 'SET', 'port', other.port)).rejects.toThrow('Unable to listen on this port');
  expect(server.port).toBe(newPort);
  expect(await ping({ port: newPort })).toBe('PONG');
  await server.call('CONFIG', 'SET', 'bind', '');
  await expect(ping({ port: newPort })).rejects.toThrow('ECONNREFUSED');
  expect((await staying.call('PING')).value).toBe('PONG');
});

test('a Unix socket lies in dir, and never replaces a live socket or a file', async () => {
  const [dir, cwd] = [scratchDirectory(), process.cwd()];
  const options = { dir, config: { unixsocket: 's', save: '', appendonly: false } };
  const path = join(dir, 's');
  const server = await createServer(options);
  expect(process.cwd()).toBe(cwd);
  await expect(createServer(options)).rejects.toThrow('Address already in use');
  expect(await ping({ path })).toBe('PONG');
  await server.close();
  expect(existsSync(path)).toBe(false);
  writeFileSync(path, 'precious');
  await expect(createServer(options)).rejects.toThrow('Failed opening Unix socket');
  expect(existsSync(path)).toBe(true);
});

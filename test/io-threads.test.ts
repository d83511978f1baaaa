import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createServer } from '../src/index.ts';
import { RedisConnection } from '../src/platform/redis-connection.ts';
import { plain, readInfo } from './support/replies.ts';
import { scratchDirectory } from './support/scratch-directory.ts';
import { freePort } from './support/server-process.ts';

const MB = 1024 * 1024;
const eventually = (check) => vi.waitFor(check, 30_000);

describe.each([1, 2, 4])('with io-threads %i', (threads) => {
  async function start(config = {}) {
    const server = await createServer({ config: { 'io-threads': threads, ...config } });
    onTestFinished(server.close);
    const client = async () => {
      const connection = await RedisConnection.open({ port: server.port });
      onTestFinished(() => connection.close());
      return connection;
    };
    const socket = () => {
      const raw = connect(server.port, '127.0.0.1').on('error', () => {});
      onTestFinished(() => void raw.destroy());
      return raw;
    };
    const outputBytes = async () => Number(/name=slow .*omem=(\d+)/.exec(await server.call('CLIENT', 'LIST'))?.[1]);
    return { server, client, socket, outputBytes };
  }

  test('each client gets its own replies in order, while others come and go', async () => {
    const { client, socket } = await start();
    const talk = async (_, id) => {
      const connection = await client();
      for (let round = 0; round < 20; round++) {
        const words = Array.from({ length: 20 }, (_, n) => `${id}:${round}:${n} `.repeat(1 + ((id * n) % 7) ** 4));
        const stranger = socket();
        stranger.write('ECHO stranger\r\n', () => stranger.destroy());
        const replies = await Promise.all(words.map((word) => connection.call('ECHO', word)));
        expect(replies.map(plain)).toEqual(words);
      }
    };
    await Promise.all(Array.from({ length: 12 }, talk));
  });

  test('values many times larger than a ring pass both ways at once', async () => {
    const { client } = await start();
    const echo = async () => {
      const value = randomBytes(9 * MB + 1);
      const connection = await client();
      const [big, small] = await Promise.all([connection.call('ECHO', value), connection.call('PING')]);
      expect([value.equals(big.value), small.value]).toEqual([true, 'PONG']);
    };
    await Promise.all([echo(), echo(), echo()]);
  });

  test('a client that closes its sending side gets every reply, as does one that quits', async () => {
    const { server, socket } = await start();
    await server.call('SETRANGE', 'big', 12 * MB - 1, 'x');
    const replyBytes = `$${12 * MB}\r\n\r\n`.length + 12 * MB;
    expect((await buffer(socket().end('GET big\r\nGET big\r\n'))).length).toBe(2 * replyBytes);
    const quitter = socket();
    quitter.write('GET big\r\nQUIT\r\nPING\r\n');
    expect((await buffer(quitter)).subarray(replyBytes).toString()).toBe('+OK\r\n');
  });

  test('commands wait while a client does not read, others are served, and then it all arrives', async () => {
    const { server, client, socket, outputBytes } = await start();
    await server.call('SETRANGE', 'big', 8 * MB - 1, 'x');
    const slow = socket().end(`CLIENT SETNAME slow\r\n${'GET big\r\n'.repeat(24)}SET done 1\r\n`);
    await eventually(async () => expect(await outputBytes()).toBeGreaterThan(56 * MB));
    expect(plain(await (await client()).call('GET', 'done'))).toBe(null);
    let received = 0;
    for await (const chunk of slow) received += chunk.length;
    expect(received).toBe(24 * (`$${8 * MB}\r\n\r\n`.length + 8 * MB) + 2 * '+OK\r\n'.length);
  });

  test('a subscriber that does not read is dropped at its output limit', async () => {
    const { server, client, socket } = await start({ 'client-output-buffer-limit': 'pubsub 2mb 0 0' });
    socket().write('SUBSCRIBE news\r\n');
    const publisher = await client();
    const publish = async () => (await publisher.call('PUBLISH', 'news', 'x'.repeat(50_000))).value;
    await eventually(async () => expect(await publish()).toBe(1));
    for (let sent = 0; sent < 1000 && (await publish()) === 1; ) sent++;
    expect(await server.call('INFO', 'stats')).toContain('client_output_buffer_limit_disconnections:1');
  });

  test('CLIENT KILL closes a socket with output pending, and a client that leaves is forgotten', async () => {
    const { server, client, socket, outputBytes } = await start();
    await server.call('SETRANGE', 'big', 30 * MB, 'x');
    const slow = socket();
    slow.write('CLIENT SETNAME slow\r\nGET big\r\n');
    await eventually(async () => expect(await outputBytes()).toBeGreaterThan(0));
    expect(await server.call('CLIENT', 'KILL', 'ADDR', `127.0.0.1:${slow.localPort}`)).toBe(1);
    expect((await buffer(slow)).length).toBeLessThan(30 * MB);
    const leaver = await client();
    leaver.write(['BLPOP', 'list', 0]);
    await eventually(async () => expect(await server.call('INFO')).toContain('blocked_clients:1'));
    leaver.close();
    await eventually(async () => expect(await server.call('CLIENT', 'LIST')).not.toContain('blpop'));
  });

  test('a client past maxclients is told so', async () => {
    const { client, socket } = await start({ maxclients: 2 });
    for (const connection of [await client(), await client()]) await connection.send(['PING']);
    expect(await text(socket())).toBe('-ERR max number of clients reached\r\n');
  });

  test('clients stay through a change of port or address, and the old port is free at once', async () => {
    const { server, client } = await start();
    const [connection, oldPort] = [await client(), server.port];
    await connection.call('CONFIG', 'SET', 'port', await freePort());
    await using successor = await createServer({ port: oldPort, config: { 'io-threads': threads } });
    await expect(connection.call('CONFIG', 'SET', 'port', successor.port)).rejects.toThrow('Unable to listen');
    await connection.call('CONFIG', 'SET', 'bind', '');
    await connection.call('CONFIG', 'SET', 'bind', '127.0.0.1');
    expect(plain(await (await client()).call('PING'))).toBe('PONG');
  });

  test('replies from before a SHUTDOWN still leave', async () => {
    const { socket } = await start();
    const raw = socket();
    raw.write('PING\r\nSHUTDOWN NOSAVE\r\n');
    expect(await text(raw)).toBe('+PONG\r\n');
  });

  test('INFO counts what the threads read and write', async () => {
    const connection = await (await start()).client();
    await connection.call('PING');
    expect(await readInfo(connection)).toMatchObject({
      io_threads_active: threads > 1 ? '1' : '0',
      io_threaded_reads_processed: threads > 1 ? '2' : '0',
      io_threaded_writes_processed: threads > 1 ? '1' : '0',
    });
  });

  test.skipIf(process.platform !== 'linux')('closing leaves no thread and no descriptor', async () => {
    const count = () => ['task', 'fd'].map((kind) => readdirSync(`/proc/self/${kind}`).length);
    const cycle = async () => {
      const { server, socket } = await start();
      const raw = socket();
      raw.write('PING\r\n');
      await once(raw, 'data');
      const [running] = count();
      await Promise.all([server.close(), once(raw, 'close')]);
      return running;
    };
    await cycle();
    const [tasks, descriptors] = count();
    expect(await cycle()).toBe(tasks + threads - 1);
    await eventually(() => expect(count()[0]).toBe(tasks));
    expect(count()[1]).toBeLessThanOrEqual(descriptors);
  });
});

test.each(['esm', 'cjs'] as const)('threads work in a minified %s bundle, and let the process end', async (format) => {
  const directory = scratchDirectory({
    'app.js': `
      import { connect } from 'node:net';
      import { createServer } from ${JSON.stringify(fileURLToPath(new URL('../dist/index.js', import.meta.url)))};
      createServer({ config: { 'io-threads': 3 } }).then((server) =>
        connect(server.port, '127.0.0.1').end('PING\\r\\n').on('end', server.close).pipe(process.stdout));`,
  });
  const file = join(directory, format === 'esm' ? 'bundle.mjs' : 'bundle.cjs');
  const output = { file, format, minify: true, keepNames: true, codeSplitting: false };
  await build({ input: join(directory, 'app.js'), platform: 'node', output });
  const result = spawnSync(process.execPath, [file], { encoding: 'utf8', timeout: 30_000 });
  expect(result).toMatchObject({ status: 0, stdout: '+PONG\r\n', stderr: '' });
});

import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createServer } from './support/embedded-server.ts';
import { describeWithRedis } from './support/interop.ts';
import { expectCopies, follow, PATIENCE, start } from './support/replication-nodes.ts';
import { scratchDirectory } from './support/scratch-directory.ts';
import { freePort, REDIS, RESPITE } from './support/server-process.ts';

const LIBRARY =
  "#!lua name=greetings\nredis.register_function{function_name='hi', callback=function() return 'hi' end, flags={'no-writes'}}";

describeWithRedis('replication with Redis', () => {
  const DIRECTIONS = [
    ['respite follows Redis', REDIS, RESPITE],
    ['Redis follows respite', RESPITE, REDIS],
  ] as const;

  describe.each(DIRECTIONS)('%s', (_name, first, second) => {
    test.each(['yes', 'no'])(
      'through a sync under load, a dropped link and a FAILOVER (diskless: %s)',
      async (diskless) => {
        const args = ['--repl-diskless-sync', diskless, '--repl-backlog-size', '64mb'];
        const [master, replica] = await Promise.all([start(first, { args }), start(second, { args })]);
        await master.call('FUNCTION', 'LOAD', LIBRARY);
        await master.write(2000);
        await follow(replica, master);
        for (let round = 0; round < 20; round++) await master.write(100);
        await expectCopies(master, replica);
        expect(await replica.call('FCALL', 'hi', 0)).toBe('hi');

        await master.call('CLIENT', 'KILL', 'TYPE', 'replica');
        await master.write(500);
        expect(await master.call('WAIT', 1, 30_000)).toBe(1);
        expect(await master.info()).toMatchObject({ sync_full: '1', sync_partial_ok: '1' });

        await master.call('FAILOVER');
        await expect.poll(replica.info, PATIENCE).toMatchObject({ role: 'master', sync_partial_ok: '1' });
        await replica.write(500);
        await expectCopies(replica, master);
      },
    );

    test('in the middle of a chain', async () => {
      const [master, middle, last] = await Promise.all([start(first), start(second), start(first)]);
      await follow(middle, master);
      await expectCopies(master, middle);
      await master.call('SELECT', 5);
      await master.write(300);
      await expectCopies(master, middle);
      await follow(last, middle);
      await expectCopies(master, last);
      await master.write(300);
      await expectCopies(master, middle, last);
    });
  });

  test.each([
    ['--rdb', 'value'],
    ['--functions-rdb', null],
  ])('redis-cli %s takes a backup that Redis loads', async (option, value) => {
    const [source, dir] = [await start(RESPITE), scratchDirectory()];
    await source.call('FUNCTION', 'LOAD', LIBRARY);
    await source.call('SET', 'key', 'value');
    const address = ['-h', '127.0.0.1', '-p', String(source.server.port)];
    await promisify(execFile)('redis-cli', [...address, option, join(dir, 'dump.rdb')]);
    const copy = await start(REDIS, { dir });
    expect([await copy.call('GET', 'key'), await copy.call('FCALL', 'hi', 0)]).toEqual([value, 'hi']);
  });

  test('Redis loads an AOF that ends with the replication position', async () => {
    const options = { dir: scratchDirectory(), args: ['--appendonly', 'yes'] };
    const [master, replica] = await Promise.all([start(RESPITE, options), start(REDIS)]);
    await follow(replica, master);
    await master.write(100);
    await expectCopies(master, replica);
    await master.server.stop();
    const successor = await start(REDIS, options);
    expect(await successor.call('DEBUG', 'DIGEST')).toBe(await replica.call('DEBUG', 'DIGEST'));
  });
});

describe('under the default persistence', () => {
  async function pair() {
    const place = async (config: string) => {
      const dir = scratchDirectory({ 'redis.conf': config });
      return { dir, configFile: join(dir, 'redis.conf'), port: await freePort() };
    };
    const masterPlace = await place('');
    const replicaPlace = await place(`replicaof 127.0.0.1 ${masterPlace.port}\n`);
    const master = await start(RESPITE, masterPlace);
    const replica = await start(RESPITE, replicaPlace);
    await master.call('SELECT', 2);
    await master.write(300);
    expect(await master.call('WAITAOF', 1, 1, 30_000)).toEqual([1, 1]);
    return { master, replica, masterPlace, replicaPlace };
  }

  test('a clean restart of either side needs no full sync', async () => {
    const { master, replica, masterPlace, replicaPlace } = await pair();
    await master.write(100);
    await replica.server.stop();
    await master.call('SET', 'while', 'away');
    const nextReplica = await start(RESPITE, replicaPlace);
    await expectCopies(master, nextReplica);
    expect(await master.info()).toMatchObject({ sync_full: '1', sync_partial_ok: '1' });
    expect(nextReplica.server.log).toMatch(/^\d+:S .*Successful partial resynchronization/m);

    await master.server.stop();
    const nextMaster = await start(RESPITE, masterPlace);
    await nextMaster.write(100);
    await expectCopies(nextMaster, nextReplica);
    expect(await nextMaster.info()).toMatchObject({ sync_full: '0', sync_partial_ok: '1' });
  });

  test('a replica that is stopped just after a full sync finishes its AOF first', async () => {
    const master = await start(RESPITE);
    const options = { dir: scratchDirectory(), args: ['--appendonly', 'yes'] };
    const replica = await start(RESPITE, options);
    await master.call('DEBUG', 'POPULATE', 20);
    await replica.call('CONFIG', 'SET', 'rdb-key-save-delay', 100_000);
    await follow(replica, master);
    await expectCopies(master, replica);
    expect(await replica.server.stop()).toBe(0);
    expect(await (await start(RESPITE, options)).call('DBSIZE')).toBe(20);
  });

  test("a position from an earlier shutdown is not trusted after a crash, and the replica's AOF has what WAITAOF counted", async () => {
    const { master, replica, replicaPlace } = await pair();
    await replica.server.stop();
    const restarted = await start(RESPITE, replicaPlace);
    await master.call('INCR', 'n');
    expect(await master.call('WAITAOF', 0, 1, 30_000)).toEqual([expect.any(Number), 1]);
    await restarted.server.stop('SIGKILL');
    await master.call('CONFIG', 'SET', 'repl-diskless-sync-delay', 1000);
    const recovered = await start(RESPITE, replicaPlace);
    await expect.poll(master.info, PATIENCE).toMatchObject({ sync_full: '2' });
    expect(await recovered.call('DEBUG', 'DIGEST')).toBe(await master.call('DEBUG', 'DIGEST'));
  });
});

test('embedded servers replicate without touching a file', async () => {
  const files = readdirSync('.');
  const master = await createServer({ config: { 'repl-diskless-sync': 'no' } });
  const replica = await createServer({ config: { replicaof: `127.0.0.1 ${master.port}` } });
  onTestFinished(async () => void (await Promise.all([replica.close(), master.close()])));
  await master.call('SET', 'key', 'value');
  expect(await master.call('WAIT', 1, 30_000)).toBe(1);
  expect(await replica.call('GET', 'key')).toBe('value');
  expect(readdirSync('.')).toEqual(files);
});

test.skipIf(spawnSync('openssl', ['version']).status !== 0)(
  'a replica reaches its master over TLS (needs openssl)',
  async () => {
    const [dir, port] = [scratchDirectory(), await freePort()];
    const request =
      'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key -out crt -subj /CN=node';
    execFileSync('openssl', request.split(' '), { cwd: dir, stdio: 'ignore' });
    const args = [
      '--tls-cert-file',
      join(dir, 'crt'),
      '--tls-key-file',
      join(dir, 'key'),
      '--tls-ca-cert-file',
      join(dir, 'crt'),
    ];
    const master = await start(RESPITE, { args: [...args, '--tls-port', String(port)] });
    const replica = await start(RESPITE, { args: [...args, '--tls-replication', 'yes'] });
    await master.write(1000);
    await replica.call('REPLICAOF', '127.0.0.1', port);
    await master.write(1000);
    await expectCopies(master, replica);
  },
);

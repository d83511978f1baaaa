import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { createSentinel } from 'redis';
import { describe, expect, onTestFinished, test } from 'vitest';
import { describeWithRedis } from './support/interop.ts';
import { scratchDirectory } from './support/scratch-directory.ts';
import { ask, eventually, SentinelProcesses } from './support/sentinel-processes.ts';
import { freePort, REDIS, RESPITE, ServerProcess } from './support/server-process.ts';

const SLOW = { timeout: 120_000 };

function processes() {
  const all = new SentinelProcesses();
  onTestFinished(() => all.stop());
  return all;
}

function runToExit(...args: string[]) {
  const { status, stdout, stderr } = spawnSync(RESPITE[0], [RESPITE[1], ...args], {
    encoding: 'utf8',
    timeout: 30_000,
  });
  return { status, output: stdout + stderr };
}

describe('the executable', () => {
  test('refuses to be a sentinel without a config file, and a data server with one of a sentinel', () => {
    expect(runToExit('--sentinel')).toEqual({ status: 1, output: expect.stringContaining('needs config file') });
    const file = join(scratchDirectory({ 's.conf': 'sentinel announce-port 1' }), 's.conf');
    expect(runToExit(file)).toEqual({ status: 1, output: expect.stringContaining('not in sentinel mode') });
  });

  test('opens no data files, and hands an event to a script as plain arguments', async () => {
    const [name, deadPort] = ['$(>hacked);x', await freePort()];
    const dir = scratchDirectory({
      'dump.rdb': 'not a dump',
      'notify.sh': '#!/bin/sh\nprintf "%s|" "$@" > part && mv part told',
      's.conf': `appendonly yes\nsentinel monitor ${name} 127.0.0.1 ${deadPort} 2\nsentinel notification-script ${name} notify.sh`,
    });
    chmodSync(join(dir, 'notify.sh'), 0o755);
    const sentinel = await ServerProcess.start(RESPITE, { configFile: join(dir, 's.conf'), dir, args: ['--sentinel'] });
    onTestFinished(async () => void (await sentinel.stop('SIGKILL')));
    await eventually('the script has run', async () => existsSync(join(dir, 'told')));
    expect(await sentinel.stop()).toBe(0);
    expect(readFileSync(join(dir, 'told'), 'utf8')).toBe(`+monitor|master ${name} 127.0.0.1 ${deadPort} quorum 2|`);
    expect(readdirSync(dir).sort()).toEqual(['dump.rdb', 'notify.sh', 's.conf', 'told']);
  });
});

test('ioredis and node-redis keep working through kill -9 of the master', SLOW, async () => {
  const all = processes();
  await all.start([RESPITE, RESPITE, RESPITE], [RESPITE, RESPITE, RESPITE]);
  const addresses = all.sentinels.map(({ port }) => ({ host: '127.0.0.1', port }));
  const ioredis = new Redis({ name: 'main', sentinels: addresses, maxRetriesPerRequest: null }).on('error', () => {});
  onTestFinished(() => ioredis.disconnect());
  const nodeRedis = createSentinel({ name: 'main', sentinelRootNodes: addresses }).on('error', () => {});
  await nodeRedis.connect();
  onTestFinished(() => nodeRedis.destroy());
  await nodeRedis.incr('count');
  await ioredis.incr('count');
  expect(await ioredis.wait(2, 0)).toBe(2);

  const master = await all.killMaster();
  expect(await ioredis.incr('count')).toBe(3);
  expect(await nodeRedis.incr('count')).toBe(4);
  expect(await ask(master, 'GET', 'count')).toBe('4');
});

describeWithRedis('with Redis', () => {
  // With three sentinels of which one is stopped, a failover needs the vote of the other kind.
  test('a mixed quorum fails mixed nodes over, and takes the old master back as a replica', SLOW, async () => {
    const all = processes();
    await all.start([REDIS, RESPITE, REDIS], [RESPITE, REDIS, REDIS]);
    await all.sentinels.pop()?.stop('SIGKILL');
    const [old, ...replicas] = all.nodes;
    const master = await all.killMaster();
    expect(all.sentinels.map(({ log }) => log.includes('+vote-for-leader'))).toEqual([true, true]);
    const returned = await all.addNode(REDIS, { port: old.port });
    await ask(master, 'SET', 'written', 'after');
    await all.inSyncWith(master, [returned, ...replicas.filter((replica) => replica !== master)]);
    expect(await ask(returned, 'GET', 'written')).toBe('after');
  });

  test.each([
    ['respite', 0],
    ['Redis', 1],
  ])('a sentinel of %s is elected with the vote of the other kind', SLOW, async (_kind, index) => {
    const all = processes();
    await all.start([REDIS, REDIS], [RESPITE, REDIS]);
    const [leader, voter] = [all.sentinels[index], all.sentinels[1 - index]];
    // A quorum that it cannot reach keeps the other from standing, but not from voting.
    await ask(voter, 'SENTINEL', 'SET', 'main', 'quorum', 3);
    expect(await all.killMaster()).toBe(all.nodes[1]);
    await leader.waitForLog(/\+elected-leader/);
    await voter.waitForLog(/\+config-update-from/);
  });

  test('each kind starts from the file that the other has written', async () => {
    const dir = scratchDirectory({ 's.conf': `sentinel monitor main 127.0.0.1 ${await freePort()} 2` });
    const seen: unknown[][] = [];
    for (const executable of [RESPITE, REDIS, RESPITE]) {
      const sentinel = await ServerProcess.start(executable, {
        configFile: join(dir, 's.conf'),
        dir,
        args: ['--sentinel'],
      });
      onTestFinished(async () => void (await sentinel.stop('SIGKILL')));
      const fields = (await ask(sentinel, 'SENTINEL', 'MASTER', 'main')) as string[];
      const quorum = Number(fields[fields.indexOf('quorum') + 1]);
      seen.push([await ask(sentinel, 'SENTINEL', 'MYID'), quorum]);
      await ask(sentinel, 'SENTINEL', 'SET', 'main', 'quorum', quorum + 1);
      await sentinel.stop('SIGKILL');
    }
    expect(seen).toEqual([2, 3, 4].map((quorum) => [seen[0][0], quorum]));
  });

  test('commands get the replies that a real sentinel gives', async () => {
    const all = processes();
    const [port, peerPort] = [await freePort(), await freePort()];
    const [ours, theirs] = [await all.addSentinel(RESPITE, []), await all.addSentinel(REDIS, [])];
    const hello = `PUBLISH __sentinel__:hello 127.0.0.1,${peerPort},${'a'.repeat(40)}`;
    const subcommands = [
      ...['monitor m 127.0.0.1 x 2', 'monitor m 127.0.0.1 1 x', 'monitor m 127.0.0.1 1 0', 'monitor m localhost 1 1'],
      ...['monitor m 127.0.0.1 70000 1', `monitor m 127.0.0.1 ${port} 2`, `monitor m 127.0.0.1 ${port} 2`],
      ...['get-master-addr-by-name m', 'get-master-addr-by-name x', 'master x', 'replicas m', 'sentinels m', 'nope'],
      ...['ckquorum m', 'failover m', 'info-cache m x m', 'pending-scripts', 'flushconfig', 'reset x*', 'reset m*'],
      ...['set m quorum 0', 'set m quorum 1 x', 'set m x y', 'set m notification-script x', 'ckquorum m'],
      ...['config get announce-p*', 'config set announce-port x', 'debug x', 'debug ask-period 0', 'debug'],
      ...['simulate-failure help', 'simulate-failure x'],
      ...['1 *', '1 a', '1 b', '3 b', '2 c', 'x c'].map((rest) => `is-master-down-by-addr 127.0.0.1 ${port} ${rest}`),
    ];
    const lines = [
      ...subcommands.map((line) => `SENTINEL ${line}`),
      ...['ROLE', 'GET k', 'SELECT 1', 'PUBLISH a b', 'PUBLISH __sentinel__:hello junk'],
      ...[`${hello},9,m,127.0.0.1,${peerPort},9`, 'SENTINEL get-master-addr-by-name m', 'INFO sentinel'],
      ...['SENTINEL remove m', 'SENTINEL masters'],
    ];
    for (const line of lines) {
      const words = line.split(' ');
      expect(await ask(ours, ...words), line).toEqual(await ask(theirs, ...words));
    }
  });
});

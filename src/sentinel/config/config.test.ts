import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { CONFIG_FILE } from '../../../test/simulation/process.ts';
import { addSentinel } from '../../../test/simulation/sentinel-deployment.ts';
import { simulate } from '../../../test/simulation/simulation.ts';

const MONITOR = 'sentinel monitor main 127.0.0.9 6379 2';

test.each([
  ['sentinel monitor main 127.0.0.8 6379 2', 'Duplicate master name.'],
  ['sentinel monitor other 127.0.0.8 6379 0', 'Quorum must be 1 or greater.'],
  ['sentinel monitor other 127.0.0.8 65536 1', 'Invalid port number.'],
  ['sentinel monitor other localhost 6379 1', "Can't resolve instance hostname."],
  ['sentinel failover-timeout other 1', 'No such master with specified name.'],
  ['sentinel down-after-milliseconds main 0', 'negative or zero time parameter.'],
  ['sentinel notification-script main missing', 'Notification script seems non existing or non executable.'],
  ['sentinel myid short', 'Malformed Sentinel id in myid option.'],
  ['sentinel resolve-hostnames maybe', 'Please specify yes or no'],
  ['sentinel constructor main 1', 'Unrecognized sentinel configuration statement.'],
  ['sentinel', 'Unrecognized sentinel configuration statement.'],
])('%s stops the start-up with its line and cause', async (line, cause) => {
  const run = simulate(async (simulation) => void addSentinel(simulation, 's', [MONITOR, line]), 1);
  await expect(run).rejects.toThrow(/at line 2 /);
  await expect(run).rejects.toThrow(cause);
});

test('a rewrite keeps each line under its comment, and any text survives a restart', () =>
  simulate(async (simulation) => {
    const lines = ['# syncs', 'sentinel parallel-syncs main 1', '# the master', MONITOR];
    const sentinel = addSentinel(simulation, 's', lines);
    const name = 'a,b "c"\nport 1';
    await sentinel.call('SENTINEL', 'MONITOR', name, '127.0.0.8', 6379, 1);
    await sentinel.call('SENTINEL', 'SET', name, 'auth-pass', 'x\ny', 'rename-command', 'config', 'my config');
    await sentinel.call('SENTINEL', 'CONFIG', 'SET', 'announce-port', 7, 'loglevel', 'verbose');
    const saved = sentinel.files.get(CONFIG_FILE) as string;
    expect(saved.split('\n').slice(0, 4)).toEqual(lines);
    expect(saved).toMatch(/^port 26379$/m);

    sentinel.crash();
    sentinel.start();
    expect(await sentinel.call('ROLE')).toEqual(['sentinel', ['main', name]]);
    expect(sentinel.files.get(CONFIG_FILE)?.split('\n').sort()).toEqual(saved.split('\n').sort());
    expect(simulation.trace.join('\n')).not.toContain('x\ny');
  }, 1));

test('what an included file says stays there, until the sentinel has something newer', () =>
  simulate(async (simulation) => {
    const folder = mkdtempSync(join(tmpdir(), 'respite-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const included = [
      MONITOR,
      'sentinel announce-port 5',
      'sentinel auth-pass main secret',
      'sentinel parallel-syncs main 5',
      'sentinel rename-command main CONFIG GIFNOC',
      `sentinel known-sentinel main 127.0.0.7 26379 ${'a'.repeat(40)}`,
    ];
    writeFileSync(join(folder, 'masters.conf'), included.join('\n'));
    const sentinel = addSentinel(simulation, 's', [
      'sentinel announce-port 4',
      `include ${JSON.stringify(join(folder, 'masters.conf'))}`,
    ]);
    const stateAfterRestart = async () => {
      sentinel.crash();
      sentinel.start();
      return String(await sentinel.call('SENTINEL', 'MASTER', 'main'));
    };

    await sentinel.call('SENTINEL', 'FLUSHCONFIG');
    expect(await stateAfterRestart()).toMatch(/num-other-sentinels,1,quorum,2,.*parallel-syncs,5/);
    expect(sentinel.files.get(CONFIG_FILE)).not.toMatch(/monitor|secret|parallel-syncs|rename|known/);

    await sentinel.call('SENTINEL', 'SET', 'main', 'quorum', 3, 'parallel-syncs', 1, 'rename-command', 'INFO', 'OFNI');
    expect(await stateAfterRestart()).toMatch(/num-other-sentinels,1,quorum,3,.*parallel-syncs,1/);
    expect(await stateAfterRestart()).toMatch(/num-other-sentinels,1,quorum,3,.*parallel-syncs,1/);

    await sentinel.call('SENTINEL', 'CONFIG', 'SET', 'announce-port', 6);
    await sentinel.call('SENTINEL', 'REMOVE', 'main');
    for (let restarts = 0; restarts < 2; restarts++) expect(await stateAfterRestart()).toMatch(/No such master/);
    expect(await sentinel.call('SENTINEL', 'CONFIG', 'GET', 'announce-port')).toEqual(['announce-port', '6']);

    await sentinel.call('SENTINEL', 'MONITOR', 'main', '127.0.0.9', 6379, 2);
    expect(await stateAfterRestart()).toMatch(/num-other-sentinels,0,quorum,2,.*parallel-syncs,1/);
  }, 1));

test('a refused SENTINEL CONFIG SET changes nothing, and none can allow scripts', () =>
  simulate(async (simulation) => {
    const sentinel = addSentinel(simulation, 's', []);
    const set = (...words: string[]) => sentinel.call('SENTINEL', 'CONFIG', 'SET', ...words);
    expect(await set('announce-port', '7', 'loglevel', 'loud')).toEqual(
      new Error("ERR Invalid value 'loud' to SENTINEL CONFIG SET 'loglevel'"),
    );
    expect(await set('deny-scripts-reconfig', 'no')).toBeInstanceOf(Error);
    expect(await sentinel.call('SENTINEL', 'CONFIG', 'GET', '*port')).toEqual(['announce-port', '0']);
  }, 1));

test('a sentinel has only the commands and INFO sections of one', () =>
  simulate(async (simulation) => {
    const sentinel = addSentinel(simulation, 's', []);
    const names = (await sentinel.call('COMMAND', 'LIST')) as string[];
    expect(
      names
        .filter((name) => !name.includes('|'))
        .sort()
        .join(' '),
    ).toBe(
      'acl auth client command hello info ping psubscribe publish punsubscribe role sentinel shutdown subscribe unsubscribe',
    );
    expect(names).toEqual(expect.arrayContaining(['sentinel|masters', 'client|list', 'acl|whoami']));
    const info = String(await sentinel.call('INFO', 'everything'));
    expect(info.match(/(?<=^# )\w+/gm)).toEqual(['Server', 'Clients', 'Stats', 'CPU', 'Sentinel']);
    expect(((await sentinel.call('HELLO')) as string[]).slice(-4)).toEqual(['mode', 'sentinel', 'modules', []]);
  }, 1));

import { expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';
import { HeaviestKeys } from './heaviest-keys.ts';

test('a command shares its traffic among its keys, and a script counts for those that it declares', () => {
  const { run } = testServer();
  run('HELLO 3');
  expect([run('HOTKEYS GET'), run('HOTKEYS STOP'), run('HOTKEYS START METRICS 1 NET COUNT 3')]).toEqual([
    null,
    null,
    'OK',
  ]);
  run('SET a 1');
  run('MSET b 1 c 2');
  run('EVAL', "redis.call('set','x',1)", 1, 'y');
  expect(run('HOTKEYS GET')).toMatchObject([
    { 'tracking-active': 1, 'selected-slots': [[0, 16_383]], 'by-net-bytes': ['y', 61, 'a', 32, 'b', 23] },
  ]);
});

test('tracking ends after its duration, and leaves no listener behind', () => {
  const { run, time, engine } = testServer();
  run('HOTKEYS START METRICS 2 CPU NET DURATION 2');
  expect(String(run('HOTKEYS RESET'))).toContain('stop tracking first');
  time.advance(2100);
  expect(run('INFO hotkeys')).toContain('hotkeys-tracking-active:0');
  expect(engine.executor.finished.isHeard).toBe(false);
  expect([run('HOTKEYS RESET'), run('HOTKEYS GET')]).toEqual(['OK', null]);
});

test.each([
  ['COUNT 1', 'METRICS parameter is required'],
  ['METRICS 2 CPU', 'METRICS count does not match'],
  ['METRICS 1 GPU', 'no valid metrics'],
  ['METRICS 2 NET NET', 'NET defined more than once'],
  ['METRICS 1 CPU COUNT 65', 'COUNT must be between 1 and 64'],
  ['METRICS 1 CPU SAMPLE', 'syntax error'],
  ['METRICS 1 CPU SLOTS 1 0', 'non-cluster mode'],
])('START %s is refused', (options, cause) => {
  expect(String(testServer().run(`HOTKEYS START ${options}`))).toContain(cause);
});

test('a key that turns hot late is found among very many others', () => {
  const keys = new HeaviestKeys();
  for (let i = 0; i < 100_000; i++) {
    keys.add(i < 30_000 ? `old${i % 1500}` : `once${i}`, 1);
    if (i >= 50_000 && i % 200 === 0) keys.add('late', 1);
  }
  expect(keys.top(1)).toEqual([['late', 250]]);
});

test('an inline command counts with the length of its line', () => {
  const { run, client } = testServer();
  run('HOTKEYS START METRICS 1 NET');
  client.write('SET a 1\r\n');
  client.read();
  run('SET b 1');
  expect(run('HOTKEYS GET')[0].slice(-1)).toEqual([['b', 32, 'a', 14]]);
});

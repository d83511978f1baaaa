import { describe, expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';
import { command } from '../../engine/dispatch/command.ts';
import type { Feature } from '../../engine/engine.ts';

/** A server with WORK milliseconds [secret], which takes that long. */
function serverWithWork(...config: string[]) {
  const work = command({
    name: 'work',
    summary: '',
    since: '1.0.0',
    arity: -2,
    flags: [],
    isSecret: (_args, index) => index === 2,
    run({ args, reply }) {
      server.time.jump(args.integer(1));
      reply.ok();
    },
  });
  const feature: Feature = { install: ({ commands }) => commands.add('server', [work]) };
  const server = testServer({ config, features: [feature] });
  const info = (field: string) => new RegExp(`^${field}:(.*)`, 'm').exec(String(server.run('INFO all')))?.[1];
  return { ...server, info, startSeconds: server.time.clock.nowMs() / 1000 };
}

describe('MONITOR', () => {
  function monitored() {
    const server = serverWithWork();
    const monitor = server.connect();
    monitor.run('MONITOR');
    return { ...server, monitor, seen: () => monitor.read().map((line) => String(line).replace(/^.*?\] /, '')) };
  }

  test('shows time, database, address and quoted bytes', () => {
    const { run, monitor, startSeconds } = monitored();
    run('SET', 'k', 'a\r\n"\xff');
    expect(monitor.read()).toEqual([`${startSeconds}.000000 [0 127.0.0.1:50000] "SET" "k" "a\\r\\n\\"\\xff"`]);
  });

  test('shows neither secrets, nor admin commands, nor refused ones', () => {
    const { run, seen } = monitored();
    for (const line of ['WORK 0 hunter2', 'CLIENT LIST', 'GET']) run(line);
    expect(seen()).toEqual(['"WORK" "0" "(redacted)"']);
  });

  test('shows a transaction in order, and a blocked command once', () => {
    const { run, connect, seen } = monitored();
    connect().send('BLPOP list 0');
    for (const line of ['MULTI', 'RPUSH list a', 'EXEC']) run(line);
    expect(seen()).toEqual(['"BLPOP" "list" "0"', '"MULTI"', '"RPUSH" "list" "a"', '"EXEC"']);
  });

  test('shows a script before the commands that it calls', () => {
    const { run, monitor } = monitored();
    run('EVAL', "redis.call('ping')", 0);
    expect(monitor.read()).toEqual([expect.stringContaining('] "EVAL" '), expect.stringMatching(/\[0 lua\] "ping"$/)]);
  });

  test('a monitor may not touch keys until it resets', () => {
    const { run, monitor, seen } = monitored();
    expect(monitor.run('GET k')).toEqual(new Error("ERR Replica can't interact with the keyspace"));
    expect(monitor.run('RESET')).toBe('RESET');
    run('PING');
    expect(seen()).toEqual([]);
    expect(monitor.run('GET k')).toBeNull();
  });
});

describe('SLOWLOG', () => {
  test('keeps the newest slow commands, without their secrets', () => {
    const { run, startSeconds } = serverWithWork('slowlog-max-len 2');
    for (const line of ['CLIENT SETNAME me', 'WORK 10', 'WORK 9', 'WORK 11', 'WORK 12 hunter2']) run(line);
    expect(run('SLOWLOG GET -1')).toEqual([
      [2, startSeconds, 12_000, ['WORK', '12', '(redacted)'], '127.0.0.1:50000', 'me'],
      [1, startSeconds, 11_000, ['WORK', '11'], '127.0.0.1:50000', 'me'],
    ]);
    expect([run('SLOWLOG RESET'), run('WORK 10'), run('SLOWLOG LEN')]).toEqual(['OK', 'OK', 1]);
  });

  test("puts a script's commands on its caller's account", () => {
    const { run } = serverWithWork();
    run('CLIENT SETNAME me');
    run('EVAL', "return redis.call('work', 20)", 0);
    const [, inner] = run('SLOWLOG GET') as unknown[][];
    expect(inner.slice(3)).toEqual([['work', '20'], '127.0.0.1:50000', 'me']);
  });

  test('cuts long arguments and long commands', () => {
    const { run } = serverWithWork('slowlog-log-slower-than 0');
    run('DEL', 'x'.repeat(130), ...Array(38).fill('k'));
    expect((run('SLOWLOG GET 1') as unknown[][])[0][3]).toEqual([
      'DEL',
      `${'x'.repeat(128)}... (2 more bytes)`,
      ...Array(29).fill('k'),
      '... (9 more arguments)',
    ]);
  });
});

describe('LATENCY', () => {
  test('keeps the worst spike of each second', () => {
    const { run, startSeconds } = serverWithWork('latency-monitor-threshold 100');
    for (const ms of [99, 300, 200, 1000, 500]) run(`WORK ${ms}`);
    expect(run('LATENCY HISTORY command')).toEqual([300, 1000, 500].map((ms, second) => [startSeconds + second, ms]));
    expect(run('LATENCY LATEST')).toEqual([['command', startSeconds + 2, 500, 1000]]);
    expect(String(run('LATENCY GRAPH command')).split('\n').toSpliced(1, 1)).toEqual([
      'command - high 1000 ms, low 300 ms (all time high 1000 ms)',
      ...[' # ', ' | ', ' |_', '_||', '   ', '210', 'sss', ''],
    ]);
    expect(run('LATENCY DOCTOR')).toContain('command: 3 latency spikes (average 600ms, worst ever 1000ms)');
    expect([run('LATENCY RESET other'), run('LATENCY RESET'), run('LATENCY LATEST')]).toEqual([0, 1, []]);
  });

  test('histograms count up by powers of two, and give INFO its percentiles', () => {
    const { run, info } = serverWithWork('latency-tracking-info-percentiles 50 100');
    for (const ms of [1, 1, 4]) run(`WORK ${ms}`);
    expect(run('LATENCY HISTOGRAM WORK get')).toEqual(['work', ['calls', 3, 'histogram_usec', [1048, 2, 4194, 3]]]);
    expect(info('latency_percentiles_usec_work')).toBe('p50=1003.519,p100=4014.079');
  });

  test('nothing is tracked while it is off', () => {
    const { run } = serverWithWork('latency-tracking no');
    run('WORK 500');
    expect([run('LATENCY HISTOGRAM'), run('LATENCY LATEST')]).toEqual([[], []]);
  });
});

describe('INFO', () => {
  test('counts calls, failures, refusals and errors until they are reset', () => {
    const { run, info } = serverWithWork();
    for (const line of ['WORK 3', 'WORK x', 'WORK', 'DEBUG ERROR "A:B#c d"']) run(line);
    expect(info('cmdstat_work')).toBe('calls=2,usec=3000,usec_per_call=1500.00,rejected_calls=1,failed_calls=1');
    expect(info('total_error_replies')).toBe('3');
    expect(info('errorstat_A_B_c')).toBe('count=1');
    run('CONFIG RESETSTAT');
    expect([info('cmdstat_work'), info('latency_percentiles_usec_work'), info('errorstat_ERR')]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
  });

  test('error codes without end stop the count by code, and the log says so', () => {
    const { run, log } = serverWithWork();
    for (let code = 0; code < 200; code++) run('DEBUG', 'ERROR', `E${code} text`);
    expect(run('INFO errorstats')).toBe('# Errorstats\r\nerrorstat_ERRORSTATS_DISABLED:count=1\r\n');
    expect(log.filter((line) => line.startsWith('Errorstats stopped'))).toHaveLength(1);
  });

  test('the rate of commands is their recent mean', () => {
    const { run, time, info } = serverWithWork();
    for (let tick = 0; tick < 20; tick++) {
      for (let i = 0; i < 5; i++) run('PING');
      time.advance(100);
    }
    expect(info('instantaneous_ops_per_sec')).toBe('50');
  });

  test('no field appears twice', () => {
    const names = String(testServer().run('INFO everything')).match(/^(?!module:)\w+:/gm) ?? [];
    expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
  });

  test('used_memory follows data and unsent replies, and its peak stays', () => {
    const { run, connect, time, info } = serverWithWork();
    const megabytes = (field: string) => Math.round(Number(info(field)) / 2 ** 20);
    run('SET', 'big', 'x'.repeat(2 ** 20));
    time.advance(3000);
    expect(megabytes('used_memory')).toBe(1);
    const reader = connect();
    reader.isStalled = true;
    reader.send('GET big');
    time.advance(3000);
    expect([megabytes('used_memory'), megabytes('mem_clients_normal')]).toEqual([2, 1]);
    reader.disconnect();
    run('DEL big');
    expect(megabytes('used_memory')).toBe(0);
    expect(megabytes('used_memory_peak')).toBeGreaterThanOrEqual(2);
  });
});

describe('MEMORY', () => {
  test('USAGE of the only key is most of what the arena holds', () => {
    const { run, engine } = testServer();
    run('SADD', 'set', ...Array.from({ length: 1000 }, (_, i) => `member:${i}`));
    const share = Number(run('MEMORY USAGE set SAMPLES 0')) / engine.keyspace.gate.store.arena.usedBytes;
    expect(share).toBeGreaterThan(0.8);
    expect(share).toBeLessThanOrEqual(1);
    expect([run('MEMORY USAGE none'), run('MEMORY USAGE set SAMPLES -1')]).toEqual([
      null,
      new Error('ERR syntax error'),
    ]);
  });

  test('STATS adds up, and DOCTOR notices a past peak', () => {
    const { run, time } = testServer();
    run('SETRANGE big 8000000 x');
    run('HELLO 3');
    const stats = run('MEMORY STATS') as Record<string, number>;
    expect(stats['dataset.bytes'] + stats['overhead.total']).toBe(stats['total.allocated']);
    expect(stats['keys.count']).toBe(1);
    expect(run('MEMORY DOCTOR')).toBe('No memory issue was found.\n');
    run('DEL big');
    time.advance(100);
    expect(run('MEMORY DOCTOR')).toContain('Peak memory');
  });
});

test('TIME tells data time', () => {
  const { run, time, startSeconds } = serverWithWork();
  time.jump(1250);
  expect(run('TIME')).toEqual([String(startSeconds + 1), '250000']);
});

test('LOLWUT keeps its picture small whatever is asked', () => {
  const picture = String(testServer().run('LOLWUT VERSION 5 999999999 999999999'));
  expect(picture.length).toBeLessThan(50_000);
  expect(picture).toMatch(/Redis ver\. 8\.8\.0\n$/);
});

test('DEBUG SLEEP keeps other clients waiting', async () => {
  const { client, connect, time } = testServer();
  const other = connect();
  client.send('DEBUG SLEEP 0.5');
  expect(other.run('PING')).toBeUndefined();
  time.advance(500);
  await Promise.resolve();
  time.settle();
  expect([client.read(), other.read()]).toEqual([['OK'], ['PONG']]);
});

test('INFO counts the turns of the loop, and shows its Debug section only when asked', () => {
  const { client, run } = testServer();
  run('CONFIG RESETSTAT');
  client.write('PING\r\n'.repeat(5));
  client.read();
  expect(run('INFO stats')).toContain('eventloop_cycles:2\r\n');
  expect(run('INFO debug')).toContain('eventloop_cmd_per_cycle_max:5\r\n');
  expect(run('INFO everything')).not.toContain('# Debug');
});

test('MEMORY STATS has a number for each field that typed clients read', () => {
  const { run } = testServer();
  run('HELLO 3');
  run('SCRIPT', 'LOAD', 'return 1');
  const stats = run('MEMORY STATS');
  const fields = `replication.backlog aof.buffer allocator-rss.bytes allocator-rss.ratio rss-overhead.bytes
    rss-overhead.ratio fragmentation fragmentation.bytes cluster.links allocator.muzzy db.dict.rehashing.count`;
  for (const field of fields.split(/\s+/)) expect(stats[field], field).toSatisfy(Number.isFinite);
  expect(stats['lua.caches']).toBe('return 1'.length);
});

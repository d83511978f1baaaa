import { expect, test } from 'vitest';
import { ManualTime } from '../../test/support/manual-time.ts';
import type { Program } from '../engine/programs.ts';
import { DEFAULT_TIMINGS } from './config/timings.ts';
import { ScriptQueue } from './script-queue.ts';

function setUp(outcome?: Program['outcome']) {
  const time = new ManualTime();
  const started: string[] = [];
  const warnings: string[] = [];
  const start = (_directory: string, path: string) => {
    started.push(path);
    const program = { pid: 7, outcome, kill: () => Object.assign(program, { outcome: { exitCode: 0, signal: 9 } }) };
    return program;
  };
  const queue = new ScriptQueue({
    programs: { isExecutable: () => true, start },
    directory: '/',
    timer: time.timer,
    timings: DEFAULT_TIMINGS,
    warn: (event, text) => warnings.push(`${event} ${text}`),
  });
  const pass = (ms: number) => {
    time.jump(ms);
    queue.tick();
    queue.tick();
  };
  return { queue, started, warnings, pass };
}

test('a script that exits with 1 is run ten times, with a delay that doubles', () => {
  const { queue, started, warnings, pass } = setUp({ exitCode: 1, signal: 0 });
  queue.add('s', []);
  pass(0);
  for (let attempts = 1; attempts < 10; attempts++) {
    pass(30_000 * 2 ** (attempts - 1) - 1);
    expect(started).toHaveLength(attempts);
    pass(1);
  }
  expect([started.length, queue.jobs, warnings]).toEqual([10, [], ['-script-error s 0 1']]);
});

test('a script that exits with 2 is reported and not run again', () => {
  const { queue, warnings, pass } = setUp({ exitCode: 2, signal: 0 });
  queue.add('s', []);
  pass(0);
  expect([queue.jobs, warnings]).toEqual([[], ['-script-error s 0 2']]);
});

test('a script that runs for too long is killed and scheduled again', () => {
  const { queue, warnings, pass } = setUp();
  queue.add('s', []);
  pass(0);
  pass(60_001);
  expect([queue.jobs.length, queue.runningCount, warnings]).toEqual([1, 0, ['-script-timeout s 7']]);
});

test('16 scripts run at once, and a full queue drops the oldest that waits', () => {
  const { queue, pass } = setUp();
  for (let i = 0; i < 257; i++) {
    queue.add(String(i), []);
    pass(0);
  }
  expect([queue.jobs.length, queue.runningCount, queue.jobs[16].argv]).toEqual([256, 16, ['17']]);
});

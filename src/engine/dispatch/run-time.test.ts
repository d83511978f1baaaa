import { expect, test } from 'vitest';
import { RunTime } from './run-time.ts';

function running() {
  let readings = 0;
  const time = new RunTime({ nowMs: () => ++readings, nowUs: () => readings * 1000 });
  const runs = { depth: 1, runCount: 1, startedAtMs: 0 };
  time.runs = runs;
  const nextCommand = (change = {}) => {
    Object.assign(runs, change);
    time.thaw();
    return time.nowMs;
  };
  return { time, runs, nextCommand };
}

test('commands that run back to back share a reading of the clock, for a tenth of a millisecond', () => {
  const { nextCommand } = running();
  expect([0, 0.05, 0.09, 0.11, 0.2, 0.22].map((startedAtMs) => nextCommand({ startedAtMs }))).toEqual([
    1, 1, 1, 2, 2, 3,
  ]);
});

test('a command that may have arrived later reads the clock anew, and so does work between commands', () => {
  const { nextCommand } = running();
  expect([nextCommand(), nextCommand({ runCount: 2 }), nextCommand({ depth: 0 }), nextCommand()]).toEqual([1, 2, 3, 4]);
});

test('time stands still within a script, however long that takes', () => {
  const { time, runs, nextCommand } = running();
  nextCommand();
  Object.assign(runs, { runCount: 2, startedAtMs: 500 });
  expect(time.nowMs).toBe(1);
});

import { expect, test } from 'vitest';
import type { Timer } from '../host.ts';
import { Stats } from '../reporting/stats.ts';
import { TurnMeter } from '../reporting/turn-meter.ts';
import { SendQueue } from './send-queue.ts';

test('a mostly idle server polls once more before it replies, and a busy one does not', () => {
  let nowMs = 0;
  let route = '';
  const timer: Timer = {
    nowMs: () => nowMs,
    after: () => () => {},
    soon: () => (route = 'soon'),
    afterPoll: () => (route = 'after a poll'),
  };
  const queue = new SendQueue(timer, new TurnMeter(timer, new Stats()), () => {});
  const routeAfter = (turnCount: number, workMs: number, restMs: number) => {
    for (let turn = 0; turn < turnCount; turn++) {
      queue.schedule();
      nowMs += workMs;
      queue.flush();
      nowMs += restMs;
    }
    return route;
  };
  expect(routeAfter(100, 0.1, 5)).toBe('after a poll');
  expect(routeAfter(1000, 0.01, 0.02)).toBe('soon');
  expect(routeAfter(100, 0.1, 5)).toBe('after a poll');
  expect(routeAfter(100, 1, 0)).toBe('soon');
});

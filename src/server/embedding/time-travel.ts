import type { Engine } from '../../engine/engine.ts';
import type { EventLoop } from '../../platform/event-loop.ts';
import type { MovableClock } from '../../platform/movable-clock.ts';
import { invalidArgument } from '../api-error.ts';
import type { ServerClock } from './api.ts';

const FAKE_TIMER_POLL_MS = 5;

/** The public face of a server's clock. Whatever a move makes due has happened by the time that it returns. */
export function controlClock(clock: MovableClock, engine: Engine, loop: EventLoop): ServerClock {
  return {
    now: () => clock.nowMs(),
    advance(ms) {
      requireTime('advance', ms, ms + clock.nowMs());
      clock.advance(ms);
      catchUp(engine, loop);
    },
    set(time) {
      requireTime('set', typeof time === 'object' ? Number(time) : time, Number(time));
      clock.moveTo(Number(time));
      catchUp(engine, loop);
    },
    freeze: () => clock.moveTo(clock.nowMs(), true),
    unfreeze: () => clock.moveTo(clock.nowMs(), false),
  };
}

/** Fake timers tell nobody when they move, so this looks before each command, and now and then for those that wait. */
export function followFakeTimers(clock: MovableClock, engine: Engine, loop: EventLoop): void {
  const poll = (): void => {
    loop.after(FAKE_TIMER_POLL_MS, poll);
    if (clock.hasJumped()) catchUp(engine, loop);
  };
  poll();
  engine.guards.toggle(
    'time',
    (client) => {
      if (!client.wait && isBetweenCommands(engine) && clock.hasJumped()) engine.background.timeJumped.emit();
      return undefined;
    },
    true,
  );
}

export function isBetweenCommands({ dispatcher, executor }: Engine): boolean {
  return !dispatcher.isHeld && executor.depth === 0;
}

function catchUp(engine: Engine, loop: EventLoop): void {
  if (isBetweenCommands(engine)) loop.run(engine.background.catchUpWithTime);
  else engine.background.after(0, engine.background.catchUpWithTime);
}

function requireTime(method: string, ms: number, resultMs: number): void {
  if (!Number.isInteger(ms) || ms < 0 || !Number.isSafeInteger(resultMs * 1000))
    throw invalidArgument(
      `clock.${method} takes whole milliseconds, 0 or more, up to the year 2255: got ${ms}`,
      RangeError,
    );
}

import { setting } from '../../engine/config/setting.ts';
import { integer, yesNo } from '../../engine/config/setting-types.ts';
import type { Feature } from '../../engine/engine.ts';
import type { Timer } from '../../engine/host.ts';
import { ActiveExpiry } from '../../keyspace/active-expiry.ts';
import { Signal } from '../../keyspace/signal.ts';
import { installExpiryExceptions, lazyexpireNestedArbitraryKeys } from './expiry-exceptions.ts';

const activeExpireEffort = setting({
  name: 'active-expire-effort',
  summary: 'From 1 to 10: how much CPU goes into finding expired keys that nobody asks for.',
  type: integer(1, 10),
  default: 1,
});

const lazyfreeLazyExpire = setting({
  name: 'lazyfree-lazy-expire',
  summary: 'Propagate an expiry as UNLINK instead of DEL. Big values are freed in the background either way.',
  type: yesNo,
  default: false,
});

const SLICE_MS = 1;
/** The share of the CPU that expiry may take at the least effort, and what each further level adds. */
const BASE_PERCENT = 25;
const PERCENT_PER_EFFORT = 2;

/** Runs the active cycle in slices, resting between them so that it keeps to its share of the time. */
class ExpiryCycle {
  isEnabled = true;
  cappedCount = 0;
  cpuMs = 0;
  /** With the milliseconds that it took. */
  readonly sliceEnded = new Signal<number>();
  readonly #expiry: ActiveExpiry;
  readonly #timer: Timer;
  readonly #later: (delayMs: number, work: () => void) => void;
  #isResting = false;

  constructor(expiry: ActiveExpiry, timer: Timer, later: (delayMs: number, work: () => void) => void) {
    this.#expiry = expiry;
    this.#timer = timer;
    this.#later = later;
  }

  readonly runSlice = (): void => {
    if (!this.isEnabled || this.#isResting) return;
    const startMs = this.#timer.nowMs();
    const isDone = this.#expiry.run(() => this.#timer.nowMs() - startMs < SLICE_MS);
    const elapsedMs = this.#timer.nowMs() - startMs;
    this.cpuMs += elapsedMs;
    this.sliceEnded.emit(elapsedMs);
    if (isDone) return;
    this.cappedCount++;
    this.#isResting = true;
    const percent = BASE_PERCENT + PERCENT_PER_EFFORT * (this.#expiry.effort - 1);
    this.#later(SLICE_MS * (100 / percent - 1), () => {
      this.#isResting = false;
      this.runSlice();
    });
  };
}

export const expiry: Feature = {
  settings: [activeExpireEffort, lazyfreeLazyExpire, lazyexpireNestedArbitraryKeys],
  install(engine) {
    const { background, config, debug, dispatcher, effects, info, keyspace, latency, stats, timer } = engine;
    installExpiryExceptions(engine);
    const { databases, gate } = keyspace;
    const active = new ActiveExpiry(keyspace, () => dispatcher.settle(false));
    const cycle = new ExpiryCycle(active, timer, (delayMs, work) => background.after(delayMs, work));
    background.tick.listen(cycle.runSlice);
    background.timeJumped.listen(() => {
      if (cycle.isEnabled) active.sweep();
    });
    cycle.sliceEnded.listen((elapsedMs) => latency.report('expire-cycle', elapsedMs));
    config.of(activeExpireEffort).bind(active, 'effort');
    config.of(lazyfreeLazyExpire).follow((isLazy) => {
      effects.expiryCommand = isLazy ? 'UNLINK' : 'DEL';
    });
    gate.keyDropped.listen((dbIndex, key, reason) => {
      if (reason !== 'expired') return;
      if (engine.executor.depth === 0) gate.stats.activelyExpiredKeys++;
      if (effects.isHeard) effects.also(dbIndex, [effects.expiryCommand, key]);
    });
    gate.fieldDropped.listen(() => {
      if (engine.executor.depth === 0) gate.stats.activelyExpiredFields++;
    });

    debug.add({
      name: 'set-active-expire',
      summary: 'With 0, expired keys are deleted only when a command finds them.',
      syntax: '0 | 1',
      arity: 3,
      run({ args, reply }) {
        cycle.isEnabled = args.integer(2) !== 0;
        reply.ok();
      },
    });

    stats.wasReset.listen(() => {
      cycle.cappedCount = 0;
      gate.reclaimer.freedObjects = 0;
      cycle.cpuMs = 0;
      active.stalePercent = 0;
    });
    info.add('Stats', () => ({
      expired_subkeys: gate.stats.expiredFields,
      expired_subkeys_active: gate.stats.activelyExpiredFields,
      expired_keys: gate.stats.expiredKeys,
      expired_keys_active: gate.stats.activelyExpiredKeys,
      expired_stale_perc: active.stalePercent.toFixed(2),
      expired_time_cap_reached_count: cycle.cappedCount,
      expire_cycle_cpu_milliseconds: Math.floor(cycle.cpuMs),
    }));
    info.add('Memory', () => ({
      lazyfree_pending_objects: gate.reclaimer.pendingObjects,
      lazyfreed_objects: gate.reclaimer.freedObjects,
    }));
    info.add('Keyspace', () =>
      Object.fromEntries(
        databases
          .filter(({ keys }) => keys.size > 0)
          .map(({ index, keys }) => [
            `db${index}`,
            `keys=${keys.size},expires=${keys.ttls.size},avg_ttl=${BigInt(Math.round(active.averageTtlMs[index]))},subexpiry=${keys.fieldTtls.size}`,
          ]),
      ),
    );
  },
};

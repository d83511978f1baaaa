import type { Gate } from '../../keyspace/gate.ts';
import type { Blocking } from '../blocking/blocking.ts';
import type { Client } from '../clients/client.ts';
import type { Timer } from '../host.ts';
import { type Guard, type Guards, POSTPONED } from './guards.ts';

export type PauseScope = 'write' | 'all';

/** Each purpose pauses and unpauses on its own, and the strictest one counts. */
export type PausePurpose = 'command' | 'shutdown' | 'failover' | 'snapshot';

interface Pause {
  readonly scope: PauseScope;
  readonly endsAtMs: number;
}

const MAX_TIMER_MS = 60_000;

/** Keeps the data as it is for a while: clients' commands wait, and expired keys are hidden but not deleted. */
export class Pauses {
  readonly #guards: Guards;
  readonly #blocking: Blocking;
  readonly #timer: Timer;
  readonly #pauses = new Map<PausePurpose, Pause>();
  readonly #postponed = new Set<Client>();
  #pausesAll = false;
  #cancelAlarm: (() => void) | undefined = undefined;

  constructor(gate: Gate, guards: Guards, blocking: Blocking, timer: Timer) {
    this.#guards = guards;
    this.#blocking = blocking;
    this.#timer = timer;
    gate.expiryRules.push(() => (this.isActive ? 'hide' : 'delete'));
  }

  get isActive(): boolean {
    return this.#pauses.size > 0;
  }

  isActiveFor(purpose: PausePurpose): boolean {
    return this.#pauses.has(purpose);
  }

  /** A pause that is already in force for this purpose only ever gets longer and stricter. */
  start(purpose: PausePurpose, scope: PauseScope, durationMs = Number.POSITIVE_INFINITY): void {
    const earlier = this.#pauses.get(purpose);
    this.#pauses.set(purpose, {
      scope: earlier?.scope === 'all' ? 'all' : scope,
      endsAtMs: Math.max(earlier?.endsAtMs ?? 0, this.#timer.nowMs() + durationMs),
    });
    this.#update();
  }

  end(purpose: PausePurpose): void {
    this.#pauses.delete(purpose);
    this.#update();
  }

  close(): void {
    this.#cancelAlarm?.();
  }

  readonly #update = (): void => {
    const nowMs = this.#timer.nowMs();
    for (const [purpose, { endsAtMs }] of this.#pauses) if (endsAtMs <= nowMs) this.#pauses.delete(purpose);
    const pauses = [...this.#pauses.values()];
    const pausedAll = this.#pausesAll;
    this.#pausesAll = pauses.some(({ scope }) => scope === 'all');
    this.#guards.toggle('pause', this.#guard, this.isActive);
    this.#cancelAlarm?.();
    const delayMs = Math.min(MAX_TIMER_MS, ...pauses.map(({ endsAtMs }) => endsAtMs - nowMs));
    this.#cancelAlarm = this.isActive ? this.#timer.after(delayMs, this.#update) : undefined;
    // Those that are still paused are postponed anew, in the same order.
    if (!this.isActive || (pausedAll && !this.#pausesAll))
      for (const client of this.#postponed) this.#blocking.release(client);
  };

  readonly #guard: Guard = (client, command, args) => {
    const { connection } = client;
    if (!connection || client.kind === 'replica' || client.isMonitor) return undefined;
    if (!this.#pausesAll && !client.wouldRun(command, ({ hasEffects }) => hasEffects)) return undefined;
    connection.requests.postpone(args);
    this.#postponed.add(client);
    this.#blocking.suspend(client, { timeoutMs: 0, onEnd: () => this.#postponed.delete(client) });
    return POSTPONED;
  };
}

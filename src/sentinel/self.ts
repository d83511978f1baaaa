import type { Link, LinkListener, Log, Timer } from '../engine/host.ts';
import type { Random } from '../structures/random.ts';
import type { Address, Names } from './config/names.ts';
import type { Options } from './config/options.ts';
import type { Timings } from './config/timings.ts';
import type { ScriptQueue } from './script-queue.ts';

export const FAILURES = ['crash-after-election', 'crash-after-promotion'] as const;

export type Failure = (typeof FAILURES)[number];

/** This sentinel, as the masters that it monitors see it: what they share, and their only ways out. */
export interface Self {
  id: string;
  /** The newest epoch that it has heard of. */
  epoch: bigint;
  /** The crashes that SENTINEL SIMULATE-FAILURE has asked for. */
  readonly failures: Set<Failure>;
  readonly options: Options;
  readonly timings: Timings;
  readonly names: Names;
  readonly scripts: ScriptQueue;
  readonly timer: Timer;
  readonly random: Random;
  readonly log: Log;
  /** The port on which other sentinels reach it. */
  port(): number;
  /** The password that its own clients need. */
  password(): string;
  /** Whether it has lately been stalled, so that what it believes of others may be stale. */
  isTilted(): boolean;
  dial(address: Address, listener: LinkListener): Link;
  /** Tells its subscribers. */
  publish(channel: string, message: string): void;
  /** Writes its state to its config file, and returns whether that is now durable. */
  save(): boolean;
  crash(): void;
}

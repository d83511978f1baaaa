import type { Client } from '../../engine/clients/client.ts';
import type { Command } from '../../engine/dispatch/command.ts';
import type { Engine } from '../../engine/engine.ts';
import type { CpuTime, ProcessUsage } from '../../engine/host.ts';
import { excerpt } from '../../engine/reporting/excerpt.ts';
import type { Args } from '../../protocol/args.ts';
import { slotOf, toRanges } from '../../protocol/slots.ts';
import type { ReplyTree } from '../reply-tree.ts';
import { HeaviestKeys } from './heaviest-keys.ts';
import type { Metric, TrackingOptions } from './options.ts';

/** Only the start of a longer key is kept, which bounds a session's memory. */
const MAX_KEY_BYTES = 1024;

export type SessionParts = Pick<Engine, 'clock' | 'executor' | 'keyspace'>;

/** What some commands have taken: microseconds, and bytes of requests and replies. */
class Load implements Record<Metric, number> {
  cpu = 0;
  net = 0;

  add(durationUs: number, bytes: number): void {
    this.cpu += durationUs;
    this.net += bytes;
  }
}

interface Moment {
  readonly unixMs: number;
  readonly cpuUs: CpuTime;
}

/** One run of HOTKEYS, from START until RESET. It listens to commands only until it stops. */
export class Session {
  /** The time that the tracking itself has taken. */
  overheadMs = 0;
  readonly #parts: SessionParts;
  readonly #usage: ProcessUsage;
  readonly #options: TrackingOptions;
  readonly #start: Moment;
  readonly #heaviest: Partial<Record<Metric, HeaviestKeys>> = {};
  readonly #all = new Load();
  readonly #selected = new Load();
  readonly #sampled = new Load();
  #end: Moment | undefined = undefined;

  constructor(parts: SessionParts, usage: ProcessUsage, options: TrackingOptions) {
    this.#parts = parts;
    this.#usage = usage;
    this.#options = options;
    this.#start = this.#now();
    for (const metric of options.metrics) this.#heaviest[metric] = new HeaviestKeys();
    parts.executor.finished.listen(this.#onFinished);
  }

  get isActive(): boolean {
    return this.#end === undefined;
  }

  stop(): void {
    this.#end = this.#now();
    this.#parts.executor.finished.unlisten(this.#onFinished);
  }

  stopIfDue(): void {
    if (this.isActive && this.#parts.clock.nowMs() - this.#start.unixMs >= this.#options.durationMs) this.stop();
  }

  /** `servedSlots` are shown if no slots were selected. */
  report(servedSlots: readonly number[]): ReplyTree {
    const { count, sampleRatio, slots } = this.#options;
    const { cpu, net } = this.#heaviest;
    const start = this.#start;
    const end = this.#end ?? this.#now();
    const selected = slots && this.#selected;
    const sampled = slots && sampleRatio > 1 ? this.#sampled : undefined;
    const cpuMs = (mode: 'user' | 'system'): number => Math.floor((end.cpuUs[mode] - start.cpuUs[mode]) / 1000);
    const list = (keys: HeaviestKeys): ReplyTree => keys.top(count).flatMap(([key, sum]) => [key, Math.round(sum)]);
    const ranges = toRanges(slots ? [...slots].sort((a, b) => a - b) : servedSlots);
    return {
      'tracking-active': Number(this.isActive),
      'sample-ratio': sampleRatio,
      'selected-slots': ranges.map(([first, last]) => (first === last ? [first] : [first, last])),
      'sampled-commands-selected-slots-us': sampled && Math.round(sampled.cpu),
      'all-commands-selected-slots-us': selected && Math.round(selected.cpu),
      'all-commands-all-slots-us': Math.round(this.#all.cpu),
      'net-bytes-sampled-commands-selected-slots': sampled?.net,
      'net-bytes-all-commands-selected-slots': selected?.net,
      'net-bytes-all-commands-all-slots': this.#all.net,
      'collection-start-time-unix-ms': start.unixMs,
      'collection-duration-ms': end.unixMs - start.unixMs,
      'total-cpu-time-user-ms': cpu && cpuMs('user'),
      'total-cpu-time-sys-ms': cpu && cpuMs('system'),
      'total-net-bytes': net?.totalWeight,
      'by-cpu-time-us': cpu && list(cpu),
      'by-net-bytes': net && list(net),
    };
  }

  #now(): Moment {
    return { unixMs: this.#parts.clock.nowMs(), cpuUs: this.#usage.cpuUs() };
  }

  /** A script counts as one command on the keys that it declares, and a transaction as its commands. */
  readonly #onFinished = (client: Client, command: Command, args: Args): void => {
    if (client.kind === 'script' || command.name === 'exec' || command.name === 'hotkeys|start') return;
    const { executor, keyspace } = this.#parts;
    const { sampleRatio, slots } = this.#options;
    const { lastDurationUs: durationUs } = executor;
    const bytes = args.wireLength + executor.lastReplyBytes;
    this.#all.add(durationUs, bytes);
    const isSampled = keyspace.gate.store.random.fraction() * sampleRatio < 1;
    if (!isSampled && !slots) return;
    const [first] = command.keysIn(args) ?? [];
    if (!first || (slots && !slots.has(slotOf(args.at(first.index))))) return;
    this.#selected.add(durationUs, bytes);
    if (!isSampled) return;
    this.#sampled.add(durationUs, bytes);
    this.#shareAmongKeys(command, args, durationUs, bytes);
    // The next command is timed from here, so that it is not charged for this work.
    const { startedAtMs } = executor;
    executor.startTiming();
    this.overheadMs += executor.startedAtMs - startedAtMs;
  };

  #shareAmongKeys(command: Command, args: Args, durationUs: number, bytes: number): void {
    let keyCount = 0;
    for (const _ of command.keysIn(args) ?? []) keyCount++;
    for (const { index } of command.keysIn(args) ?? []) {
      const key = excerpt(args.at(index), MAX_KEY_BYTES);
      this.#heaviest.cpu?.add(key, durationUs / keyCount);
      this.#heaviest.net?.add(key, Math.floor(bytes / keyCount));
    }
  }
}

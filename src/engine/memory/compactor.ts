import { compactKeyspace } from '../../keyspace/compaction.ts';
import { type Arena, PAGE_BYTES } from '../../structures/arena/arena.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import type { Guard } from '../dispatch/guards.ts';
import type { Engine } from '../engine.ts';
import { Stopwatch } from './stopwatch.ts';
import { Tide } from './tide.ts';

export type CompactorParts = Pick<
  Engine,
  'background' | 'executor' | 'guards' | 'keyspace' | 'latency' | 'lifecycle' | 'memory' | 'timer'
>;

/** A pass starts once this share of the data's size, and at least so much, is wasted in one way. */
const WASTE_SHARE = 1 / 25;
const MIN_WASTE_BYTES = 4 * 1024 * 1024;
/** One step is about so many visits to allocations. Copying VISIT_BYTES takes as long as one. */
const STEP_VISITS = 512;
const VISIT_BYTES = 256;
/** A walk over few allocations is cheap, and need not wait for the writes that a long one is spread over. */
const MIN_VISITS_PER_BYTE = 1 / 128;
/** How long a command may work on a pass that is behind, and on one that writes have outrun altogether. */
const CATCH_UP_MS = 2;
const MAX_CATCH_UP_MS = 20;
/** The youngest page is renewed only after so many ticks without growth, or writes would just touch the new one. */
const CALM_TICKS = 3;
/** The data counts as changing for so many ticks after it has lost or gained this share of the threshold. */
const CHANGING_TICKS = 10;
const CHANGING_SHARE = 1 / 8;

/**
 * Makes resident memory follow the data. Memory is wasted as slack, the free slots of slabs, and as gaps
 * between spans. A pass plans which spans to empty, and then walks the keyspace to move what is in them.
 */
export class Compactor {
  readonly running: Stopwatch;
  readonly #parts: CompactorParts;
  readonly #arena: Arena;
  readonly #tide = new Tide();
  #pass: Walk | undefined = undefined;
  // What the last pass could not help, so that it is not tried again.
  #slackFloorBytes = 0;
  #gapFloorBytes = 0;
  #touchedFloorBytes = 0;
  /** The arena's size at the last renewal, which is not repeated if it gained nothing. */
  #renewedTouchedBytes = 0;
  // For noticing that the arena has come to rest.
  #seenGrownBytes = 0;
  #calmTicks = 0;
  #seenUsedBytes = 0;
  #seenTouchedBytes = 0;
  #changingTicksLeft = 0;
  // For pacing the pass.
  #visitsBefore = 0;
  #visitsPerByte = Number.POSITIVE_INFINITY;
  #grownBeforeBytes = 0;

  constructor(parts: CompactorParts) {
    this.#parts = parts;
    this.#arena = parts.keyspace.gate.store.arena;
    this.running = new Stopwatch(parts.timer);
    this.#arena.onGrowth = this.#check;
    // A snapshot knows values by their addresses, and a loader builds them where no walk can reach.
    parts.memory.compactionVetoes.add(() => parts.keyspace.gate.hasSnapshot || parts.lifecycle.isLoading);
    parts.background.tick.listen(this.#onTick);
  }

  get isRunning(): boolean {
    return this.#pass !== undefined;
  }

  #thresholdBytes(): number {
    return Math.max(MIN_WASTE_BYTES, this.#arena.usedBytes * WASTE_SHARE) + this.#arena.spareBytes;
  }

  #mustRest(): boolean {
    return this.#parts.memory.compactionVetoes.isAnyRaised;
  }

  /** Starts a pass, unless one is running. It ends without a walk if the plan marks less than `minBytes`. */
  start(minBytes = 1, renews = false): void {
    if (this.#pass) return;
    this.#pass = this.#run(minBytes, renews);
    this.#grownBeforeBytes = this.#arena.grownBytes;
    this.#visitsBefore = this.#arena.relocations.visits;
    this.#visitsPerByte = Number.POSITIVE_INFINITY;
    this.running.start();
    this.#parts.guards.toggle('memory', this.#keepUp, true);
    this.#parts.background.add(this.#step);
  }

  readonly #onTick = (): void => {
    const { grownBytes, touchedBytes, youngestIdleBytes } = this.#arena;
    this.#calmTicks = grownBytes === this.#seenGrownBytes ? this.#calmTicks + 1 : 0;
    this.#seenGrownBytes = grownBytes;
    this.#tide.forgetOldPeaks(this.#parts.timer.nowMs());
    this.#noteChange();
    this.#check();
    if (this.#pass || this.#calmTicks < CALM_TICKS || youngestIdleBytes <= this.#thresholdBytes()) return;
    if (touchedBytes === this.#renewedTouchedBytes || !this.#mayStart()) return;
    this.#renewedTouchedBytes = touchedBytes;
    this.start(1, true);
  };

  #noteChange(): void {
    const { usedBytes, touchedBytes } = this.#arena;
    const hasChanged = Math.abs(usedBytes - this.#seenUsedBytes) > this.#thresholdBytes() * CHANGING_SHARE;
    this.#changingTicksLeft = hasChanged ? CHANGING_TICKS : Math.max(0, this.#changingTicksLeft - 1);
    if (hasChanged) this.#seenUsedBytes = usedBytes;
    this.#seenTouchedBytes = touchedBytes;
  }

  #mayStart(): boolean {
    // While keys are going, a pass would move those that go next, and keys that are coming fill the holes themselves.
    // It can wait, unless the arena takes more memory.
    if (this.#changingTicksLeft > 0 && this.#arena.touchedBytes <= this.#seenTouchedBytes) return false;
    return !this.#mustRest() && !this.#parts.keyspace.gate.reclaimer.isBusy;
  }

  readonly #check = (): void => {
    const { usedBytes, spanBytes, touchedBytes } = this.#arena;
    this.#arena.spareBytes = this.#tide.ebbBytes(usedBytes);
    if (this.#pass) return;
    const { slackBytes } = this.#arena;
    const gapBytes = touchedBytes - spanBytes;
    const threshold = this.#thresholdBytes();
    this.#slackFloorBytes = Math.min(this.#slackFloorBytes, slackBytes);
    this.#gapFloorBytes = Math.min(this.#gapFloorBytes, gapBytes);
    this.#touchedFloorBytes = Math.min(this.#touchedFloorBytes, touchedBytes);
    const isWasteful =
      slackBytes > this.#slackFloorBytes + threshold ||
      gapBytes > this.#gapFloorBytes + threshold ||
      // The arena grows although it has room, so its gaps are too small for what is being written.
      (gapBytes > threshold && touchedBytes > this.#touchedFloorBytes + threshold / 4);
    if (!isWasteful || !this.#mayStart()) return;
    // A few survivors are worth a walk when they keep a whole page.
    this.start(gapBytes >= PAGE_BYTES ? 1 : threshold / 4);
  };

  *#run(minBytes: number, renews: boolean): Walk {
    const arena = this.#arena;
    const { movedBytes } = arena.relocations;
    const { slackBytes } = arena;
    this.#slackFloorBytes = slackBytes;
    this.#gapFloorBytes = arena.touchedBytes - arena.spanBytes;
    const plan = yield* arena.planEvacuation(renews);
    if (plan.markedBytes >= minBytes) {
      this.#visitsPerByte = Math.max(MIN_VISITS_PER_BYTE, plan.allocationCount / this.#thresholdBytes());
      yield* compactKeyspace(this.#parts.keyspace);
    }
    // A pass that could move nothing would fare no better if it were repeated at once.
    const passBytes = arena.relocations.movedBytes - movedBytes;
    if (passBytes > 0) this.#slackFloorBytes = slackBytes - plan.surplusBytes;
    // One that moved much has opened new gaps, which may add up to a page.
    if (passBytes > this.#thresholdBytes() / 4) this.#gapFloorBytes = Math.min(this.#gapFloorBytes, PAGE_BYTES);
    this.#touchedFloorBytes = arena.touchedBytes;
  }

  readonly #step = (): boolean => {
    const pass = this.#pass;
    if (!pass) return false;
    if (this.#mustRest()) {
      pass.return();
      this.#slackFloorBytes = 0;
      this.#gapFloorBytes = 0;
      return this.#end();
    }
    const { relocations } = this.#arena;
    const { visits, movedBytes } = relocations;
    for (let rests = 0; rests < STEP_VISITS; rests++) {
      if (pass.next().done) return this.#end();
      const work = relocations.visits - visits + (relocations.movedBytes - movedBytes) / VISIT_BYTES;
      // A step of the plan visits nothing, and takes long enough alone.
      if (work >= STEP_VISITS || this.#visitsPerByte === Number.POSITIVE_INFINITY) break;
    }
    return true;
  };

  #end(): boolean {
    this.#arena.endEvacuation();
    this.#pass = undefined;
    this.running.stop();
    this.#parts.guards.toggle('memory', this.#keepUp, false);
    this.#parts.background.add(this.#arena.trimPage);
    return false;
  }

  /** Whether writes take memory so fast that the arena would grow by more than the threshold before the pass ends. */
  #isBehind(): boolean {
    const { grownBytes, relocations } = this.#arena;
    const dueVisits = (grownBytes - this.#grownBeforeBytes) * this.#visitsPerByte;
    return relocations.visits - this.#visitsBefore < dueVisits;
  }

  /** Refuses nothing. It is a guard so that commands pay for a pass which the background cannot finish in time. */
  readonly #keepUp: Guard = () => {
    const { executor, latency, timer } = this.#parts;
    if (executor.depth > 0 || !this.#isBehind()) return undefined;
    const startMs = timer.nowMs();
    const isOutrun = this.#arena.grownBytes - this.#grownBeforeBytes > this.#thresholdBytes();
    const endMs = startMs + (isOutrun ? MAX_CATCH_UP_MS : CATCH_UP_MS);
    while (this.#step() && this.#isBehind() && timer.nowMs() < endMs);
    latency.report('active-defrag-cycle', timer.nowMs() - startMs);
    executor.startTiming();
    return undefined;
  };
}

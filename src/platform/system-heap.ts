import { getHeapSpaceStatistics, getHeapStatistics } from 'node:v8';
import { resourceLimits } from 'node:worker_threads';
import type { HeapGauge } from '../engine/host.ts';
import { unmeasuredHeap } from '../engine/memory/heap-budget.ts';

const MEGABYTE = 2 ** 20;
/** V8 collects before its old generation is this full, so what is there then is not garbage after all. */
const COLLECTED_SHARE = 0.92;

/**
 * V8's heap. Its own figure includes garbage, and only the owner of a process may force a collection. So this leaves
 * out the garbage that servers have reported, until the old generation shrinks.
 */
class SystemHeap implements HeapGauge {
  readonly limitBytes = oldGenerationLimit();
  /** The owner of the process sets it, and then needs no estimate of the garbage. */
  collect: (() => void) | undefined = undefined;
  #garbageBytes = 0;
  #lastOldBytes = 0;
  #lastTotalBytes = 0;

  usedBytes(): number {
    if (this.#garbageBytes === 0) return getHeapStatistics().used_heap_size;
    this.#readGenerations();
    const isPastCollection = this.#lastOldBytes > this.limitBytes * COLLECTED_SHARE;
    return this.#lastTotalBytes - (isPastCollection ? 0 : this.#garbageBytes);
  }

  noteGarbage(bytes: number): void {
    if (this.collect) return;
    this.#readGenerations();
    // What may be young is left out: it goes soon, and unnoticed.
    const youngBytes = this.#lastTotalBytes - this.#lastOldBytes;
    this.#garbageBytes = Math.min(this.#lastOldBytes, this.#garbageBytes + Math.max(0, bytes - youngBytes));
  }

  #readGenerations(): void {
    let totalBytes = 0;
    let oldBytes = 0;
    for (const { space_name: name, space_used_size: bytes } of getHeapSpaceStatistics()) {
      totalBytes += bytes;
      if (!name.startsWith('new_')) oldBytes += bytes;
    }
    if (oldBytes < this.#lastOldBytes) {
      const freedBytes = Math.max(this.#lastOldBytes - oldBytes, this.#lastTotalBytes - totalBytes);
      this.#garbageBytes = Math.max(0, this.#garbageBytes - freedBytes);
    }
    this.#lastOldBytes = oldBytes;
    this.#lastTotalBytes = totalBytes;
  }
}

/** V8 reports only the sum of its generations' limits, and lasting objects can use only the old one. */
function oldGenerationLimit(): number {
  const totalBytes = getHeapStatistics().heap_size_limit;
  const givenBytes = sizeFlag('max-old-space-size') ?? (resourceLimits.maxOldGenerationSizeMb ?? 0) * MEGABYTE;
  if (givenBytes > 0 && givenBytes < totalBytes) return givenBytes;
  const largestSemiSpaceBytes = (Number.parseFloat(process.versions.v8) < 12.5 ? 16 : 64) * MEGABYTE;
  const youngBytes = 3 * (sizeFlag('max-semi-space-size') ?? largestSemiSpaceBytes);
  return Math.max(totalBytes - youngBytes, totalBytes / 4);
}

/** The last value that the process was given for one of V8's sizes, in bytes. */
function sizeFlag(name: string): number | undefined {
  const flags = `${process.env.NODE_OPTIONS} ${process.execArgv.join(' ')}`.replaceAll('_', '-');
  const megabytes = [...flags.matchAll(new RegExp(`--${name}[= ](\\d+)`, 'g'))].at(-1)?.[1];
  return Number(megabytes) * MEGABYTE || undefined;
}

/** All servers of a thread share it, as they share the heap. Bun's heap has no limit, and is slow to measure. */
export const systemHeap: HeapGauge = process.versions.bun ? unmeasuredHeap() : new SystemHeap();

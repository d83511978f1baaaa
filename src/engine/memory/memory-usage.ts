import type { Arena } from '../../structures/arena/arena.ts';
import type { Connections } from '../clients/connections.ts';
import type { Clock } from '../host.ts';
import { Vetoes } from './vetoes.ts';

export interface MemoryReading {
  /** The data and all buffers. */
  readonly usedBytes: number;
  readonly peakBytes: number;
  /** When that was reached, in Unix milliseconds. */
  readonly peakAtMs: number;
  readonly normalClientBytes: number;
  readonly replicaBytes: number;
  /** The part that `maxmemory` leaves out. */
  readonly uncountedBytes: number;
}

/** Clients' buffers must grow by this much before another search for spare ones. */
const SPARE_BUFFER_BYTES = 64 * 1024;
const SEARCHES_PER_TICK = 4;

/** `used_memory`: what the arena has handed out, and what buffers hold. */
export class MemoryUsage {
  /** Sizes of features' buffers that count towards `maxmemory`, such as the backlog. Each is asked before every command. */
  readonly countedBuffers: (() => number)[] = [];
  /** Sizes of those that do not, because evicting fills them: the AOF's. */
  readonly uncountedBuffers: (() => number)[] = [];
  /** Nor do these, which are shown as the replicas'. */
  readonly replicaBuffers: (() => number)[] = [];
  /** While one is raised, no key is evicted and no write is refused, as on a replica. */
  readonly evictionVetoes = new Vetoes();
  /** While one is raised, no allocation moves. */
  readonly compactionVetoes = new Vetoes();
  readonly #arena: Arena;
  readonly #connections: Connections;
  readonly #clock: Clock;
  #peakBytes = 0;
  #peakAtMs = 0;
  #uncountedBytes = 0;
  #searchedClientBytes = 0;
  #searchedAtMs = 0;
  #searchesLeft = 0;

  constructor(arena: Arena, connections: Connections, clock: Clock) {
    this.#clock = clock;
    this.#arena = arena;
    this.#connections = connections;
  }

  /** What `maxmemory` limits. Each client counts as of its last read or write, so that this costs nothing. */
  get countedBytes(): number {
    return this.#arena.usedBytes + this.#connections.clientBytes + sumOf(this.countedBuffers);
  }

  /** Visits every client. */
  read(): MemoryReading {
    let replicaBytes = sumOf(this.replicaBuffers);
    for (const connection of this.#connections.byId.values()) {
      connection.countMemory();
      if (connection.client.kind === 'replica') replicaBytes += connection.memoryBytes;
    }
    const uncountedBytes = replicaBytes + sumOf(this.uncountedBuffers);
    this.#uncountedBytes = uncountedBytes;
    this.notePeak();
    return {
      usedBytes: this.countedBytes + uncountedBytes,
      peakBytes: this.#peakBytes,
      peakAtMs: this.#peakAtMs,
      normalClientBytes: this.#connections.clientBytes,
      replicaBytes,
      uncountedBytes,
    };
  }

  readonly notePeak = (): void => {
    const usedBytes = this.countedBytes + this.#uncountedBytes;
    if (usedBytes <= this.#peakBytes) return;
    this.#peakBytes = usedBytes;
    this.#peakAtMs = this.#clock.nowMs();
  };

  /** Frees the buffers that a huge value or evictions' own notifications leave, lest they cause more. It looks only a few times a tick. */
  releaseSpareBuffers(): void {
    const connections = this.#connections;
    this.#searchedClientBytes = Math.min(this.#searchedClientBytes, connections.clientBytes);
    const hasGrown = connections.clientBytes > this.#searchedClientBytes + SPARE_BUFFER_BYTES;
    if (connections.tickMs !== this.#searchedAtMs) this.#searchesLeft = SEARCHES_PER_TICK;
    if (!hasGrown || this.#searchesLeft === 0) return;
    this.#searchesLeft--;
    for (const connection of connections.byId.values()) connection.releaseSpareBuffers();
    this.#searchedClientBytes = connections.clientBytes;
    this.#searchedAtMs = connections.tickMs;
  }
}

function sumOf(sizes: readonly (() => number)[]): number {
  let bytes = 0;
  for (let i = 0; i < sizes.length; i++) bytes += sizes[i]();
  return bytes;
}

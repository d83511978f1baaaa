import type { Arena } from '../structures/arena/arena.ts';
import type { Connections } from './connections.ts';

export interface MemoryReading {
  /** The data and all clients' buffers. */
  readonly usedBytes: number;
  readonly peakBytes: number;
  readonly normalClientBytes: number;
  readonly replicaBytes: number;
}

/** `used_memory`: what the arena has handed out, and what clients' buffers hold. */
export class MemoryUsage {
  readonly #arena: Arena;
  readonly #connections: Connections;
  #peakBytes = 0;
  #clientBytes = 0;

  constructor(arena: Arena, connections: Connections) {
    this.#arena = arena;
    this.#connections = connections;
  }

  /** Visits every client. */
  read(): MemoryReading {
    let normalClientBytes = 0;
    let replicaBytes = 0;
    for (const { client, memoryBytes } of this.#connections.byId.values()) {
      if (client.kind === 'replica') replicaBytes += memoryBytes;
      else normalClientBytes += memoryBytes;
    }
    this.#clientBytes = normalClientBytes + replicaBytes;
    this.notePeak();
    const usedBytes = this.#arena.usedBytes + this.#clientBytes;
    return { usedBytes, peakBytes: this.#peakBytes, normalClientBytes, replicaBytes };
  }

  /** Takes the clients' part from the last reading, so that it costs nothing. */
  readonly notePeak = (): void => {
    this.#peakBytes = Math.max(this.#peakBytes, this.#arena.usedBytes + this.#clientBytes);
  };
}

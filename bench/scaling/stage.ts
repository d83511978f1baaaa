import type { Engine } from '../../src/engine/engine.ts';
import { encodeCommand } from '../../src/protocol/encode-command.ts';
import { assembleEngine, createConfig } from '../../src/server/assemble.ts';
import { createFeatures } from '../../src/server/features.ts';
import { ManualTime } from '../../test/support/manual-time.ts';
import { TestClient } from '../../test/support/test-client.ts';

/** A prime, so that successive rounds visit the whole of a collection. */
const STRIDE = 7919;
const DISCARDING = { write: (): boolean => false };

/** A server in this process with a state of size n. There is no socket, whose cost would hide the commands'. */
export class Stage {
  readonly #n: number;
  readonly #time = new ManualTime();
  readonly #engine: Engine;
  readonly #main: TestClient;
  readonly #others: TestClient[] = [];

  constructor(n: number, settings: readonly string[] = []) {
    const features = createFeatures();
    const config = createConfig(features);
    for (const line of ['maxclients 1000000', ...settings]) config.load(line.split(' '));
    const { clock, timer } = this.#time;
    this.#n = n;
    this.#engine = assembleEngine(features, { config, clock, timer, log: () => {}, seed: [1, 2, 3, 4, 5] });
    this.#main = new TestClient(this.#engine, this.#time, DISCARDING);
  }

  get usedBytes(): number {
    return this.#engine.memory.read().usedBytes;
  }

  /** Encodes some rounds of a script now, so that running them costs only what the server does. */
  prepare(script: string, rounds: number): () => void {
    const lines = script.split('; ');
    const steps: (() => void)[] = [];
    let pipeline: Uint8Array[] = [];
    const endPipeline = (): void => {
      const bytes = Buffer.concat(pipeline);
      steps.push(() => this.#main.write(bytes));
      pipeline = [];
    };
    for (let round = 1; round <= rounds; round++) {
      for (const line of lines) {
        const [, mode, command] = /^(each |all |)(.*)$/.exec(line) as string[];
        const requests = mode ? this.#forEvery((i) => this.#encode(command, i)) : [];
        if (mode === 'all ') {
          endPipeline();
          steps.push(() => this.#sendFromOthers(requests));
        } else pipeline.push(mode ? Buffer.concat(requests) : this.#encode(command, (round * STRIDE) % this.#n));
      }
    }
    endPipeline();
    return () => {
      for (const step of steps) step();
    };
  }

  /** A command that fails or hangs would seem fast. */
  takeFailure(): string | undefined {
    const { stats } = this.#engine;
    const [code] = stats.counters.errors.keys();
    stats.reset();
    return this.#main.connection.client.wait || this.#main.isClosed ? 'no reply' : code;
  }

  #sendFromOthers(requests: Uint8Array[]): void {
    for (const [i, request] of requests.entries()) {
      if (this.#others[i]?.isClosed !== false) this.#others[i] = new TestClient(this.#engine, this.#time, DISCARDING);
      this.#others[i].write(request);
    }
  }

  #encode(command: string, index: number): Uint8Array {
    const text = command
      .replaceAll('$n', `${this.#n}`)
      .replace(/\{(.*?)\}/g, (_, part) => part.repeat(this.#n))
      .replace(/<(.*?)>/g, (_, part) => this.#forEvery((i) => part.replaceAll('#', i)).join(' '))
      .replaceAll('#', `${index}`);
    return encodeCommand(text.split(' '));
  }

  #forEvery<T>(make: (index: number) => T): T[] {
    return Array.from({ length: this.#n }, (_, index) => make(index));
  }
}

import { port } from '../../src/engine/config/peer-settings.ts';
import type { Engine, Feature } from '../../src/engine/engine.ts';
import type { Clock, Dialer, Log, Services, Timer } from '../../src/engine/host.ts';
import { Block } from '../../src/protocol/block.ts';
import { assembleEngine, createConfig } from '../../src/server/assemble.ts';
import { ConfigLoader } from '../../src/server/config-loader.ts';
import type { Network } from './network.ts';
import { recycledPages } from './recycled-pages.ts';
import type { SocketOwner } from './socket.ts';

export const CONFIG_FILE = '/respite.conf';
const START_OF_TIME_MS = Date.UTC(2030, 0, 1);
/** Work takes a little time, so that a loop which waits for the timer ends. */
const TURN_MS = 0.01;
const TIMER_READ_MS = 0.001;
/** The real figures would make INFO differ from run to run. */
const NO_USAGE = { residentBytes: () => 0, heapBytes: () => 0, cpuUs: () => ({ system: 0, user: 0 }) };

export interface ProcessParts {
  readonly host: string;
  readonly network: Network;
  readonly log: Log;
  /** The services that outlive a process. */
  readonly storage: Omit<Services, 'dialer' | 'randomBytes' | 'usage'>;
  createFeatures(services: Services): Feature[];
  /** The engine has shut down by itself. */
  onExit(): void;
}

/** One run of a server, from its start to its death: a whole engine with its own view of time and the network. */
export class SimulatedProcess implements SocketOwner {
  readonly host: string;
  readonly engine: Engine;
  isAlive = true;
  readonly #network: Network;
  /** While it is paused, what it has yet to notice. */
  #backlog: (() => void)[] | undefined;

  constructor({ host, network, log, storage, createFeatures, onExit }: ProcessParts) {
    const { random, time } = network;
    this.host = host;
    this.#network = network;
    const randomBytes = (count: number) => Buffer.from(Array.from({ length: count }, () => random.below(256)));
    const features = createFeatures({ ...storage, dialer: this.#createDialer(), randomBytes, usage: NO_USAGE });
    const config = createConfig(features);
    config.file = CONFIG_FILE;
    config.load(['dir', '/']);
    new ConfigLoader(config).loadText(storage.textFiles.read(CONFIG_FILE), CONFIG_FILE);
    const clock: Clock = {
      nowMs: () => START_OF_TIME_MS + Math.floor(time.nowMs),
      nowUs: () => START_OF_TIME_MS * 1000 + Math.floor(time.nowMs * 1000),
    };
    const seed = Array.from({ length: 5 }, () => random.int32());
    const timer = this.#createTimer();
    this.engine = assembleEngine(features, { config, clock, timer, log, seed, pages: recycledPages });
    const { lifecycle, connections } = this.engine;
    lifecycle.exiting.listen(() =>
      timer.soon(() => {
        connections.sendQueue.flush();
        onExit();
      }),
    );
    this.#listen(config.of(port).value);
    for (const peerPort of this.engine.peerPorts) network.listen(this, peerPort.port(), peerPort.accept);
    lifecycle.startUp().catch((error) =>
      timer.soon(() => {
        throw error;
      }),
    );
  }

  get isPaused(): boolean {
    return this.#backlog !== undefined;
  }

  run(task: () => void): void {
    if (this.#backlog) this.#backlog.push(task);
    else if (this.isAlive) task();
  }

  pause(): void {
    this.#backlog ??= [];
  }

  resume(): void {
    const backlog = this.#backlog ?? [];
    this.#backlog = undefined;
    for (const task of backlog) this.run(task);
  }

  /** As `kill -9` does: none of its code runs again. */
  kill(): void {
    this.isAlive = false;
    this.#backlog = undefined;
    this.#network.release(this);
  }

  #listen(port: number): void {
    this.#network.listen(this, port, (socket) => {
      const connection = this.engine.connections.accept(socket);
      return {
        data: (bytes) => connection.receive(new Block(bytes), 0, bytes.length),
        drained: () => connection.drained(),
        closed: () => connection.peerGone(),
      };
    });
  }

  #createTimer(): Timer {
    const { time } = this.#network;
    let lastReadMs = 0;
    const after = (delayMs: number, task: () => void) => {
      let isWanted = true;
      const runIfWanted = () => isWanted && task();
      time.after(delayMs, () => this.run(runIfWanted));
      return () => {
        isWanted = false;
      };
    };
    return {
      nowMs: () => {
        lastReadMs = Math.max(lastReadMs + TIMER_READ_MS, time.nowMs);
        return lastReadMs;
      },
      soon: (task) => void time.after(TURN_MS, () => this.run(task)),
      after: (delayMs, task) => after(Math.max(1, delayMs), task),
    };
  }

  #createDialer(): Dialer {
    const network = this.#network;
    return {
      connect: (destination, listener) => network.connect(this, destination, listener),
      resolve: (name, done) =>
        void network.time.after(network.maxDelayMs, () => this.run(() => done(network.names.get(name)))),
    };
  }
}

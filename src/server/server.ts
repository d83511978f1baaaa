import { getRandomValues } from 'node:crypto';
import type { Config } from '../engine/config/config.ts';
import type { Engine } from '../engine/engine.ts';
import { ClientSockets } from '../platform/client-sockets.ts';
import { EventLoop } from '../platform/event-loop.ts';
import { SystemClock } from '../platform/system-clock.ts';
import { systemPages } from '../platform/system-pages.ts';
import { assembleEngine, createConfig } from './assemble.ts';
import { followDirectory } from './directory.ts';
import { createFeatures } from './features.ts';
import { createLog, type LogSink } from './logger.ts';
import { Network } from './network.ts';

export interface ServerOptions {
  /** Loads the directives that the server starts with. */
  configure(config: Config): void;
  readonly log: LogSink;
}

/** An engine joined to Node: what both the executable and `createServer` run. */
export class Server {
  readonly engine: Engine;
  readonly loop: EventLoop;
  /** Resolves once the server has closed, to the error that stopped it if one did. */
  readonly closed: Promise<unknown>;
  readonly #network: Network;
  #onClosed: (error: unknown) => void = () => {};
  #isClosing = false;

  private constructor({ configure, log: sink }: ServerOptions) {
    const features = createFeatures();
    const config = createConfig(features);
    configure(config);
    followDirectory(config);
    const log = createLog(config, sink);
    log('notice', `respite is starting, PID: ${process.pid}`);
    this.closed = new Promise((resolve) => {
      this.#onClosed = resolve;
    });
    this.loop = new EventLoop((error) => void this.close(error));
    const seed = getRandomValues(new Int32Array(5));
    this.engine = assembleEngine(features, {
      config,
      clock: new SystemClock(),
      timer: this.loop,
      log,
      seed,
      pages: systemPages,
    });
    this.#network = new Network(
      config,
      new ClientSockets(this.loop, (transport) => this.engine.connections.accept(transport)),
    );
  }

  static async start(options: ServerOptions): Promise<Server> {
    const server = new Server(options);
    try {
      await server.#network.listen();
    } catch (error) {
      server.engine.log('warning', `Failed listening on port, aborting: ${error}`);
      await server.close();
      throw error;
    }
    server.engine.log('notice', 'Server initialized');
    server.engine.log('notice', 'Ready to accept connections tcp');
    return server;
  }

  async close(error?: unknown): Promise<void> {
    if (!this.#isClosing) {
      this.#isClosing = true;
      this.loop.close();
      this.engine.close();
      await this.#network.close();
      this.#onClosed(error);
    }
    await this.closed;
  }
}

import { sha1Hex } from '#runtime/hashes';
import { PROCESS } from '#runtime/process';
import type { Config } from '../engine/config/config.ts';
import type { Engine, Feature } from '../engine/engine.ts';
import type { Clock, Log } from '../engine/host.ts';
import { REDIS_VERSION, RESPITE_VERSION } from '../engine/version.ts';
import { EventLoop } from '../platform/event-loop.ts';
import { SystemClock } from '../platform/system-clock.ts';
import { withCode } from './api-error.ts';
import { assembleEngine } from './assemble.ts';
import { followDirectory } from './directory.ts';
import type { Host, HostNetwork } from './host.ts';
import { createLog, type LogSink } from './logger.ts';
import type { OpenPort } from './network.ts';
import { syslogEnabled } from './process-settings.ts';
import { hashSeed } from './valkey-settings.ts';

export interface ServerParts {
  readonly features: readonly Feature[];
  /** What the features were made with. */
  readonly host: Host;
  /** The features' settings, with the start-up directives loaded. */
  readonly config: Config;
  /** Where the log goes without a `logfile`. */
  readonly logSink: LogSink | undefined;
  /** Where it goes as well, under `syslog-enabled`. */
  readonly syslog?: Log | undefined;
  /** 'on-free-port' takes a `port` of 0 to mean a free one. */
  readonly listens?: 'as-configured' | 'on-free-port' | 'nowhere';
  /** Takes a `rest-port` of 0 to mean a free one. */
  readonly picksRestPort?: boolean;
  readonly clock?: Clock;
  /** As the engine takes it. By default it is unguessable. */
  readonly seed?: ArrayLike<number>;
  /** Its log lines say so. */
  readonly isSentinel?: boolean;
}

const SEED_BYTES = 20;

/** The two words that key the hash function follow from `hash-seed`, if that is set. */
function seedOf(config: Config, host: Host): Int32Array {
  const seed = new Int32Array(Uint8Array.from(host.randomBytes(SEED_BYTES)).buffer);
  const { value } = config.of(hashSeed);
  if (value !== '') seed.set([0, 8].map((at) => Number.parseInt(sha1Hex(value).slice(at, at + 8), 16)));
  return seed;
}

/** An engine joined to its host: what both the executable and `createServer` run. */
export class Server {
  readonly engine: Engine;
  readonly host: Host;
  readonly loop: EventLoop;
  /** Resolves once the server has closed, to the error that stopped it if one did. */
  readonly closed: Promise<Error | undefined>;
  readonly #network: HostNetwork;
  readonly #listens: ServerParts['listens'];
  readonly #picksRestPort: boolean | undefined;
  #onClosed: (error: Error | undefined) => void = () => {};
  #listening: Promise<void> | undefined;
  #isClosing = false;

  /** Throws if a feature finds a mistake in the configuration. */
  constructor({ features, host, config, logSink, listens, isSentinel, ...parts }: ServerParts) {
    followDirectory(config);
    const log = createLog(config, logSink, isSentinel, parts.syslog);
    const loop = new EventLoop((error) => this.#crash(error));
    const { clock = new SystemClock(), seed = seedOf(config, host) } = parts;
    log('notice', `respite ${RESPITE_VERSION} (Redis ${REDIS_VERSION}) is starting, PID: ${PROCESS.id}`);
    if (config.of(syslogEnabled).value && !parts.syslog)
      log('warning', 'Only the executable can log to syslog, so syslog-enabled has no effect');
    this.loop = loop;
    this.#listens = listens;
    this.#picksRestPort = parts.picksRestPort;
    this.host = host;
    host.start(loop, config);
    this.closed = new Promise((resolve) => {
      this.#onClosed = resolve;
    });
    try {
      this.engine = assembleEngine(features, {
        config,
        clock,
        timer: loop,
        log,
        seed,
        pages: host.pages,
        heapGauge: host.heapGauge,
      });
    } catch (error) {
      loop.close();
      throw withCode('RESPITE_INVALID_CONFIG', error as Error);
    }
    const { connections, lifecycle } = this.engine;
    this.#network = host.createNetwork(this.engine, loop);
    // SHUTDOWN is still running when it says so, and the replies of this turn have yet to leave.
    lifecycle.exiting.listen(() =>
      loop.soon(() => {
        connections.sendQueue.flush();
        void this.close();
      }),
    );
  }

  get openPorts(): OpenPort[] {
    return this.#network.openPorts;
  }

  /** Listens and runs the start-up steps. A failure is logged, closes the server and rejects. */
  async start(): Promise<void> {
    const { log, lifecycle } = this.engine;
    try {
      if (this.#listens === 'nowhere') this.loop.keepProcessAlive();
      else this.#listening = this.#network.listen(this.#listens === 'on-free-port', this.#picksRestPort);
      await this.#listening;
      log('notice', 'Server initialized');
      const failure = await Promise.race([lifecycle.startUp(), this.closed]);
      if (failure) throw failure;
    } catch (error) {
      const failure = withCode('RESPITE_START_FAILED', error as Error);
      log('warning', failure.message);
      await this.close(failure);
      throw failure;
    }
    if (!this.#isClosing) for (const kind of this.#network.kinds) log('notice', `Ready to accept connections ${kind}`);
  }

  /** Closes at once, without the shutdown steps. */
  async close(error?: Error): Promise<void> {
    if (!this.#isClosing) {
      this.#isClosing = true;
      this.loop.close();
      // First, so that a client which sees its connection end and tries again is refused.
      void this.#network.stopListening();
      const closingSteps = this.engine.lifecycle.closingSteps.map((step) => step());
      let failure = error;
      try {
        this.engine.close();
      } catch (closingError) {
        // After a broken write the engine may be in no state to tidy up, and the sockets must close all the same.
        failure ??= closingError as Error;
      }
      this.host.dialer.close();
      await Promise.allSettled([this.#listening, ...closingSteps]);
      await this.#network.close();
      await this.host.close?.().catch((closingError: Error) => {
        failure ??= closingError;
      });
      this.#onClosed(failure && withCode('RESPITE_CRASHED', failure));
    }
    await this.closed;
  }

  #crash(thrown: unknown): void {
    const error =
      thrown instanceof Error ? thrown : new Error('Something that is no error was thrown', { cause: thrown });
    void this.close(error);
    const cause = error.cause instanceof Error ? `\nCaused by ${error.cause.stack}` : '';
    for (const line of `Stopping after a fatal error. ${error.stack}${cause}`.split('\n'))
      this.engine.log('warning', line);
  }
}

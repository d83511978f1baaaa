import type { Duplex } from 'node:stream';
import type { Redis } from 'ioredis';
import { setImmediate } from '../server-access.ts';
import { openStream } from './servers.ts';

/** What fake timers hang on each function that they replace. */
interface FakeClock {
  readonly jobs?: unknown[];
  runMicrotasks(): void;
}

/** Takes the place of the connector with which ioredis would dial. */
export class InProcessConnector {
  readonly #client: Redis;
  #opening: Promise<Duplex> | undefined;

  constructor(client: Redis) {
    this.#client = client;
  }

  connect(): Promise<Duplex> {
    // The application's credentials are for its real server, and this one has no such user.
    if (this.#client.condition) this.#client.condition.auth = undefined;
    this.#opening = openStream(this.#client.options).then((stream) => {
      runFakeTicksSoon();
      // A listener for 'data' would start the flow before ioredis has its own.
      return stream.once('resume', () => stream.on('data', runFakeTicksSoon)).on('close', runFakeTicksSoon);
    });
    return this.#opening;
  }

  check(): boolean {
    return true;
  }

  disconnect(): void {
    // A failure to open is reported by `connect`.
    this.#opening?.then((stream) => stream.end()).catch(() => {});
  }
}

/** Jest's fake timers hold `process.nextTick` too, and without it ioredis neither connects nor emits its events. */
function runFakeTicksSoon(): void {
  const clock: FakeClock | undefined = Reflect.get(process.nextTick, 'clock');
  if (!clock) return;
  setImmediate(() => {
    if (!clock.jobs?.length) return;
    clock.runMicrotasks();
    runFakeTicksSoon();
  });
}

import { randomName, sleep } from '#runtime/toolkit';
import { invalidArgument, RedisUnreachableError } from '../errors.ts';
import { messageOf } from '../report.ts';
import type { RedisClient } from './clients.ts';
import { Deadlines } from './deadlines.ts';
import type { Driver, SendToNode, Word } from './driver.ts';
import { embeddedDriver } from './embedded-driver.ts';
import { classify, isBrokenConnection, isOutage, isSlotMoving } from './failures.ts';
import { ioredisDriver } from './ioredis-driver.ts';
import type { TimedReply } from './late-steps.ts';
import { nodeRedisDriver } from './node-redis-driver.ts';
import { NOW, type Script } from './script.ts';
import { ServerClock } from './server-clock.ts';

type Argument = Word | number;
/** What becomes of a command whose connection breaks. */
type OnBreak = 'fail' | 'resend';

const DEFAULT_TIMEOUT_MS = 2000;
const RESEND_PAUSE_MS = 20;
const MOST_LATE_TRIES = 10;

/** The user's client as the toolkit uses it: with a time limit on each command, and one error for an outage. */
export class Link {
  readonly driver: Driver;
  readonly timeoutMs: number;
  readonly #deadlines: Deadlines;
  readonly #clock = new ServerClock();
  readonly #callerId = randomName(9);
  #callCount = 0;

  constructor(client: RedisClient, timeoutMs = DEFAULT_TIMEOUT_MS) {
    this.driver = driverFor(client);
    this.timeoutMs = timeoutMs;
    this.#deadlines = new Deadlines(timeoutMs);
  }

  /** Runs a command whose first argument is its one key. */
  call<Reply>(name: string, key: string, ...args: Argument[]): Promise<Reply> {
    const routed = this.driver.key(key);
    return this.#send(routed, [name, routed, ...args.map(toWord)]);
  }

  get(key: string): Promise<string | null> {
    // A slot can move, and in an automatic pipeline one redirection can fail the other commands.
    if (this.driver.isCluster) return this.call('get', key);
    return this.#deadlines.race(this.driver.get(key) as Promise<string | null>, classify);
  }

  getMany(keys: readonly string[]): Promise<(string | null)[]> {
    if (this.driver.isCluster) return Promise.all(keys.map((key) => this.get(key)));
    const routed = keys.map((key) => this.driver.key(key));
    return this.#send(routed[0], ['mget', ...routed]);
  }

  /** Runs a script whose keys share a slot. It must be harmless late or twice. */
  run<Reply>(script: Script, keys: readonly Word[], args: readonly Argument[] = []): Promise<Reply> {
    return this.#runCached(script, keys, args, 'fail');
  }

  /** Runs a script made with `inTime`. It may run twice, but not after the time limit. */
  runInTime<Reply>(script: Script, keys: readonly Word[], args: readonly Argument[]): Promise<Reply> {
    return this.#runWithDeadline(script, keys, args, 'fail');
  }

  /** Runs a script made with `once`. It takes effect at most once, and not after the time limit. */
  async runOnce(script: Script, keys: readonly Word[], args: readonly Argument[]): Promise<number> {
    const callId = this.#callerId + (this.#callCount++).toString(36);
    return Number(await this.#runWithDeadline(script, keys, [...args, callId], 'resend'));
  }

  /** Sends the script's source, so that it takes effect even if it arrives after the time limit. */
  runWhole<Reply>(script: Script, keys: readonly Word[], args: readonly Argument[]): Promise<Reply> {
    return this.#evaluate('eval', script.source, keys, args, 'fail');
  }

  async masters(): Promise<SendToNode[]> {
    const masters = await this.#deadlines.race(this.driver.masters(), classify);
    if (masters.length === 0) throw new RedisUnreachableError('The cluster client is not connected');
    return masters.map((send) => (command) => this.#deadlines.race(send(command), classify));
  }

  async #runWithDeadline<Reply>(
    script: Script,
    keys: readonly Word[],
    args: readonly Argument[],
    onBreak: OnBreak,
  ): Promise<Reply> {
    const clock = this.#clock;
    if (!clock.isKnown) await clock.learn(() => this.#evaluate('eval', NOW.source, [keys[0]], [], onBreak));
    // To hear in time that it was late means that the server's clock has jumped, or that this process was paused.
    for (let tries = 0; tries < MOST_LATE_TRIES; tries++) {
      const deadline = Math.floor(clock.nowMs + this.timeoutMs);
      const [nowMs, answer] = await this.#runCached<TimedReply<Reply>>(script, keys, [...args, deadline], onBreak);
      clock.set(Number(nowMs));
      if (answer !== undefined) return answer;
    }
    throw new RedisUnreachableError(`Commands do not reach Redis within ${this.timeoutMs} ms`);
  }

  async #runCached<Reply>(
    script: Script,
    keys: readonly Word[],
    args: readonly Argument[],
    onBreak: OnBreak,
  ): Promise<Reply> {
    try {
      return await this.#evaluate('evalsha', script.sha, keys, args, onBreak);
    } catch (error) {
      if (!messageOf(error).startsWith('NOSCRIPT')) throw error;
      return this.#evaluate('eval', script.source, keys, args, onBreak);
    }
  }

  #evaluate<Reply>(
    name: string,
    body: string,
    keys: readonly Word[],
    args: readonly Argument[],
    onBreak: OnBreak,
  ): Promise<Reply> {
    const routed = keys.map((key) => this.driver.key(key));
    return this.#send(routed[0], [name, body, String(keys.length), ...routed, ...args.map(toWord)], onBreak);
  }

  #send<Reply>(key: Word, command: Word[], onBreak: OnBreak = 'fail'): Promise<Reply> {
    const mayResend = this.driver.isCluster || onBreak === 'resend';
    const reply = mayResend ? this.#sendUntilServed(key, command, onBreak) : this.driver.send(key, command);
    return this.#deadlines.race(reply as Promise<Reply>, classify);
  }

  async #sendUntilServed(key: Word, command: Word[], onBreak: OnBreak): Promise<unknown> {
    const giveUpAt = performance.now() + this.timeoutMs;
    // A copy may be on its way then. Failing before its deadline would let it overtake the caller's next write.
    let hasBroken = false;
    for (;;) {
      try {
        return await this.driver.send(key, command);
      } catch (error) {
        hasBroken ||= onBreak === 'resend' && isBrokenConnection(error);
        if (!(hasBroken ? isOutage(error) : isSlotMoving(error))) throw error;
        await sleep(RESEND_PAUSE_MS);
        if (performance.now() >= giveUpAt) throw error;
      }
    }
  }
}

function driverFor(client: RedisClient): Driver {
  if (typeof client === 'object' && client !== null) {
    if ('call' in client) return 'defineCommand' in client ? ioredisDriver(client) : embeddedDriver(client);
    if ('sendCommand' in client) return nodeRedisDriver(client);
  }
  const hint = (client as unknown) instanceof Promise ? ': await it first' : '';
  throw invalidArgument(`redis must be an ioredis or node-redis client, or an embedded server${hint}`);
}

/** Numbers here are counts and milliseconds, and Redis takes no fraction of either. */
function toWord(argument: Argument): Word {
  return typeof argument === 'number' ? String(Math.ceil(argument)) : argument;
}

import { setTimeout as sleep } from 'node:timers/promises';
import { RedisUnreachableError } from '../errors.ts';
import { messageOf } from '../report.ts';
import type { RedisClient } from './clients.ts';
import { Deadlines } from './deadlines.ts';
import type { Driver, SendToNode, Word } from './driver.ts';
import { embeddedDriver } from './embedded-driver.ts';
import { ioredisDriver } from './ioredis-driver.ts';
import { nodeRedisDriver } from './node-redis-driver.ts';
import type { Script } from './script.ts';

type Argument = Word | number;

const DEFAULT_TIMEOUT_MS = 2000;
/** An error reply starts with a code in capitals, and a client's own errors do not. */
const ERROR_REPLY = /^[A-Z]{3,} /;
const PASSING_STATE = /^(LOADING|BUSY|READONLY|MASTERDOWN|CLUSTERDOWN|TRYAGAIN|MOVED|ASK|NOREPLICAS) /;
/** ioredis tries again itself for a while, and then quotes the reply in an error of its own. */
const SLOT_IS_MOVING = /\bTRYAGAIN Multiple keys/;
const MOVING_SLOT_PAUSE_MS = 20;

/** The user's client as the toolkit uses it: with a time limit on each command, and one error for an outage. */
export class Link {
  readonly driver: Driver;
  readonly #timeoutMs: number;
  readonly #deadlines: Deadlines;

  constructor(client: RedisClient, timeoutMs = DEFAULT_TIMEOUT_MS) {
    this.driver = driverFor(client);
    this.#timeoutMs = timeoutMs;
    this.#deadlines = new Deadlines(timeoutMs);
  }

  /** Runs a command whose first argument is its one key. */
  call<Reply>(name: string, key: string, ...args: Argument[]): Promise<Reply> {
    const routed = this.driver.key(key);
    return this.#send(routed, [name, routed, ...args.map(toWord)]);
  }

  get(key: string): Promise<string | null> {
    return this.#deadlines.race(this.driver.get(key) as Promise<string | null>, classify);
  }

  getMany(keys: readonly string[]): Promise<(string | null)[]> {
    if (this.driver.isCluster) return Promise.all(keys.map((key) => this.get(key)));
    const routed = keys.map((key) => this.driver.key(key));
    return this.#send(routed[0], ['mget', ...routed]);
  }

  /** Runs a script whose keys share a slot. */
  async run<Reply>(script: Script, keys: readonly Word[], args: readonly Argument[] = []): Promise<Reply> {
    try {
      return await this.#evaluate('evalsha', script.sha, keys, args);
    } catch (error) {
      if (!messageOf(error).startsWith('NOSCRIPT')) throw error;
      return this.runWhole(script, keys, args);
    }
  }

  /** Sends the script's source, so that it takes effect even if it arrives after the time limit. */
  runWhole<Reply>(script: Script, keys: readonly Word[], args: readonly Argument[]): Promise<Reply> {
    return this.#evaluate('eval', script.source, keys, args);
  }

  async masters(): Promise<SendToNode[]> {
    const masters = await this.#deadlines.race(this.driver.masters(), classify);
    if (masters.length === 0) throw new RedisUnreachableError('The cluster client is not connected');
    return masters.map((send) => (command) => this.#deadlines.race(send(command), classify));
  }

  #evaluate<Reply>(name: string, body: string, keys: readonly Word[], args: readonly Argument[]): Promise<Reply> {
    const routed = keys.map((key) => this.driver.key(key));
    return this.#send(routed[0], [name, body, String(keys.length), ...routed, ...args.map(toWord)]);
  }

  #send<Reply>(key: Word, command: Word[]): Promise<Reply> {
    const reply = this.driver.isCluster ? this.#sendToSlot(key, command) : this.driver.send(key, command);
    return this.#deadlines.race(reply as Promise<Reply>, classify);
  }

  /** A command with several keys is refused, and has not run, while their slot is between two nodes. */
  async #sendToSlot(key: Word, command: Word[]): Promise<unknown> {
    const giveUpAt = performance.now() + this.#timeoutMs;
    for (;;) {
      try {
        return await this.driver.send(key, command);
      } catch (error) {
        if (!SLOT_IS_MOVING.test(messageOf(error))) throw error;
        await sleep(MOVING_SLOT_PAUSE_MS);
        if (performance.now() >= giveUpAt) throw error;
      }
    }
  }
}

function driverFor(client: RedisClient): Driver {
  if (typeof client === 'object' && client !== null) {
    if ('call' in client) return 'isCluster' in client ? ioredisDriver(client) : embeddedDriver(client);
    if ('sendCommand' in client) return nodeRedisDriver(client);
  }
  const hint = (client as unknown) instanceof Promise ? ': await it first' : '';
  throw new TypeError(`redis must be an ioredis or node-redis client, or an embedded server${hint}`);
}

/** Numbers here are counts and milliseconds, and Redis takes no fraction of either. */
function toWord(argument: Argument): Word {
  return typeof argument === 'number' ? String(Math.ceil(argument)) : argument;
}

function classify(error: unknown): unknown {
  const message = messageOf(error);
  if (ERROR_REPLY.test(message) && !PASSING_STATE.test(message)) return error;
  return new RedisUnreachableError(`Redis is unreachable: ${message}`, { cause: error });
}

import type { RedisConnection } from '../../platform/redis-connection.ts';
import type { CommandPart } from '../../protocol/encode-command.ts';
import type { RespValue } from '../../protocol/reply-parser.ts';
import { addressOf, connectTo } from '../client/endpoint.ts';
import type { ClientOptions } from '../client/options.ts';
import type { KeyFacts, KeyListener, KeySource } from './key-source.ts';
import { nameText } from './name-text.ts';

export type LiveTarget = Pick<ClientOptions, 'endpoint' | 'user' | 'password'> & {
  /** Undefined stands for all of them. */
  readonly db: number | undefined;
  readonly timeoutSeconds: number;
};

/** Few enough that one batch keeps the server's other clients waiting for about a millisecond. */
const SCAN_COUNT = 256;
const LENGTH_COMMANDS = new Map(
  Object.entries({ string: 'STRLEN', list: 'LLEN', set: 'SCARD', zset: 'ZCARD', hash: 'HLEN', stream: 'XLEN' }),
);

/** Walks a running server with SCAN, and asks about each batch of keys in two pipelines of constant-time commands. */
export class LiveSource implements KeySource {
  readonly name: string;
  readonly memory = 'measured';
  readonly #target: LiveTarget;

  constructor(target: LiveTarget) {
    this.name = `${target.endpoint.tls ? 'rediss' : 'redis'}://${addressOf(target.endpoint)}${target.db === undefined ? '' : `/${target.db}`}`;
    this.#target = target;
  }

  async read(listener: KeyListener): Promise<void> {
    const { endpoint, timeoutSeconds } = this.#target;
    const silence = new AbortController();
    const watchdog = setTimeout(() => silence.abort(), timeoutSeconds * 1000);
    let connection: RedisConnection | undefined;
    try {
      connection = await connectTo(endpoint, silence.signal);
      await this.#walk(connection, listener, () => watchdog.refresh());
    } catch (error) {
      throw silence.signal.aborted ? new Error(`${this.name} did not answer within ${timeoutSeconds} s`) : error;
    } finally {
      clearTimeout(watchdog);
      connection?.close();
    }
  }

  async #walk(connection: RedisConnection, listener: KeyListener, onAnswer: () => void): Promise<void> {
    await this.#logIn(connection);
    const sizes = await this.#databaseSizes(connection);
    const expectedKeys = [...sizes.values()].reduce((sum, keys) => sum + keys, 0);
    let seenKeys = 0;
    listener.takenAt(Date.now());
    for (const db of sizes.keys()) {
      // A cluster node has only database 0, where a connection starts.
      if (db !== 0) await ask(connection, 'SELECT', db);
      let cursor = '0';
      do {
        const [next, batch] = (await ask(connection, 'SCAN', cursor, 'COUNT', SCAN_COUNT)) as RespValue[];
        const names = (batch.value as RespValue[]).map(({ value }) => value as Buffer);
        for (const facts of await Promise.all(names.map((name) => describeKey(connection, db, name))))
          if (facts) listener.key(facts);
        cursor = String(next.value);
        seenKeys += names.length;
        listener.progress(Math.min(1, seenKeys / Math.max(1, expectedKeys)));
        onAnswer();
      } while (cursor !== '0');
    }
  }

  async #logIn(connection: RedisConnection): Promise<void> {
    const { user, password } = this.#target;
    if (password !== undefined) await ask(connection, 'AUTH', ...(user === undefined ? [] : [user]), password);
    // Both may be refused. One keeps the walk from making every key look recently used, and the other lets a
    // cluster's replica answer.
    await Promise.all([connection.send(['CLIENT', 'NO-TOUCH', 'ON']), connection.send(['READONLY'])]);
  }

  /** The databases to walk, lowest first, with their numbers of keys. */
  async #databaseSizes(connection: RedisConnection): Promise<Map<number, number>> {
    const { db } = this.#target;
    const lines = String(await ask(connection, 'INFO', 'keyspace')).matchAll(/^db(\d+):keys=(\d+)/gm);
    const sizes = new Map(Array.from(lines, ([, index, keys]) => [Number(index), Number(keys)]));
    return db === undefined ? sizes : new Map([[db, sizes.get(db) ?? 0]]);
  }
}

/** Undefined for a key that has gone, or changed its type, since the scan. */
async function describeKey(connection: RedisConnection, db: number, name: Buffer): Promise<KeyFacts | undefined> {
  const [typeName, ttlMs, memoryBytes] = await Promise.all([
    ask(connection, 'TYPE', name),
    ask(connection, 'PTTL', name),
    ask(connection, 'MEMORY', 'USAGE', name),
  ]);
  if (typeName === 'none' || ttlMs === -2 || memoryBytes === null) return undefined;
  const expiresAtMs = ttlMs === -1 ? null : Date.now() + Number(ttlMs);
  const type = String(typeName);
  const facts = { db, name, type, length: null, memoryBytes: Number(memoryBytes), expiresAtMs };
  const command = LENGTH_COMMANDS.get(type);
  if (!command) return { ...facts, type: printable(type) };
  const reply = await connection.send([command, name]);
  if (reply.type === 'error' && reply.value.startsWith('WRONGTYPE')) return undefined;
  return { ...facts, length: Number(accepted(command, reply)) };
}

async function ask(connection: RedisConnection, command: string, ...args: CommandPart[]): Promise<RespValue['value']> {
  return accepted(command, await connection.send([command, ...args]));
}

function accepted(command: string, reply: RespValue): RespValue['value'] {
  if (reply.type !== 'error') return reply.value;
  if (reply.value.startsWith('NOAUTH'))
    throw new Error('The server needs a password: put it in the URL, or in the REDISCLI_AUTH variable');
  throw new Error(`The server refused ${command}: ${printable(reply.value)}`);
}

function printable(latin1: string): string {
  return nameText(Buffer.from(latin1, 'latin1'));
}

import { addressOf, connectTo } from '../../platform/endpoint.ts';
import type { Endpoint, RedisConnection } from '../../platform/redis-connection.ts';
import type { CommandPart } from '../../protocol/encode-command.ts';
import type { RespValue } from '../../protocol/reply-parser.ts';
import type { Redirection } from '../../remote/redirection.ts';
import type { ClientOptions } from './options.ts';

/** A connection and what has been set up on it, so that a new one can take its place. Words are latin1. */
export class Session {
  #endpoint: Endpoint;
  #connection: RedisConnection | undefined;
  #credentials: CommandPart[];
  #db: number;
  #resp3: boolean;
  /** The commands waiting for EXEC, while there is a transaction. */
  #queued: (readonly string[])[] | undefined;
  #watching = false;

  constructor({ endpoint, user, password, db, resp3 }: ClientOptions) {
    this.#endpoint = endpoint;
    this.#credentials = [user, password].filter((part) => part !== undefined);
    this.#db = db;
    this.#resp3 = resp3;
  }

  get prompt(): string {
    if (!this.#connection?.isOpen) return 'not connected> ';
    return `${addressOf(this.#endpoint)}${this.#db === 0 ? '' : `[${this.#db}]`}${this.#queued ? '(TX)' : ''}> `;
  }

  get isInTransaction(): boolean {
    return this.#queued !== undefined || this.#watching;
  }

  /** The connection, opened anew if it was lost. */
  async connect(): Promise<RedisConnection> {
    if (this.#connection?.isOpen) return this.#connection;
    // The next command was meant for the transaction, and must not run outside it.
    if (this.isInTransaction) {
      this.#endTransaction();
      throw new Error('The connection was lost, and its transaction with it; the command was not sent');
    }
    this.#connection = await connectTo(this.#endpoint);
    await this.#setUp(this.#connection);
    return this.#connection;
  }

  /** Moves to another node of a cluster, and stays there. If that cannot be reached, the next command goes to this one. */
  async follow({ host, port, isAsk }: Redirection): Promise<RedisConnection> {
    const current = this.#endpoint;
    const endpoint = { host: host || ('path' in current ? '127.0.0.1' : current.host), port, tls: current.tls };
    const connection = await connectTo(endpoint);
    this.close();
    this.#endpoint = endpoint;
    this.#connection = connection;
    await this.#setUp(connection);
    if (isAsk) await connection.call('ASKING');
    return connection;
  }

  /** Asks on a connection of its own, where no transaction is disturbed. */
  async askAside(...commands: string[][]): Promise<RespValue[]> {
    const connection = await connectTo(this.#endpoint);
    try {
      if (this.#credentials.length > 0) await connection.send(['AUTH', ...this.#credentials]);
      return await Promise.all(commands.map((command) => connection.call(...command)));
    } finally {
      connection.close();
    }
  }

  /** Takes note of what a command has changed about the connection. */
  async observe(command: readonly string[], reply: RespValue): Promise<void> {
    const name = command[0].toLowerCase();
    if (name === 'exec' && this.#queued) return this.#observeExec(this.#queued, reply);
    if (reply.type === 'error') return;
    if (this.#queued && reply.value === 'QUEUED') this.#queued.push(command);
    else if (name === 'multi') this.#queued = [];
    else if (name === 'discard') this.#endTransaction();
    else if (name === 'watch' || name === 'unwatch') this.#watching = name === 'watch';
    else if (name === 'select') this.#db = Number(command[1]);
    else if (name === 'auth') await this.#observeLogin(command.slice(1));
    else if (name === 'hello') {
      this.#resp3 = reply.type === 'map';
      const auth = command.findIndex((word, at) => at >= 2 && word.toLowerCase() === 'auth');
      if (auth >= 0 && auth + 2 < command.length) await this.#observeLogin(command.slice(auth + 1, auth + 3));
    } else if (name === 'reset') {
      this.#endTransaction();
      this.#credentials = [];
      this.#db = 0;
      this.#resp3 = false;
    }
  }

  close(): void {
    this.#connection?.close();
  }

  async #observeExec(queued: (readonly string[])[], reply: RespValue): Promise<void> {
    this.#endTransaction();
    if (reply.type !== 'array') return;
    for (const [at, result] of reply.value.slice(0, queued.length).entries()) await this.observe(queued[at], result);
  }

  /** The database and protocol asked for at the start may have been refused until now. */
  async #observeLogin(credentials: readonly string[]): Promise<void> {
    this.#credentials = credentials.map((word) => Buffer.from(word, 'latin1'));
    await this.#choose(this.#connection as RedisConnection);
  }

  #endTransaction(): void {
    this.#queued = undefined;
    this.#watching = false;
  }

  async #setUp(connection: RedisConnection): Promise<void> {
    if (this.#credentials.length > 0) {
      const reply = await connection.send(['AUTH', ...this.#credentials]);
      if (reply.type === 'error') console.error(`AUTH failed: ${reply.value}`);
    }
    await this.#choose(connection);
  }

  /** A refusal closes the connection, because going on would run commands in the wrong database. */
  async #choose(connection: RedisConnection): Promise<void> {
    const steps = [this.#db !== 0 && ['SELECT', this.#db], this.#resp3 && ['HELLO', 3]].filter(
      (step) => step !== false,
    );
    for (const step of steps) {
      const reply = await connection.send(step);
      if (reply.type !== 'error' || reply.value.startsWith('NOAUTH')) continue;
      connection.close();
      throw new Error(`${step.join(' ')} failed: ${reply.value}`);
    }
  }
}

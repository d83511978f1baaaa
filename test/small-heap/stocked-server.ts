import type { RedisConnection } from '../../src/platform/redis-connection.ts';
import { plain } from '../support/replies.ts';
import type { ServerProcess } from '../support/server-process.ts';
import { VALUES } from './samples.ts';
import { encode, exchange, pipeline, type Request, startSmallServer, words } from './small-server.ts';

/** Node and the server take half of the heap, so an object of about 100 bytes for each element would fill it. */
export const HUGE = Number(process.env.HUGE_COUNT ?? 150_000);
/** With every family loaded, the server's own code takes about half of this. */
const HEAP_MEGABYTES = 38;

/** A server with a small heap. Database 1 has many keys and the huge values, and is only read. Database 0 has copies. */
export class StockedServer {
  readonly process: ServerProcess;
  readonly #connection: RedisConnection;
  readonly #sizes = new Map<string, number>();

  private constructor(process: ServerProcess, connection: RedisConnection) {
    this.process = process;
    this.#connection = connection;
  }

  static async start(): Promise<StockedServer> {
    const process = await startSmallServer(HEAP_MEGABYTES);
    const server = new StockedServer(process, await process.connect());
    // A replica that has come and gone leaves a backlog, so that writes have their effects.
    await exchange(process, encode(words('PSYNC ? -1')));
    await server.#call(1, 'DEBUG', 'POPULATE', `${HUGE}`);
    return server;
  }

  /** Makes a group's huge and small values ready to be read or, with `forWriting`, to be changed. */
  async stock(group: string, forWriting: boolean): Promise<void> {
    if (forWriting)
      await this.#call(0, ...(Number(await this.#call(0, 'DBSIZE')) > 100 ? ['FLUSHDB'] : ['DEL', 'result']));
    for (const key of [group, `${group}:small`]) {
      if (!this.#sizes.has(key)) await this.#fill(key, VALUES[group], key === group ? HUGE : 1);
      // Copying takes long, so a copy stays for as long as it has about its size.
      const isWorn = forWriting && Math.abs((await this.#sizeOf(0, key)) / this.#sizes.get(key) - 1) > 0.02;
      if (isWorn) await this.#copy(key);
    }
  }

  /** Returns the start of the reply, which is empty for a command that waits. */
  async send(db: number, request: Request): Promise<string> {
    const { start } = await exchange(this.process, encode(['SELECT', `${db}`]), encode(request));
    return start.replace('+OK\r\n', '');
  }

  async #fill(key: string, lines: string[], count: number): Promise<void> {
    for (const line of lines) {
      const requests = pipeline(words(line.replace('@', key)), line.includes('#') ? count : 1);
      const { end } = await exchange(this.process, encode(['SELECT', '1']), requests);
      if (/^-/m.test(end)) throw new Error(`${line} failed: ${end}`);
    }
    this.#sizes.set(key, await this.#sizeOf(1, key));
  }

  /** COPY refuses a sketch, which goes through a dump instead. */
  async #copy(key: string): Promise<void> {
    const connection = this.#connection;
    await connection.call('SELECT', '1');
    if ((await connection.send(['COPY', key, key, 'DB', '0', 'REPLACE'])).type !== 'error') return;
    const payload = Buffer.from(plain(await connection.call('DUMP', key)) as string, 'latin1');
    await connection.call('SELECT', '0');
    await connection.call('RESTORE', key, '0', payload, 'REPLACE');
  }

  async #sizeOf(db: number, key: string): Promise<number> {
    return Number(await this.#call(db, 'MEMORY', 'USAGE', key));
  }

  async #call(db: number, ...command: string[]) {
    const [, reply] = await Promise.all([this.#connection.call('SELECT', `${db}`), this.#connection.call(...command)]);
    return plain(reply);
  }
}

import type { RedisConnection } from '../../src/platform/redis-connection.ts';
import type { ServerProcess } from '../support/server-process.ts';
import type { Words } from './family.ts';
import { group, type Shape, shapeOf } from './shape.ts';

const END_MARK = 'end of frames';

/** The connections to one of the two servers during a run. */
export class Client {
  /** Whether the reference is Redis 7.4. */
  readonly modern: boolean;
  readonly #server: ServerProcess;
  readonly #resp3: boolean;
  readonly #connections = new Map<string, RedisConnection>();

  constructor(server: ServerProcess, { resp3, modern }: { resp3: boolean; modern: boolean }) {
    this.#server = server;
    this.#resp3 = resp3;
    this.modern = modern;
  }

  /** Sends a command on the main connection. */
  async send(...words: Words): Promise<Shape> {
    return shapeOf(await (await this.#named('main')).send(toBytes(words)));
  }

  /** Sends commands on another lasting connection, and returns every frame that has come to it since it was last asked. */
  async listen(name: string, ...commands: Words[]): Promise<Shape> {
    const connection = await this.#named(name);
    for (const words of [...commands, ['PING', END_MARK]]) connection.write(toBytes(words));
    const frames: Shape[] = [];
    for (;;) {
      const frame = shapeOf(await connection.read());
      if ((frame.items[1] ?? frame).text === END_MARK) return group(frames);
      frames.push(frame);
    }
  }

  /** Sends commands and QUIT on a new connection, and returns every frame up to its end. */
  async visit(...commands: Words[]): Promise<Shape> {
    const connection = await this.#open();
    for (const words of [...commands, ['QUIT']]) connection.write(toBytes(words));
    const frames: Shape[] = [];
    for (;;) {
      const frame = await connection.read().catch(() => undefined);
      if (!frame) return group(frames);
      frames.push(shapeOf(frame));
    }
  }

  close(): void {
    for (const connection of this.#connections.values()) connection.close();
  }

  async #named(name: string): Promise<RedisConnection> {
    const connection = this.#connections.get(name) ?? (await this.#open());
    this.#connections.set(name, connection);
    return connection;
  }

  async #open(): Promise<RedisConnection> {
    const connection = await this.#server.connect();
    if (this.#resp3) await connection.call('HELLO', 3);
    return connection;
  }
}

function toBytes(words: Words): Buffer[] {
  return words.map((word) => Buffer.from(word, 'latin1'));
}

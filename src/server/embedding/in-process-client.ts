import { isUint8Array } from 'node:util/types';
import type { Connection } from '../../engine/clients/connection.ts';
import type { Transport } from '../../engine/host.ts';
import { Block } from '../../protocol/block.ts';
import { type CommandPart, encodeCommand } from '../../protocol/encode-command.ts';
import { ReplyParser, type RespValue } from '../../protocol/reply-parser.ts';
import { apiError, invalidArgument } from '../api-error.ts';
import type { Server } from '../server.ts';

interface Caller {
  resolve(reply: RespValue): void;
  reject(error: Error): void;
}

const PART_TYPES = ['string', 'number', 'bigint'];
/** After these, replies no longer pair up with commands. */
const STREAMING_COMMAND = /^([ps]?(un)?subscribe|monitor|p?sync|replconf|client reply)( |$)/i;

/** A connection without a socket. It ends like any other, by QUIT or CLIENT KILL or with its server. */
class MemoryTransport implements Transport {
  readonly kind = 'memory';
  readonly remoteAddress = 'memory:0';
  readonly localAddress = 'memory:0';
  readonly fd = -1;
  readonly isLocal = true;
  readonly unsentBytes = 0;
  readonly #parser = new ReplyParser();
  readonly #callers: Caller[] = [];

  nextReply(): Promise<RespValue> {
    return new Promise((resolve, reject) => this.#callers.push({ resolve, reject }));
  }

  write(bytes: Buffer, length: number): boolean {
    this.#parser.push(bytes.subarray(0, length));
    let served = 0;
    for (let reply = this.#parser.next(); reply; reply = this.#parser.next())
      if (reply.type !== 'push') this.#callers[served++]?.resolve(reply);
    this.#callers.splice(0, served);
    return false;
  }

  end(): void {
    this.destroy();
  }

  destroy(): void {
    for (const { reject } of this.#callers.splice(0))
      reject(apiError('RESPITE_CLOSED', 'The connection closed before the reply came'));
  }
}

/** Sends commands to a server in this process, in order, over one connection that is reopened if it ends. */
export class InProcessClient {
  readonly #server: Server;
  #connection: Connection | undefined;

  constructor(server: Server) {
    this.#server = server;
  }

  async send(command: readonly CommandPart[]): Promise<RespValue> {
    if (command.length === 0) throw invalidArgument('A command needs a name');
    const stray = command.findIndex((part) => !PART_TYPES.includes(typeof part) && !isUint8Array(part));
    if (stray >= 0) throw invalidArgument(`Word ${stray + 1} of the command is not a string, a number or bytes`);
    const [name, subcommand] = command;
    if (STREAMING_COMMAND.test(typeof subcommand === 'string' ? `${name} ${subcommand.slice(0, 8)}` : `${name}`))
      throw invalidArgument(`${name} does not answer with one reply: use a client, or connect()`);
    const request = encodeCommand(command);
    // The caller may be a log listener, in the middle of another command.
    await undefined;
    const { engine, loop } = this.#server;
    if (loop.isClosed) throw apiError('RESPITE_CLOSED', 'The server is closed');
    if (this.#connection?.state !== 'open') this.#connection = engine.connections.accept(new MemoryTransport());
    const connection = this.#connection;
    const reply = (connection.transport as MemoryTransport).nextReply();
    loop.run(() => connection.receive(new Block(request), 0, request.length));
    return reply;
  }
}

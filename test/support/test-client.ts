import type { Connection } from '../../src/engine/clients/connection.ts';
import type { Engine } from '../../src/engine/engine.ts';
import type { Transport } from '../../src/engine/host.ts';
import { Block } from '../../src/protocol/block.ts';
import type { ByteBuffer } from '../../src/protocol/byte-buffer.ts';
import { encodeCommand } from '../../src/protocol/encode-command.ts';
import { ReplyParser } from '../../src/protocol/reply-parser.ts';
import { splitWords } from '../../src/protocol/words.ts';
import type { ManualTime } from './manual-time.ts';
import { type Plain, plain } from './replies.ts';

/** One line as typed into redis-cli, or the arguments one by one. Strings are latin1. */
export type TestCommand = (string | number | bigint | Uint8Array)[];

/** A client of an engine in this process, without a socket and without waiting. */
export class TestClient {
  readonly connection: Connection;
  isClosed = false;
  /** While set, what the server writes counts as unsent. */
  isStalled = false;
  readonly #time: ManualTime;
  readonly #transport: { -readonly [K in keyof Transport]: Transport[K] };
  readonly #gathered: ByteBuffer;
  #received: Buffer[] = [];

  constructor(engine: Engine, time: ManualTime, peer: Partial<Transport> = {}) {
    const close = () => {
      this.isClosed = true;
    };
    this.#time = time;
    this.#gathered = engine.connections.inbox.bytes;
    this.#transport = {
      kind: 'tcp',
      remoteAddress: `127.0.0.1:${50_000 + engine.stats.counters.connectionsReceived}`,
      localAddress: '127.0.0.1:6379',
      fd: -1,
      isLocal: true,
      unsentBytes: 0,
      write: (bytes, length) => {
        this.#received.push(Buffer.from(bytes.subarray(0, length)));
        if (this.isStalled) this.#transport.unsentBytes += length;
        return false;
      },
      end: close,
      destroy: close,
      ...peer,
    };
    this.connection = engine.connections.accept(this.#transport);
  }

  get id(): number {
    return this.connection.client.id;
  }

  /** Runs a command. Returns its reply, an Error for an error reply, or undefined if there is none yet. */
  readonly run = (...command: TestCommand): Plain | undefined => {
    this.send(...command);
    const replies = this.read();
    if (replies.length > 1) throw new Error(`expected one reply, got ${JSON.stringify(replies)}`);
    return replies[0];
  };

  /** Runs a command and returns the bytes of its reply. */
  readonly raw = (...command: TestCommand): string => {
    this.send(...command);
    return this.readRaw();
  };

  send(...command: TestCommand): void {
    const parts = command.length === 1 ? (splitWords(String(command[0])) as string[]) : command;
    this.write(encodeCommand(parts.map((part) => (typeof part === 'string' ? Buffer.from(part, 'latin1') : part))));
  }

  /** Delivers bytes as one read. The buffers are then overwritten, as the next read would, to expose a kept offset. */
  write(input: string | Uint8Array): void {
    this.deliver(input);
    this.#time.settle();
    this.#gathered.block.bytes.subarray(0, input.length).fill('#'.charCodeAt(0));
  }

  /** The same without ending the turn, so that other clients can add theirs. */
  deliver(input: string | Uint8Array): void {
    const bytes = typeof input === 'string' ? Buffer.from(input, 'latin1') : Buffer.from(input);
    this.connection.receive(new Block(bytes), 0, bytes.length);
    bytes.fill('#');
  }

  /** The replies and pushes that arrived since the last read. */
  read(): Plain[] {
    const parser = new ReplyParser();
    for (const chunk of this.#received.splice(0)) parser.push(chunk);
    const replies: Plain[] = [];
    for (let reply = parser.next(); reply; reply = parser.next()) replies.push(plain(reply));
    return replies;
  }

  readRaw(): string {
    return Buffer.concat(this.#received.splice(0)).toString('latin1');
  }

  /** Ends a stall. */
  drain(): void {
    this.isStalled = false;
    this.#transport.unsentBytes = 0;
    this.connection.drained();
    this.#time.settle();
  }

  disconnect(): void {
    this.connection.peerGone();
    this.#time.settle();
  }
}

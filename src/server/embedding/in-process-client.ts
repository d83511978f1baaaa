import { ByteBuffer } from '../../protocol/byte-buffer.ts';
import { decodeLatin1 } from '../../protocol/bytes.ts';
import { appendCommand, type CommandPart } from '../../protocol/encode-command.ts';
import { ReplyParser, type RespValue } from '../../protocol/reply-parser.ts';
import { Slice } from '../../protocol/slice.ts';
import { apiError, invalidArgument } from '../api-error.ts';
import type { OpenPipe, Pipe } from './pipe.ts';

interface Caller {
  resolve(reply: RespValue): void;
  reject(error: Error): void;
}

interface Link {
  readonly pipe: Pipe;
  /** In the order of their replies. */
  readonly callers: Caller[];
}

/** Past this, the requests that follow get a new buffer. */
const MAX_SHARED_BYTES = 64 * 1024;
/** After these, replies no longer pair up with commands. */
const STREAMING_COMMAND = /^(?:[ps]?(?:un)?subscribe|monitor|p?sync|replconf|client)$/i;
const LONGEST_STREAMING_WORD = 'punsubscribe'.length;
const AT_ONCE = Promise.resolve();

/** `instanceof` would refuse the arrays of another realm, such as a Jest test's. */
export function isBytes(value: unknown): value is Uint8Array {
  return ArrayBuffer.isView(value) && (value as Uint8Array)[Symbol.toStringTag] === 'Uint8Array';
}

function isStray(part: unknown): boolean {
  return typeof part !== 'string' && typeof part !== 'number' && typeof part !== 'bigint' && !isBytes(part);
}

function startOf(word: CommandPart = ''): string {
  return typeof word === 'object' ? decodeLatin1(word, 0, LONGEST_STREAMING_WORD + 1) : String(word);
}

function check(command: readonly CommandPart[]): void {
  if (command.length === 0) throw invalidArgument('A command needs a name');
  const stray = command.findIndex(isStray);
  if (stray >= 0) throw invalidArgument(`Word ${stray + 1} of the command is not a string, a number or bytes`);
  const name = startOf(command[0]);
  if (STREAMING_COMMAND.test(name) && (!/^client$/i.test(name) || /^reply$/i.test(startOf(command[1]))))
    throw invalidArgument(`${name} does not answer with one reply: use a client, subscribe() or connect()`);
}

/** Sends the application's commands in order, over one connection that is reopened if it ends. */
export class InProcessClient {
  readonly #open: OpenPipe;
  #link: Link | undefined;
  #requests = new ByteBuffer();
  #unwrittenCount = 0;

  constructor(open: OpenPipe) {
    this.#open = open;
  }

  send(command: readonly CommandPart[]): Promise<RespValue> {
    return new Promise((resolve, reject) => {
      check(command);
      const requests = this.#requests;
      const start = requests.length;
      appendCommand(requests, command);
      const request = new Slice(requests.block, start, requests.length);
      if (requests.length > MAX_SHARED_BYTES) this.#requests = new ByteBuffer();
      this.#unwrittenCount++;
      // Not now: the caller may be a log listener, in the middle of another command.
      void AT_ONCE.then(() => this.#write(request, { resolve, reject }));
    });
  }

  #write(request: Slice, caller: Caller): void {
    this.#unwrittenCount--;
    try {
      const { pipe, callers } = this.#link ?? this.#connect();
      callers.push(caller);
      pipe.write(request, this.#unwrittenCount === 0);
    } catch (error) {
      caller.reject(error as Error);
    }
    if (this.#unwrittenCount === 0) this.#requests.length = 0;
  }

  /** It ends like any other connection, by QUIT or CLIENT KILL or with its server. */
  #connect(): Link {
    const parser = new ReplyParser();
    const callers: Caller[] = [];
    const pipe = this.#open('trusted', {
      data(bytes) {
        parser.push(bytes);
        let served = 0;
        for (let reply = parser.next(); reply; reply = parser.next())
          if (reply.type !== 'push' && served < callers.length) callers[served++].resolve(reply);
        callers.splice(0, served);
      },
      closed: () => {
        if (this.#link?.callers === callers) this.#link = undefined;
        for (const { reject } of callers.splice(0))
          reject(apiError('RESPITE_CLOSED', 'The connection closed before the reply came'));
      },
    });
    this.#link = { pipe, callers };
    return this.#link;
  }
}

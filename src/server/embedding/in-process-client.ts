import { decodeLatin1 } from '../../protocol/bytes.ts';
import { type CommandPart, encodeCommand } from '../../protocol/encode-command.ts';
import { ReplyParser, type RespValue } from '../../protocol/reply-parser.ts';
import { apiError, invalidArgument } from '../api-error.ts';
import type { OpenPipe, Pipe } from './pipe.ts';

interface Caller {
  resolve(reply: RespValue): void;
  reject(error: Error): void;
}

const PART_TYPES = ['string', 'number', 'bigint'];
/** After these, replies no longer pair up with commands. */
const STREAMING_COMMAND = /^([ps]?(un)?subscribe|monitor|p?sync|replconf|client reply)( |$)/i;
const LONGEST_STREAMING_WORD = 'punsubscribe'.length;

/** `instanceof` would refuse the arrays of another realm, such as a Jest test's. */
export function isBytes(value: unknown): value is Uint8Array {
  return ArrayBuffer.isView(value) && (value as Uint8Array)[Symbol.toStringTag] === 'Uint8Array';
}

function startOf(word: CommandPart = ''): string {
  const length = LONGEST_STREAMING_WORD + 1;
  return isBytes(word) ? decodeLatin1(word, 0, length) : String(word).slice(0, length);
}

/** Sends the application's commands in order, over one connection that is reopened if it ends. */
export class InProcessClient {
  readonly #open: OpenPipe;
  #connection: { readonly pipe: Pipe; readonly callers: Caller[] } | undefined;

  constructor(open: OpenPipe) {
    this.#open = open;
  }

  async send(command: readonly CommandPart[]): Promise<RespValue> {
    if (command.length === 0) throw invalidArgument('A command needs a name');
    const stray = command.findIndex((part) => !PART_TYPES.includes(typeof part) && !isBytes(part));
    if (stray >= 0) throw invalidArgument(`Word ${stray + 1} of the command is not a string, a number or bytes`);
    const name = startOf(command[0]);
    if (STREAMING_COMMAND.test(`${name} ${startOf(command[1])}`))
      throw invalidArgument(`${name} does not answer with one reply: use a client, subscribe() or connect()`);
    const request = encodeCommand(command);
    // The caller may be a log listener, in the middle of another command.
    await undefined;
    const { pipe, callers } = this.#connection ?? this.#connect();
    return new Promise((resolve, reject) => {
      callers.push({ resolve, reject });
      pipe.write(request);
    });
  }

  /** It ends like any other connection, by QUIT or CLIENT KILL or with its server. */
  #connect(): { readonly pipe: Pipe; readonly callers: Caller[] } {
    const parser = new ReplyParser();
    const callers: Caller[] = [];
    const pipe = this.#open('trusted', {
      data(bytes) {
        parser.push(bytes);
        let served = 0;
        for (let reply = parser.next(); reply; reply = parser.next())
          if (reply.type !== 'push') callers[served++]?.resolve(reply);
        callers.splice(0, served);
      },
      closed: () => {
        if (this.#connection?.callers === callers) this.#connection = undefined;
        for (const { reject } of callers.splice(0))
          reject(apiError('RESPITE_CLOSED', 'The connection closed before the reply came'));
      },
    });
    this.#connection = { pipe, callers };
    return this.#connection;
  }
}

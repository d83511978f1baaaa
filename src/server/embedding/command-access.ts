import { asBuffer, openStream } from '#host/application-bytes';
import { decodeUtf8 } from '../../protocol/bytes.ts';
import type { CommandPart } from '../../protocol/encode-command.ts';
import { toReplyValue } from '../reply-value.ts';
import type { EmbeddedServer } from './api.ts';
import { InProcessClient } from './in-process-client.ts';
import { ioredisOptions } from './ioredis-adapter.ts';
import type { OpenPipe } from './pipe.ts';
import { subscribe } from './subscriptions.ts';

type CommandAccess = Pick<
  EmbeddedServer,
  'call' | 'callBuffer' | 'connect' | 'ioredisOptions' | 'subscribe' | 'psubscribe'
>;

/** The application's ways to run commands without a socket, on whichever thread the server is. */
export function commandAccess(open: OpenPipe): CommandAccess {
  const client = new InProcessClient(open);
  const connect: CommandAccess['connect'] = () => openStream(open);
  const call = async <Reply>(command: CommandPart[], decode: (bytes: Uint8Array) => unknown): Promise<Reply> => {
    const value = toReplyValue(await client.send(command), decode);
    if (value instanceof Error) throw value;
    return value as Reply;
  };
  return {
    call: (...command) => call(command, decodeUtf8),
    callBuffer: (...command) => call(command, asBuffer),
    connect,
    ioredisOptions: ioredisOptions(connect),
    subscribe: (channels, listener) => subscribe(open, 'subscribe', channels, listener),
    psubscribe: (patterns, listener) => subscribe(open, 'psubscribe', patterns, listener),
  };
}

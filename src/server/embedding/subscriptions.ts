import { decodeUtf8 } from '../../protocol/bytes.ts';
import { encodeCommand } from '../../protocol/encode-command.ts';
import { ReplyParser } from '../../protocol/reply-parser.ts';
import { Slice } from '../../protocol/slice.ts';
import { apiError, invalidArgument } from '../api-error.ts';
import { toReplyValue } from '../reply-value.ts';
import type { MessageListener, Subscription } from './api.ts';
import type { OpenPipe } from './pipe.ts';

/** Subscribes on a connection of its own, and resolves once the server has confirmed every name. */
export async function subscribe(
  open: OpenPipe,
  command: 'subscribe' | 'psubscribe',
  nameOrNames: string | readonly string[],
  listener: MessageListener,
): Promise<Subscription> {
  const names = [nameOrNames].flat();
  if (names.length === 0 || names.some((name) => typeof name !== 'string') || typeof listener !== 'function')
    throw invalidArgument(`${command} takes a string or an array of strings, and a function`);
  // The caller may be a log listener, in the middle of a command.
  await undefined;
  return new Promise((resolve, reject) => {
    const parser = new ReplyParser();
    let unconfirmed = names.length;
    let isWanted = true;
    let onClosed = (): void => {};
    const closed = new Promise<void>((settle) => {
      onClosed = settle;
    });
    const unsubscribe = (): void => {
      isWanted = false;
      pipe.destroy();
      onClosed();
    };
    const receive = (words: string[] | Error): void => {
      if (words instanceof Error) {
        unsubscribe();
        reject(words);
      } else if (words[0] !== command) {
        const [channel, message] = words.slice(-2);
        // Each has a task of its own, so a listener that throws loses no other message.
        void Promise.resolve().then(() => isWanted && listener(message, channel));
      } else if (--unconfirmed === 0) {
        resolve({ closed, unsubscribe, [Symbol.dispose]: unsubscribe });
      }
    };
    const pipe = open('trusted', {
      data(bytes) {
        parser.push(bytes);
        for (let reply = parser.next(); reply; reply = parser.next())
          receive(toReplyValue(reply, decodeUtf8) as string[] | Error);
      },
      closed() {
        onClosed();
        reject(apiError('RESPITE_CLOSED', 'The connection closed before the reply came'));
      },
    });
    pipe.write(Slice.of(encodeCommand([command, ...names])));
  });
}

import type { Dialer, Link, LinkListener } from '../../src/engine/host.ts';
import { ReplyParser } from '../../src/protocol/reply-parser.ts';
import { plain } from './replies.ts';

/** A dialer without a network. Each command written to one of its links is answered at once, with the RESP given. */
export function scriptedTarget(answer: (words: string[]) => string): { dialer: Dialer; links: LinkListener[] } {
  const links: LinkListener[] = [];
  const connect: Dialer['connect'] = (_destination, listener) => {
    const parser = new ReplyParser();
    const write: Link['write'] = (bytes, length) => {
      listener.connected?.();
      parser.push(bytes.subarray(0, length));
      for (let request = parser.next(); request; request = parser.next())
        listener.data(Buffer.from(answer(plain(request) as string[]), 'latin1'));
      return false;
    };
    links.push(listener);
    return { unsentBytes: 0, write, destroy() {} } as Link;
  };
  return { dialer: { connect, resolve: (_host, done) => done(undefined) }, links };
}

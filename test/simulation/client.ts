import type { Destination, Link } from '../../src/engine/host.ts';
import { type CommandPart, encodeCommand } from '../../src/protocol/encode-command.ts';
import { ReplyParser } from '../../src/protocol/reply-parser.ts';
import { type Plain, plain } from '../support/replies.ts';
import type { Network } from './network.ts';

/** An application's connection over the simulated network. */
export class SimulatedClient {
  isOpen = true;
  readonly #link: Link;
  readonly #callers: ((reply: Plain) => void)[] = [];

  constructor(network: Network, host: string, destination: Destination) {
    const parser = new ReplyParser();
    this.#link = network.connect({ host, run: (task) => task() }, destination, {
      data: (bytes) => {
        parser.push(bytes);
        for (let reply = parser.next(); reply; reply = parser.next()) this.#callers.shift()?.(plain(reply));
      },
      closed: (cause) => {
        this.isOpen = false;
        for (const answer of this.#callers.splice(0)) answer(new Error(cause));
      },
    });
  }

  /** Resolves to the reply, or to an Error for an error reply or a lost connection. */
  call(...command: CommandPart[]): Promise<Plain> {
    if (!this.isOpen) return Promise.resolve(new Error('The connection is closed'));
    const request = encodeCommand(command);
    this.#link.write(request, request.length);
    return new Promise((resolve) => this.#callers.push(resolve));
  }
}

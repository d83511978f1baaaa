import type { Client } from '../../engine/clients/client.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError } from '../../protocol/command-error.ts';

const TYPES = ['normal', 'master', 'replica', 'pubsub'];

/** The TYPE filter of CLIENT LIST and CLIENT KILL. */
export function typeFilter(args: Args, index: number): (client: Client) => boolean {
  const type = args.is(index, 'slave') ? 'replica' : args.keyword(index);
  if (!TYPES.includes(type)) throw new CommandError(`ERR Unknown client type '${args.text(index)}'`);
  return ({ kind, subscriptionCount }) => type === (kind === 'normal' && subscriptionCount > 0 ? 'pubsub' : kind);
}

import type { Guard } from '../../engine/dispatch/guards.ts';
import { Exchange } from './exchange.ts';

/** These would seem to work and then be forgotten, or would act on the other commands of an automatic pipeline. */
const ADVICE: Readonly<Record<string, string>> = {
  'multi exec discard watch unwatch': 'send a transaction to /multi-exec',
  'subscribe psubscribe ssubscribe monitor': 'put it in the path, as in /subscribe/channel, for a stream of events',
  'unsubscribe punsubscribe sunsubscribe': 'abort the request that has subscribed',
  'auth hello': 'the token is the only login',
  select: 'requests use database 0',
  'reset quit client|reply client|tracking script|debug sync psync replconf': 'use a Redis client',
};

const ADVICE_BY_COMMAND = new Map(
  Object.entries(ADVICE).flatMap(([names, advice]) => names.split(' ').map((name) => [name, advice])),
);

/** Refuses to a REST request the commands that only make sense on a lasting connection. */
export const refuseStatefulCommands: Guard = ({ connection, transaction }, { name }) => {
  const exchange = connection?.transport;
  if (!(exchange instanceof Exchange) || name === exchange.permittedCommand) return undefined;
  // A refused EXEC discards the transaction, and the commands behind it would run by themselves.
  if (exchange.mustQueue && !transaction) return 'ERR the transaction was discarded';
  const advice = ADVICE_BY_COMMAND.get(name);
  return advice && `ERR '${name}' is not available in a REST request: ${advice}`;
};

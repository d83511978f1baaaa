import { RedisUnreachableError } from '../errors.ts';
import { messageOf } from '../report.ts';

/** An error reply starts with a code in capitals, and a client's own errors do not. */
const ERROR_REPLY = /^[A-Z]{3,} /;
const PASSING_STATE = /^(LOADING|BUSY|READONLY|MASTERDOWN|CLUSTERDOWN|TRYAGAIN|MOVED|ASK|NOREPLICAS) /;
const REDIRECTION = /^(MOVED|ASK) /;
/** ioredis tries again itself for a while, and then quotes the reply in an error of its own. */
const SLOT_IS_MOVING = /\bTRYAGAIN Multiple keys/;
/** node-redis 4.6 has no map of the slots while it fetches a new one, and throws before it sends. */
const SLOT_IS_UNKNOWN = /of undefined \(reading 'master'\)/;
/** A client that has been closed, or that is set not to queue commands. */
const CLIENT_REFUSES = /is closed|offline/i;

/** Gives every outage one type of error, and leaves the server's other refusals as they are. */
export function classify(error: unknown): unknown {
  return isOutage(error)
    ? new RedisUnreachableError(`Redis is unreachable: ${messageOf(error)}`, { cause: error })
    : error;
}

export function isOutage(error: unknown): boolean {
  const message = messageOf(error);
  return !ERROR_REPLY.test(message) || PASSING_STATE.test(message);
}

/** The command has not run, because another cluster node has its key. */
export function isRedirection(error: unknown): boolean {
  return REDIRECTION.test(messageOf(error));
}

/** The command has not run. One with several keys is refused while their slot is between two nodes. */
export function isSlotMoving(error: unknown): boolean {
  const message = messageOf(error);
  return SLOT_IS_MOVING.test(message) || SLOT_IS_UNKNOWN.test(message);
}

/** The connection broke under a command, which may have run or may still be on its way. */
export function isBrokenConnection(error: unknown): boolean {
  const message = messageOf(error);
  return !ERROR_REPLY.test(message) && !CLIENT_REFUSES.test(message);
}

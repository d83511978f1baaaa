import type { RedisConnection } from '../../platform/redis-connection.ts';
import { connectTo } from '../client/endpoint.ts';
import { ask } from './ask.ts';
import { type Target, urlOf } from './target.ts';

/** Connects and logs in for one piece of work. It fails unless the work calls `onAnswer` within every timeout. */
export async function visit<Result>(
  target: Target,
  work: (connection: RedisConnection, onAnswer: () => void) => Promise<Result>,
): Promise<Result> {
  const { endpoint, user, password, timeoutSeconds } = target;
  const silence = new AbortController();
  const watchdog = setTimeout(() => silence.abort(), timeoutSeconds * 1000);
  let connection: RedisConnection | undefined;
  try {
    connection = await connectTo(endpoint, silence.signal);
    // REDISCLI_AUTH may be meant for another server, and one that asks for no password would refuse it.
    if (password !== undefined && (user !== undefined || (await connection.send(['PING'])).type === 'error'))
      await ask(connection, 'AUTH', ...(user === undefined ? [] : [user]), password);
    return await work(connection, () => watchdog.refresh());
  } catch (error) {
    throw silence.signal.aborted ? new Error(`${urlOf(target)} did not answer within ${timeoutSeconds} s`) : error;
  } finally {
    clearTimeout(watchdog);
    connection?.close();
  }
}

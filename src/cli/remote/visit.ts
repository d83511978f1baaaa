import { connectTo } from '../../platform/endpoint.ts';
import type { RedisConnection } from '../../platform/redis-connection.ts';
import { logIn } from '../../remote/ask.ts';
import { type Target, urlOf } from './target.ts';

/** Connects and logs in for one piece of work. It fails unless the work calls `onAnswer` within every timeout. */
export async function visit<Result>(
  target: Target,
  work: (connection: RedisConnection, onAnswer: () => void) => Promise<Result>,
): Promise<Result> {
  const { endpoint, timeoutSeconds } = target;
  const silence = new AbortController();
  const watchdog = setTimeout(() => silence.abort(), timeoutSeconds * 1000);
  let connection: RedisConnection | undefined;
  try {
    connection = await connectTo(endpoint, silence.signal);
    await logIn(connection, target);
    return await work(connection, () => watchdog.refresh());
  } catch (error) {
    throw silence.signal.aborted ? new Error(`${urlOf(target)} did not answer within ${timeoutSeconds} s`) : error;
  } finally {
    clearTimeout(watchdog);
    connection?.close();
  }
}

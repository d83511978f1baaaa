import type { ConnectionOptions } from 'node:tls';
import { runAfter } from '#runtime/timers';
import { connectTo } from '../../platform/endpoint.ts';
import { type Credentials, logIn } from '../../remote/ask.ts';
import type { Connection } from '../../remote/backend/connection.ts';

const DIAL_LIMIT_MS = 5000;

/** Connects to `host:port`, and logs in. */
export async function dialSocket(
  address: string,
  tls: ConnectionOptions | undefined,
  credentials: Credentials,
): Promise<Connection> {
  const [, host, port] = /^\[?(.+?)\]?:(\d+)$/.exec(address) ?? [];
  // A missing host would be taken for this machine.
  if (!host) throw new Error(`${address} is not an address`);
  const attempt = new AbortController();
  const cancel = runAfter(DIAL_LIMIT_MS, () => attempt.abort());
  let connection: Connection | undefined;
  try {
    connection = await connectTo({ host, port: Number(port), tls }, attempt.signal);
    await logIn(connection, credentials);
    return connection;
  } catch (error) {
    connection?.close();
    throw attempt.signal.aborted ? new Error(`${address} did not answer within ${DIAL_LIMIT_MS / 1000} s`) : error;
  } finally {
    cancel();
  }
}

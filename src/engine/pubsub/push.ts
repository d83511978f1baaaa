import type { Slice } from '../../protocol/slice.ts';
import type { Client } from '../client.ts';

/** Output limits are checked when a turn ends, and sooner for a client that is sent more than this within it. */
const UNCHECKED_BYTES = 64 * 1024;

/** Sends a message that answers no command. Its `length` elements are RESP already, the same in both protocols. */
export function push(client: Client, length: number, elements: Slice): void {
  const reply = client.outOfBand();
  reply.push(length);
  reply.encoded(elements);
  if (reply.position > UNCHECKED_BYTES && !client.isRunning) client.connection?.enforceOutputLimit();
}

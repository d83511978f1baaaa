import type { Socket } from 'node:net';
import type { RedisConnection } from '../../platform/redis-connection.ts';
import { refusal } from '../../remote/ask.ts';
import { VALKEY_VERSION_OPTION } from '../../replication/replica/handshake.ts';

const MARK_BYTES = 40;
const MAX_HEADER_BYTES = 4096;

/** What the server says before its dump: how long it is, or which mark will follow it. */
export type DumpHeader = { readonly sizeBytes: number } | { readonly mark: Buffer };

export interface TransferListener {
  /** Any sign of life, such as the newlines that a server sends while it prepares the dump. */
  heard?(): void;
  started?(header: DumpHeader): void;
}

/** Asks for a snapshot as a new replica would, and yields its bytes. Throws unless all of them come. */
export async function* receiveDump(connection: RedisConnection, listener: TransferListener): AsyncGenerator<Buffer> {
  // An old server refuses these, and sends the dump all the same.
  const options = [['capa', 'eof'], ['rdb-only', 1], VALKEY_VERSION_OPTION];
  await Promise.all(options.map((option) => connection.send(['REPLCONF', ...option])));
  connection.write(['SYNC']);
  let header: DumpHeader | undefined;
  let pending = Buffer.alloc(0);
  let receivedBytes = 0;
  for await (const chunk of chunksOf(connection.takeSocket())) {
    listener.heard?.();
    pending = Buffer.concat([pending, chunk]);
    if (!header) {
      const [, line, rest] = /^\n*(?:([^\n]+)\r\n)?(.*)$/s.exec(pending.toString('latin1')) as string[];
      pending = Buffer.from(rest, 'latin1');
      if (line === undefined && pending.length <= MAX_HEADER_BYTES) continue;
      header = parseHeader(line ?? '');
      listener.started?.(header);
    }
    // With a mark, the last bytes are held back until it is known whether they are the mark.
    const count = 'mark' in header ? Math.max(0, pending.length - MARK_BYTES) : header.sizeBytes - receivedBytes;
    const piece = pending.subarray(0, count);
    pending = pending.subarray(count);
    receivedBytes += piece.length;
    yield piece;
    if ('mark' in header ? pending.equals(header.mark) : receivedBytes === header.sizeBytes) return;
  }
  throw new Error(`The server closed the connection after ${receivedBytes} bytes of the dump`);
}

async function* chunksOf(socket: Socket): AsyncGenerator<Buffer> {
  try {
    yield* socket;
  } catch (cause) {
    throw new Error(`The connection was lost before the end of the dump: ${(cause as Error).message}`, { cause });
  }
}

function parseHeader(line: string): DumpHeader {
  if (line.startsWith('-')) throw refusal('SYNC', line.slice(1));
  if (/^\$\d+$/.test(line)) return { sizeBytes: Number(line.slice(1)) };
  if (/^\$EOF:.{40}$/.test(line)) return { mark: Buffer.from(line.slice(-MARK_BYTES), 'latin1') };
  throw new Error('The server answered SYNC with something other than a dump');
}

import type { ChunkWriter } from '../../persistence/snapshots.ts';
import type { Storage } from '../../persistence/storage.ts';
import { allocateBytes } from '../../protocol/bytes.ts';

/** Holds a whole snapshot for replicas that must be told its size first. */
export interface Spool {
  write: ChunkWriter;
  /** Nothing more is written. */
  finish(): Promise<void>;
  /** Gives the contents from the start, in pieces that are the caller's. */
  pieces(): AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  close(): void;
}

const PIECE_BYTES = 256 * 1024;

/** For a server that touches no file. */
export function memorySpool(): Spool {
  const chunks: Uint8Array[] = [];
  return {
    write: (chunk) => void chunks.push(chunk.toOwnBuffer()),
    finish: async () => {},
    pieces: () => chunks,
    close() {},
  };
}

/** The file loses its name as soon as it is open, so nothing is left behind however the server ends. */
export function fileSpool({ disk, dump }: Storage): Spool {
  const writer = dump.createTemporary('sync');
  let reader: ReturnType<typeof disk.open>;
  try {
    reader = disk.open(writer.path, 'read');
    disk.remove(writer.path);
  } catch (error) {
    writer.discard();
    throw error;
  }
  return {
    write: (chunk) => writer.write(chunk),
    finish: () => writer.finish(),
    async *pieces() {
      for (let position = 0; ; ) {
        const piece = allocateBytes(PIECE_BYTES);
        const count = await reader.read(piece, position);
        if (count === 0) return;
        position += count;
        yield piece.subarray(0, count);
      }
    },
    close() {
      writer.discard();
      void reader.close();
    },
  };
}

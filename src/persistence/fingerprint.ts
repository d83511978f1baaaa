import { sha256Hex } from '#runtime/hashes';
import { decodeLatin1, zeroBytes } from '../protocol/bytes.ts';
import type { DiskFile } from './disk.ts';

const END_BYTES = 4096;

/** Tells a dump from any other by its two ends: the start has its time, and the end has its checksum. */
export async function fingerprintOf(file: DiskFile, sizeBytes: number): Promise<string> {
  let ends = '';
  for (const position of [0, Math.max(0, sizeBytes - END_BYTES)]) {
    const bytes = zeroBytes(END_BYTES);
    ends += decodeLatin1(bytes, 0, await file.read(bytes, position));
  }
  return `${sizeBytes}:${sha256Hex(ends)}`;
}

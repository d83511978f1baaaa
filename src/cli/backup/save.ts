import { randomUUID } from 'node:crypto';
import { chmodSync, createWriteStream, openSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { constants } from 'node:os';
import { dirname } from 'node:path';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { RedisConnection } from '../../platform/redis-connection.ts';
import { SystemDisk } from '../../platform/system-disk.ts';
import { describeSystemError } from '../../platform/system-error.ts';
import { isAofFile } from './aof-file.ts';
import { receiveDump, type TransferListener } from './transfer.ts';
import { verified } from './verify.ts';

const OWNER_ONLY = 0o600;
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Saves a server's dump to a file, or for `-` to standard output, and resolves to its size. It uses up the connection. */
export async function saveDump(connection: RedisConnection, path: string, listener: TransferListener): Promise<number> {
  let sizeBytes = 0;
  async function* dump(): AsyncGenerator<Buffer> {
    for await (const piece of verified(receiveDump(connection, listener))) {
      sizeBytes += piece.length;
      yield piece;
    }
  }
  try {
    if (path === '-') await pipeline(dump, process.stdout, { end: false });
    else await replaceFile(path, (file) => pipeline(dump, file));
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).syscall === undefined) throw cause;
    throw new Error(`Could not write ${path}: ${describeSystemError(cause)}`, { cause });
  }
  return sizeBytes;
}

/** An earlier file stays as it is until the new one is whole and on the disk, and passes on its permissions. */
async function replaceFile(path: string, fill: (file: Writable) => Promise<void>): Promise<void> {
  const earlier = statSync(path, { throwIfNoEntry: false });
  // A rename would replace a pipe or a device, where the user means to write to it.
  if (earlier && !earlier.isFile()) return fill(createWriteStream(path, { fd: openSync(path, 'w') }));
  const target = earlier ? realpathSync(path) : path;
  if (isAofFile(target)) throw new Error(`${path} is where a server keeps its AOF: give another file`);
  const temporary = `${target}.tmp-${randomUUID()}`;
  const discard = (): void => rmSync(temporary, { force: true });
  const stop = (signal: NodeJS.Signals): void => {
    discard();
    process.exit(128 + constants.signals[signal]);
  };
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  try {
    await fill(createWriteStream(temporary, { fd: openSync(temporary, 'wx', OWNER_ONLY), flush: true }));
    if (earlier) chmodSync(temporary, earlier.mode);
    renameSync(temporary, target);
    new SystemDisk().syncDirectoryNow(dirname(target));
  } finally {
    discard();
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
  }
}

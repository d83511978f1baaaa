import { basename, dirname, join } from '#runtime/paths';
import { encodeLatin1 } from '../protocol/bytes.ts';
import type { Disk } from './disk.ts';

// Both replace a file by write, fsync, rename and directory fsync, so a crash leaves the old text or the new.

export function temporaryPath(path: string): string {
  return join(dirname(path), `temp-${basename(path)}`);
}

export function replaceFileNow(disk: Disk, path: string, text: string): void {
  const bytes = encodeLatin1(text);
  const file = disk.open(temporaryPath(path), 'create');
  try {
    for (let at = 0; at < bytes.length; ) at += file.writeNow(bytes, at, bytes.length);
    file.syncNow();
  } finally {
    file.closeNow();
  }
  disk.rename(temporaryPath(path), path);
  disk.syncDirectoryNow(dirname(path));
}

export async function replaceFile(disk: Disk, path: string, bytes: Uint8Array): Promise<void> {
  const file = disk.open(temporaryPath(path), 'create');
  try {
    await file.write(bytes);
    await file.sync();
  } finally {
    await file.close();
  }
  disk.rename(temporaryPath(path), path);
  await disk.syncDirectory(dirname(path));
}

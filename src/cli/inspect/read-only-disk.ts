import type { Disk, DiskFile } from '../../persistence/disk.ts';
import { SystemDisk } from '../../platform/system-disk.ts';

const ignore = (): void => {};
const ignoreLater = async (): Promise<void> => {};

const DISCARDED_FILE: DiskFile = {
  writeNow: (_, start, end) => end - start,
  write: ignoreLater,
  read: async () => 0,
  syncNow: ignore,
  sync: ignoreLater,
  closeNow: ignore,
  close: ignoreLater,
};

/** Reads real files and drops every change, so that what a loader repairs is repaired only in memory. */
export function readOnlyDisk(): Disk {
  const disk = new SystemDisk();
  return {
    processId: disk.processId,
    open: (path, mode) => (mode === 'read' ? disk.open(path, mode) : DISCARDED_FILE),
    sizeOf: (path) => disk.sizeOf(path),
    readText: (path) => disk.readText(path),
    list: (directory) => disk.list(directory),
    isSameDirectory: (a, b) => disk.isSameDirectory(a, b),
    close: () => disk.close(),
    pin: ignore,
    unpin: ignore,
    makeDirectory: ignore,
    truncate: ignore,
    rename: ignore,
    remove: ignore,
    syncDirectoryNow: ignore,
    syncDirectory: ignoreLater,
    lock: async () => ({ isHeld: () => true, release: ignore }),
  };
}

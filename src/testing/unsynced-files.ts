// A node's files have only to outlive a crash inside this process, so nothing waits for the disk.
import { writeFileSync } from 'node:fs';
import type { TextFiles } from '../engine/host.ts';
import type { DiskFile, DiskLock } from '../persistence/disk.ts';
import { SystemDisk } from '../platform/system-disk.ts';
import { systemTextFiles } from '../platform/text-files.ts';

export const unsyncedTextFiles: TextFiles = {
  read: (path) => systemTextFiles.read(path),
  replace: (path, contents) => writeFileSync(path, contents, 'latin1'),
};

export class UnsyncedDisk extends SystemDisk {
  override open(...request: Parameters<SystemDisk['open']>): DiskFile {
    return Object.assign(super.open(...request), { syncNow() {}, async sync() {} });
  }

  override syncDirectoryNow(): void {}

  override async syncDirectory(): Promise<void> {}

  /** The directory is the node's own. */
  override async lock(): Promise<DiskLock> {
    return { isHeld: () => true, release() {} };
  }
}

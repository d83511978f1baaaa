import type { TextFiles } from '../engine/host.ts';
import type { Disk } from '../persistence/disk.ts';

/** A topology's temporary directory. `#workspace` makes one on the disk, or in a browser's memory. */
export interface Workspace {
  readonly root: string;
  readonly textFiles: TextFiles;
  createDisk(): Disk;
  remove(): Promise<void>;
}

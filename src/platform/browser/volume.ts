import { dirname } from '#runtime/paths';
import { DiskError } from '../../persistence/disk.ts';
import { MemoryFile } from './memory-file.ts';

export const DIRECTORY = 'directory';
export type Entry = MemoryFile | typeof DIRECTORY;

/** A directory and everything under it, in memory. Paths are absolute. */
export class Volume {
  readonly root: string;
  readonly entries = new Map<string, Entry>();

  constructor(root: string) {
    this.root = root;
    this.entries.set(root, DIRECTORY);
  }

  /** Told after every change. */
  changed(): void {}

  /** Asks that the changes so far outlive a power cut, and resolves when they would. */
  async sync(): Promise<void> {}

  file(path: string): MemoryFile {
    const entry = this.entries.get(path);
    if (entry instanceof MemoryFile) return entry;
    throw new DiskError(entry ? 'Is a directory' : 'No such file or directory');
  }

  requireDirectory(path: string): void {
    const entry = this.entries.get(path);
    if (entry !== DIRECTORY) throw new DiskError(entry ? 'Not a directory' : 'No such file or directory');
  }

  list(directory: string): [path: string, entry: Entry][] {
    this.requireDirectory(directory);
    return [...this.entries].filter(([path]) => path !== directory && dirname(path) === directory);
  }

  /** Gives a file a name, in place of any other file that had it. */
  put(path: string, file = new MemoryFile()): MemoryFile {
    this.requireDirectory(dirname(path));
    if (this.entries.get(path) === DIRECTORY) throw new DiskError('Is a directory');
    this.entries.set(path, file);
    this.changed();
    return file;
  }

  makeDirectory(path: string): void {
    if (this.entries.has(path)) return this.requireDirectory(path);
    this.makeDirectory(dirname(path));
    this.entries.set(path, DIRECTORY);
    this.changed();
  }

  remove(path: string): void {
    if (this.entries.delete(path)) this.changed();
  }
}

/** The file system of a page or worker. Like a machine's, it is shared by all servers there. */
const volumes = new Map<string, Volume>();
const scratch = new Volume('/');

export function mount(volume: Volume): void {
  volumes.set(volume.root, volume);
}

export function unmount(root: string): void {
  volumes.delete(root);
}

export function volumeOf(path: string): Volume {
  return volumes.get(path) ?? (dirname(path) === path ? scratch : volumeOf(dirname(path)));
}

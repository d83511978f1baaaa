import { dirname, join } from '#runtime/paths';
import type { Log } from '../../engine/host.ts';
import { type Disk, DiskError, type DiskFile, pathPart } from '../disk.ts';
import { replaceFileNow, temporaryPath } from '../small-files.ts';
import { type AofPart, EMPTY_MANIFEST, formatManifest, type Manifest, parseManifest, partsOf } from './manifest.ts';

export type BaseFormat = 'rdb' | 'aof';

/** The AOF's directory and its manifest. Each change is one durable replacement of the manifest. */
export class AofFiles {
  readonly directory: string;
  readonly manifestPath: string;
  /** Where Redis kept its single AOF before version 7. */
  readonly legacyPath: string;
  /** The start of the files' names. */
  readonly name: string;
  manifest = EMPTY_MANIFEST;
  readonly #disk: Disk;
  readonly #log: Log;
  // A replacement that failed may have reached the disk, so even then its numbers are never used again.
  #lastBase = 0;
  #lastIncrement = 0;

  constructor(disk: Disk, log: Log, directory: string, name: string) {
    this.#disk = disk;
    this.#log = log;
    this.directory = directory;
    this.name = name;
    this.manifestPath = this.pathOf(`${name}.manifest`);
    this.legacyPath = join(dirname(directory), pathPart(name));
  }

  get temporaryBasePath(): string {
    return this.pathOf(`temp-${this.name}.base`);
  }

  get receivedBasePath(): string {
    return this.pathOf(`temp-${this.name}.received`);
  }

  get temporaryIncrementPath(): string {
    return this.pathOf(`temp-${this.name}.incr`);
  }

  /** Whether the only AOF is a single file that has yet to move into the directory. */
  get isLegacy(): boolean {
    const { base, increments } = this.manifest;
    if (increments.length > 0 || this.#disk.sizeOf(this.legacyPath) === undefined) return false;
    return !base || (base.name === this.name && this.#disk.sizeOf(this.pathOf(base.name)) === undefined);
  }

  /** The files to load, in order. */
  get paths(): string[] {
    return this.isLegacy ? [this.legacyPath] : partsOf(this.manifest).map(({ name }) => this.pathOf(name));
  }

  get sizeBytes(): number {
    return this.paths.reduce((sum, path) => sum + (this.#disk.sizeOf(path) ?? 0), 0);
  }

  pathOf(name: string): string {
    return join(this.directory, pathPart(name));
  }

  readManifest(): void {
    try {
      const exists = this.#disk.sizeOf(this.manifestPath) !== undefined;
      this.manifest = exists ? parseManifest(this.#disk.readText(this.manifestPath)) : EMPTY_MANIFEST;
    } catch (cause) {
      throw new DiskError(`Can't read the AOF manifest ${this.manifestPath}: ${(cause as Error).message}`);
    }
    const { base, increments, history } = this.manifest;
    const lastOf = (parts: readonly (AofPart | undefined)[], kind: string): number =>
      [...parts, ...history.filter(({ name }) => name.includes(kind))].reduce(
        (last, part) => Math.max(last, part?.sequence ?? 0),
        0,
      );
    this.#lastBase = lastOf([base], '.base.');
    this.#lastIncrement = lastOf(increments, '.incr.');
  }

  /** Files with data that no manifest lists, unless a crash interrupted the writing of the first one. */
  orphans(): string[] {
    const disk = this.#disk;
    if (disk.sizeOf(this.directory) === undefined || disk.sizeOf(temporaryPath(this.manifestPath)) !== undefined)
      return [];
    const prefix = pathPart(this.name);
    return disk
      .list(this.directory)
      .filter((name) => name.startsWith(prefix) && /^\.\d+\.(base|incr)\.(aof|rdb)$/.test(name.slice(prefix.length)))
      .filter((name) => disk.sizeOf(join(this.directory, name)) !== 0);
  }

  /** Makes the directory if need be, and keeps to it from now on. */
  occupy(): void {
    this.#disk.unpin(this.directory);
    this.#makeDirectory();
    this.#disk.pin(this.directory);
  }

  /** Why the directory can no longer be used, if that is so. */
  findLoss(): string | undefined {
    try {
      this.#disk.sizeOf(this.directory);
      return undefined;
    } catch (error) {
      return (error as Error).message;
    }
  }

  #makeDirectory(): void {
    if (this.#disk.sizeOf(this.directory) !== undefined) return;
    this.#disk.makeDirectory(this.directory);
    this.#disk.syncDirectoryNow(dirname(this.directory));
  }

  /** Makes the single file the base. The manifest comes first, so that the next start can finish the move. */
  adoptLegacy(): void {
    this.#lastBase = 1;
    this.#commit({ ...EMPTY_MANIFEST, base: { name: this.name, sequence: 1 } });
    this.#disk.rename(this.legacyPath, this.pathOf(this.name));
    this.#disk.syncDirectoryNow(this.directory);
    this.#disk.syncDirectoryNow(dirname(this.directory));
    this.#log('notice', `Successfully migrated an old-style AOF into the AOF directory ${this.directory}`);
  }

  /** Starts the next incremental file. */
  addIncrement(occasion: string): DiskFile {
    const part = this.#nextIncrement();
    const file = this.#disk.open(this.pathOf(part.name), 'create');
    try {
      this.#commit({ ...this.manifest, increments: [...this.manifest.increments, part] });
    } catch (error) {
      void file.close();
      throw error;
    }
    this.#log('notice', `Creating AOF incr file ${part.name} on ${occasion}`);
    return file;
  }

  /** Makes a temporary file the base, followed by the last incremental file, the temporary one, or none. */
  installBase(format: BaseFormat, tail: 'last' | 'temporary' | 'none', path = this.temporaryBasePath): AofPart {
    const old = this.manifest;
    if (old === EMPTY_MANIFEST) {
      this.#disk.open(temporaryPath(this.manifestPath), 'create').closeNow();
      this.#disk.syncDirectoryNow(this.directory);
    }
    const base = { name: `${this.name}.${++this.#lastBase}.base.${format}`, sequence: this.#lastBase };
    const increments = tail === 'last' ? old.increments.slice(-1) : tail === 'none' ? [] : [this.#nextIncrement()];
    this.#disk.rename(path, this.pathOf(base.name));
    if (tail === 'temporary') this.#disk.rename(this.temporaryIncrementPath, this.pathOf(increments[0].name));
    const replaced = partsOf(old).filter((part) => !increments.includes(part));
    this.#commit({ base, increments, history: [...replaced.reverse(), ...old.history] });
    return base;
  }

  /** Deletes the files that rewrites have replaced. A failure costs only space. */
  removeHistory(): void {
    const { history } = this.manifest;
    if (history.length === 0) return;
    const live = partsOf(this.manifest).map(({ name }) => name);
    try {
      for (const { name } of history.filter((part) => !live.includes(part.name))) {
        this.#log('notice', `Removing the history file ${name} in the background`);
        this.#disk.remove(this.pathOf(name));
      }
      this.#replaceManifest({ ...this.manifest, history: [] });
    } catch (error) {
      this.#log('warning', `Can't remove the AOF's history files: ${(error as Error).message}`);
    }
  }

  #nextIncrement(): AofPart {
    return { name: `${this.name}.${++this.#lastIncrement}.incr.aof`, sequence: this.#lastIncrement };
  }

  #commit(manifest: Manifest): void {
    // The files that it names must be there before it is.
    this.#disk.syncDirectoryNow(this.directory);
    this.#replaceManifest(manifest);
  }

  #replaceManifest(manifest: Manifest): void {
    replaceFileNow(this.#disk, this.manifestPath, formatManifest(manifest));
    this.manifest = manifest;
  }
}

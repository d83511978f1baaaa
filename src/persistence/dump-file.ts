import { sha256Hex } from '#runtime/hashes';
import { basename, dirname, join } from '#runtime/paths';
import type { Config } from '../engine/config/config.ts';
import { dir } from '../engine/config/core-settings.ts';
import { decodeLatin1, zeroBytes } from '../protocol/bytes.ts';
import type { AofFiles } from './aof/aof-files.ts';
import { type Disk, DiskError, pathPart } from './disk.ts';
import type { Locks } from './locks.ts';
import { dbfilename, rdbSaveIncrementalFsync } from './settings.ts';
import { replaceFile } from './small-files.ts';
import { SnapshotFile } from './snapshot-file.ts';

/** A dump's start has its time and its end has its checksum, so these tell it from any other. */
const FINGERPRINT_BYTES = 4096;

/**
 * dump.rdb, and the note beside the AOF that says which dump the AOF covers. A dump that the note does not name
 * came from elsewhere, and may be newer than the AOF.
 */
export class DumpFile {
  /** The AOF that has every change so far, if there is one. */
  liveAof: () => AofFiles | undefined = () => undefined;
  readonly #disk: Disk;
  readonly #config: Config;
  readonly #locks: Locks;
  /** The dump that this server last wrote or started from. */
  #own: { readonly path: string; readonly fingerprint: string } | undefined = undefined;
  #lastChange: Promise<unknown> = Promise.resolve();

  constructor(disk: Disk, config: Config, locks: Locks) {
    this.#disk = disk;
    this.#config = config;
    this.#locks = locks;
  }

  get path(): string {
    return join(this.#config.of(dir).value, pathPart(this.#config.of(dbfilename).value));
  }

  get exists(): boolean {
    return this.#disk.sizeOf(this.path) !== undefined;
  }

  /** Resolves once no change is under way. */
  get settled(): Promise<unknown> {
    return this.#lastChange;
  }

  /** Claims it at start-up, and removes what killed servers left half written. */
  async claim(): Promise<void> {
    await this.#locks.hold(this.path);
    const directory = dirname(this.path);
    for (const name of this.#disk.list(directory))
      if (/^temp-\d+(?:\.sync)?(.*)$/s.exec(name)?.[1] === this.#temporarySuffix())
        this.#disk.remove(join(directory, name));
  }

  /** A file to `install` later: one for saving, and one for what a master sends. */
  createTemporary(purpose: 'save' | 'sync' = 'save'): SnapshotFile {
    const name = `temp-${this.#disk.processId}${purpose === 'sync' ? '.sync' : ''}${this.#temporarySuffix()}`;
    const syncsAsItGoes = this.#config.of(rdbSaveIncrementalFsync).value;
    return new SnapshotFile(this.#disk, join(dirname(this.path), name), syncsAsItGoes);
  }

  /** Makes a temporary file the dump, durably. If this rejects, the caller discards the file. */
  async install(file: SnapshotFile): Promise<void> {
    const path = join(dirname(file.path), basename(this.path));
    await file.finish();
    await this.#locks.hold(path);
    const fingerprint = await this.#fingerprintOf(file.path);
    await this.#inTurn(async () => {
      // Either dump may be there after a crash, so for a moment the note names both.
      await this.#note(path, (known) => [...known, fingerprint]);
      if (file.isDiscarded) throw new DiskError('It was cancelled');
      this.#disk.rename(file.path, path);
      this.#own = { path, fingerprint };
      await this.#disk.syncDirectory(dirname(path));
      await this.#note(path, () => [fingerprint]);
    });
  }

  async markAsLoaded(): Promise<void> {
    const { path } = this;
    this.#own = { path, fingerprint: await this.#fingerprintOf(path) };
  }

  /** Notes that an AOF which starts from the present data covers this server's dump. */
  noteCoveredBy(aof: AofFiles): Promise<void> {
    return this.#inTurn(async () => {
      const own = this.#own;
      if (own) await this.#note(own.path, () => [own.fingerprint], aof);
    });
  }

  async isForeignTo(aof: AofFiles): Promise<boolean> {
    return this.exists && !this.#readNote(aof, this.path).includes(await this.#fingerprintOf(this.path));
  }

  #temporarySuffix(): string {
    const name = basename(this.path);
    return name === dbfilename.default ? '.rdb' : `-${name}`;
  }

  #inTurn(change: () => Promise<void>): Promise<void> {
    const done = this.#lastChange.then(change);
    this.#lastChange = done.catch(() => {});
    return done;
  }

  async #note(path: string, update: (known: string[]) => string[], aof = this.liveAof()): Promise<void> {
    if (!aof || dirname(aof.directory) !== dirname(path) || this.#disk.sizeOf(aof.directory) === undefined) return;
    await replaceFile(this.#disk, notePath(aof, path), `${update(this.#readNote(aof, path)).join('\n')}\n`);
  }

  #readNote(aof: AofFiles, dumpPath: string): string[] {
    const path = notePath(aof, dumpPath);
    return this.#disk.sizeOf(path) === undefined ? [] : this.#disk.readText(path).trim().split(/\s+/);
  }

  async #fingerprintOf(path: string): Promise<string> {
    const size = this.#disk.sizeOf(path) ?? 0;
    let ends = '';
    const file = this.#disk.open(path, 'read');
    try {
      for (const position of [0, Math.max(0, size - FINGERPRINT_BYTES)]) {
        const bytes = zeroBytes(FINGERPRINT_BYTES);
        ends += decodeLatin1(bytes, 0, await file.read(bytes, position));
      }
    } finally {
      await file.close();
    }
    return `${size}:${sha256Hex(ends)}`;
  }
}

function notePath(aof: AofFiles, dumpPath: string): string {
  return `${aof.pathOf(aof.name)}.covers-${basename(dumpPath)}`;
}

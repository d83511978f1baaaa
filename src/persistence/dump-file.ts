import { basename, dirname, join } from '#runtime/paths';
import type { Config } from '../engine/config/config.ts';
import { dir } from '../engine/config/core-settings.ts';
import type { Engine } from '../engine/engine.ts';
import type { Log } from '../engine/host.ts';
import { encodeLatin1 } from '../protocol/bytes.ts';
import type { AofFiles } from './aof/aof-files.ts';
import { type Disk, DiskError, LockedError, pathPart } from './disk.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { Locks } from './locks.ts';
import { dbfilename, rdbSaveIncrementalFsync } from './settings.ts';
import { replaceFile } from './small-files.ts';
import { SnapshotFile } from './snapshot-file.ts';

export interface DumpFileParts extends Pick<Engine, 'config' | 'log'> {
  readonly disk: Disk;
  readonly locks: Locks;
}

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
  readonly #log: Log;
  /** The dumps that this server wrote or loaded, by their paths. It may replace only these. */
  readonly #fingerprints = new Map<string, string>();
  /** The dump that this server last wrote or started from. */
  #own: { readonly path: string; readonly fingerprint: string } | undefined = undefined;
  #lastChange: Promise<unknown> = Promise.resolve();

  constructor({ config, disk, locks, log }: DumpFileParts) {
    this.#log = log;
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
    try {
      await this.#locks.hold(this.path);
    } catch (error) {
      if (error instanceof LockedError) throw error;
      // A directory that cannot be written can still be loaded from. Every save tries for the lock again.
      return this.#log('warning', `Can't lock ${this.path}, and so can't save it: ${(error as Error).message}`);
    }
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
      const isForeign = await this.#isForeign(path);
      // Either dump may be there after a crash, so for a moment the note names both.
      await this.#note(path, (known) => [...known, fingerprint]);
      if (file.isDiscarded) throw new DiskError('It was cancelled');
      if (isForeign) this.#setAside(path);
      this.#disk.rename(file.path, path);
      this.markAsOwn(path, fingerprint);
      await this.#disk.syncDirectory(dirname(path));
      await this.#note(path, () => [fingerprint]);
    });
  }

  markAsOwn(path: string, fingerprint: string): void {
    this.#own = { path, fingerprint };
    this.#fingerprints.set(path, fingerprint);
  }

  /** Notes that an AOF which starts from the present data covers this server's dump. */
  noteCoveredBy(aof: AofFiles): Promise<void> {
    return this.#inTurn(async () => {
      const own = this.#own;
      if (own) await this.#note(own.path, () => [own.fingerprint], aof);
    });
  }

  /** Resolves to whether the dump was written beside this AOF, in which case it counts as this server's own. */
  async recognizeBy(aof: AofFiles): Promise<boolean> {
    const { path } = this;
    const fingerprint = await this.#fingerprintOf(path).catch(() => undefined);
    if (fingerprint === undefined || !this.#readNote(aof, path).includes(fingerprint)) return false;
    this.markAsOwn(path, fingerprint);
    return true;
  }

  async #isForeign(path: string): Promise<boolean> {
    return Boolean(this.#disk.sizeOf(path)) && (await this.#fingerprintOf(path)) !== this.#fingerprints.get(path);
  }

  /** It may be the only copy of a backup that somebody is trying to restore. */
  #setAside(path: string): void {
    let number = 1;
    while (this.#disk.sizeOf(`${path}.kept-${number}`) !== undefined) number++;
    this.#disk.rename(path, `${path}.kept-${number}`);
    this.#disk.syncDirectoryNow(dirname(path));
    this.#log('warning', `This server neither wrote nor loaded ${path}, and has kept it as ${path}.kept-${number}`);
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
    await replaceFile(
      this.#disk,
      notePath(aof, path),
      encodeLatin1(`${update(this.#readNote(aof, path)).join('\n')}\n`),
    );
  }

  #readNote(aof: AofFiles, dumpPath: string): string[] {
    const path = notePath(aof, dumpPath);
    return this.#disk.sizeOf(path) === undefined ? [] : this.#disk.readText(path).trim().split(/\s+/);
  }

  async #fingerprintOf(path: string): Promise<string> {
    const size = this.#disk.sizeOf(path) ?? 0;
    const file = this.#disk.open(path, 'read');
    return await fingerprintOf(file, size).finally(() => file.close());
  }
}

function notePath(aof: AofFiles, dumpPath: string): string {
  return `${aof.pathOf(aof.name)}.covers-${basename(dumpPath)}`;
}

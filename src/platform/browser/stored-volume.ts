import { DiskError, LockedError } from '../../persistence/disk.ts';
import { blocksOf, IndexedStore, type ObjectStore } from './indexed-db.ts';
import { BLOCK_BYTES, MemoryFile } from './memory-file.ts';
import { DIRECTORY, Volume } from './volume.ts';
import { claim } from './web-lock.ts';

// The database `respite:<root>` holds:
//   'catalog'            -> Catalog
//   [fileId, blockIndex] -> the bytes of that block
type Catalog = { readonly path: string; readonly fileId?: number; readonly size?: number }[];

const CATALOG = 'catalog';

/**
 * A volume that IndexedDB has a copy of. Each transaction brings the copy up to the volume's state at one moment,
 * so a page that ends at any point leaves what a killed process would.
 */
export class StoredVolume extends Volume {
  /** Told if the storage refuses a change. Nothing is stored after that. */
  onFailure: (error: Error) => void = () => {};
  readonly #store: IndexedStore;
  readonly #unlock: () => Promise<void>;
  /** The files that the storage has, or is being given. */
  #fileIds = new Map<MemoryFile, number>();
  #lastFileId = 0;
  /** The newest transaction, until it has succeeded. */
  #saving: Promise<void> | undefined;
  /** Whether that transaction has yet to begin, and so will take in any further change. */
  #isGathering = false;
  #wantsSync = false;

  private constructor(root: string, store: IndexedStore, unlock: () => Promise<void>) {
    super(root);
    this.#store = store;
    this.#unlock = unlock;
  }

  static async open(root: string): Promise<StoredVolume> {
    const name = `respite:${root}`;
    const fail = (cause: Error): never => {
      throw new DiskError(`Can't open ${root} in the browser's storage: ${cause.message}`, { cause });
    };
    const unlock = await claim(name).catch(fail);
    if (!unlock) throw new LockedError(root, {});
    let store: IndexedStore | undefined;
    try {
      store = await IndexedStore.open(name);
      return await new StoredVolume(root, store, unlock).#load();
    } catch (cause) {
      store?.close();
      await unlock();
      return fail(cause as Error);
    }
  }

  /** Resolves once the changes so far would outlive the page. Undefined if they would already. */
  get saving(): Promise<void> | undefined {
    return this.#saving;
  }

  override changed(): void {
    if (this.#isGathering) return;
    this.#isGathering = true;
    const saving = Promise.resolve(this.#saving).then(async () => {
      await this.#save();
      if (this.#saving === saving) this.#saving = undefined;
    });
    this.#saving = saving;
    saving.catch((error: Error) => this.onFailure(error));
  }

  override async sync(): Promise<void> {
    this.#wantsSync = true;
    this.changed();
    await this.#saving;
  }

  async close(): Promise<void> {
    try {
      while (this.#saving) await this.#saving;
    } finally {
      this.#store.close();
      await this.#unlock();
    }
  }

  async #load(): Promise<this> {
    const catalog = ((await this.#store.read((store) => store.get(CATALOG))) ?? []) as Catalog;
    for (const { path, fileId, size } of catalog) {
      if (fileId === undefined) {
        this.entries.set(path, DIRECTORY);
        continue;
      }
      const file = new MemoryFile();
      for (const block of await this.#store.read((store) => store.getAll(blocksOf(fileId))))
        file.append(block as Uint8Array);
      if (file.size !== size) throw new Error(`${path} has ${file.size} of its ${size} bytes`);
      file.storedBytes = size;
      this.entries.set(path, file);
      this.#fileIds.set(file, fileId);
      this.#lastFileId = Math.max(this.#lastFileId, fileId);
    }
    return this;
  }

  async #save(): Promise<void> {
    const isSynced = this.#wantsSync;
    this.#isGathering = this.#wantsSync = false;
    try {
      await this.#store.write(isSynced, (store) => this.#writeChanges(store));
    } catch (cause) {
      const { message, name } = cause as Error;
      throw new DiskError(`The browser's storage refused a write to ${this.root}: ${message || name}`, { cause });
    }
  }

  #writeChanges(store: ObjectStore): void {
    const oldIds = this.#fileIds;
    const catalog: Catalog = [];
    this.#fileIds = new Map();
    for (const [path, entry] of this.entries) {
      if (entry === DIRECTORY) {
        catalog.push({ path });
        continue;
      }
      // A file that was cut short is stored anew, under another ID.
      const oldId = entry.storedBytes > 0 ? oldIds.get(entry) : undefined;
      const fileId = oldId ?? ++this.#lastFileId;
      writeBlocks(store, fileId, entry, oldId === undefined ? 0 : entry.storedBytes);
      this.#fileIds.set(entry, fileId);
      catalog.push({ path, fileId, size: entry.size });
    }
    for (const [file, fileId] of oldIds) if (this.#fileIds.get(file) !== fileId) store.delete(blocksOf(fileId));
    store.put(catalog, CATALOG);
  }
}

function writeBlocks(store: ObjectStore, fileId: number, file: MemoryFile, from: number): void {
  if (from === file.size) return;
  for (let index = Math.floor(from / BLOCK_BYTES); index < file.blocks.length; index++)
    store.put(file.blocks[index].slice(0, file.size - index * BLOCK_BYTES), [fileId, index]);
  file.storedBytes = file.size;
}

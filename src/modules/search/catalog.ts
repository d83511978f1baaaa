import type { Engine } from '../../engine/engine.ts';
import { CommandError } from '../../protocol/command-error.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import { Cursors } from './aggregate/cursors.ts';
import { shown } from './arg-reader.ts';
import { Dictionaries } from './dictionaries.ts';
import { END } from './index/numbering.ts';
import { SearchIndex } from './index/search-index.ts';
import type { Definition } from './schema/definition.ts';
import { spellDefinition } from './schema/grammar.ts';
import type { Schema } from './schema/schema.ts';
import { unlessRefused } from './unless-refused.ts';
import { Upkeep, type UpkeepParts } from './upkeep.ts';

export type CatalogParts = UpkeepParts & Pick<Engine, 'clock' | 'effects' | 'heap' | 'identity' | 'timer'>;

// What the JavaScript heap holds for each, besides its text.
const INDEX_BYTES = 8 * 1024;
const FIELD_BYTES = 2048;
const WORD_BYTES = 512;
/** A compiled filter or path, for each of its bytes. */
const COMPILED_BYTES = 128;

export function heapBytesOfWords(words: readonly string[]): number {
  return words.reduce((bytes, word) => bytes + WORD_BYTES + 2 * word.length, 0);
}

export function heapBytesOfDefinition(definition: Definition): number {
  const { fields, filter = '', keyType } = definition;
  const pathBytes = keyType === 'JSON' ? fields.reduce((bytes, { identifier }) => bytes + identifier.length, 0) : 0;
  const compiledBytes = (filter.length + pathBytes) * COMPILED_BYTES;
  return INDEX_BYTES + fields.length * FIELD_BYTES + compiledBytes + heapBytesOfWords(spellDefinition(definition));
}

/** All that the query engine has in one server. Its methods claim the heap unchecked: a command asks for room first. */
export class Catalog {
  readonly indexes = new Map<string, SearchIndex>();
  readonly aliases = new Map<string, SearchIndex>();
  readonly cursors = new Cursors();
  readonly dictionaries: Dictionaries;
  readonly upkeep: Upkeep;
  readonly #parts: CatalogParts;
  #isCounted = false;

  constructor(parts: CatalogParts) {
    this.#parts = parts;
    this.dictionaries = new Dictionaries(parts.heap);
    this.upkeep = new Upkeep(parts);
    parts.keyspace.compactions.push(() => this.#compact());
    parts.keyspace.gate.flushed.listen((dbIndexes) => {
      if (!dbIndexes.includes(0)) return;
      for (const index of this.indexes.values()) this.drop(index);
      this.dictionaries.clear();
    });
  }

  /** By its name or an alias. */
  find(name: string): SearchIndex | undefined {
    return this.indexes.get(name) ?? this.aliases.get(name);
  }

  expect(name: string): SearchIndex {
    const index = this.find(name);
    // Redis has had both texts, and clients look for either.
    if (!index) throw new CommandError(`Unknown index name ${shown(name)}: no such index`);
    return index;
  }

  aliasesOf(index: SearchIndex): string[] {
    return [...this.aliases].flatMap(([alias, target]) => (target === index ? alias : []));
  }

  /** Has the running command propagated, and counted towards the next save. */
  changed(): void {
    this.#parts.keyspace.gate.dirty++;
  }

  create(schema: Schema, scans: boolean): SearchIndex {
    const { clock, keyspace, memory, timer } = this.#parts;
    const index = new SearchIndex(schema, keyspace, timer);
    index.lastUsedMs = clock.nowMs();
    this.claim(index, heapBytesOfDefinition(schema.definition));
    this.indexes.set(index.name, index);
    this.upkeep.add(index);
    if (scans) this.upkeep.scan(index);
    if (!this.#isCounted) memory.countedBuffers.push(() => this.cursors.bytes);
    this.#isCounted = true;
    this.#followTime();
    return index;
  }

  claim(index: SearchIndex, heapBytes: number): void {
    this.#parts.heap.claimUnchecked(heapBytes);
    index.heapBytes += heapBytes;
  }

  addSynonym(index: SearchIndex, group: string, word: string): void {
    if (!index.synonyms.has(group, word)) this.claim(index, heapBytesOfWords([group, word]));
    index.synonyms.add(group, word);
  }

  setAlias(alias: string, index: SearchIndex): void {
    if (!this.aliases.has(alias)) this.#parts.heap.claimUnchecked(heapBytesOfWords([alias]));
    this.aliases.set(alias, index);
  }

  deleteAlias(alias: string): void {
    if (this.aliases.delete(alias)) this.#parts.heap.release(heapBytesOfWords([alias]));
  }

  drop(index: SearchIndex): void {
    for (const alias of this.aliasesOf(index)) this.deleteAlias(alias);
    this.indexes.delete(index.name);
    this.cursors.deleteWhere(({ options }) => options.index === index);
    this.upkeep.delete(index);
    this.#parts.heap.release(index.heapBytes);
    this.#followTime();
  }

  /** Deletes the keys of an index that is up to date, and propagates each. It must be dropped next. */
  deleteKeysOf({ contents: { documents } }: SearchIndex): void {
    const { effects, keyspace } = this.#parts;
    for (let document = documents.firstFrom(1); document !== END; document = documents.firstFrom(document + 1)) {
      const key = documents.keyOf(document).copy();
      if (keyspace.databases[0].delete(key)) effects.also(0, ['DEL', key]);
    }
  }

  #followTime(): void {
    const { tick, timeJumped } = this.#parts.background;
    tick.toggle(this.#onTick, this.indexes.size > 0);
    timeJumped.toggle(this.#onTimeJumped, this.indexes.size > 0);
  }

  readonly #onTick = (): void => this.#expireIdle({ waitsForScans: true });

  /** What a move of the clock makes due has happened when it returns, however long that takes. */
  readonly #onTimeJumped = (): void => this.#expireIdle({ waitsForScans: false });

  #expireIdle({ waitsForScans }: { waitsForScans: boolean }): void {
    const { clock, keyspace } = this.#parts;
    const nowMs = clock.nowMs();
    this.cursors.deleteWhere(({ lastReadMs, options }) => nowMs - lastReadMs > options.maxIdleMs);
    for (const index of this.indexes.values()) {
      const { idleSeconds = Infinity } = index.schema.definition;
      const isDue = nowMs - index.lastUsedMs > idleSeconds * 1000 && !(waitsForScans && index.isScanning);
      // A replica waits for its master's word.
      if (isDue && keyspace.gate.expiryMode === 'delete' && !this.#parts.identity.isReplica())
        this.#expire(index, nowMs);
    }
  }

  #expire(index: SearchIndex, nowMs: number): void {
    if (!unlessRefused(() => this.upkeep.catchUp(index, nowMs))) return;
    this.deleteKeysOf(index);
    this.drop(index);
    this.changed();
    this.#parts.effects.also(0, ['FT.DROPINDEX', index.name]);
  }

  *#compact(): Walk {
    for (const index of [...this.indexes.values()]) yield* index.compact();
  }
}

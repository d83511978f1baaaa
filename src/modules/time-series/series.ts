import type { Int64 } from '../../protocol/integer.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../../structures/arena/arena.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import * as keyEntry from '../../structures/entries/key-entry.ts';
import * as byteString from '../../structures/strings/byte-string.ts';
import type { Digest } from '../../values/digest.ts';
import { Value } from '../../values/value.ts';
import { DUPLICATE_POLICIES, type DuplicatePolicy, type SeriesOptions } from './options.ts';
import { CHUNK_TREE_WORDS, type ChunkTree, prefetchLastChunks } from './storage/chunk-tree.ts';
import { postingBytes } from './storage/label-index.ts';
import { type Label, packLabels, unpackLabels } from './storage/labels.ts';
import { NEXT_RULE, Rule, type RuleShape } from './storage/rule.ts';
import { later, minus } from './storage/timestamps.ts';
import { workspaceOf } from './workspace.ts';

// The root of a series:
//
//     | chunk tree | retention: 8 | ignored time: 8 | ignored value: 8 | serial number in the label index: 8 |
//     | is compressed: 4 | duplicate policy: 4 | first rule: 4 | labels: 4 | source's name: 4 | its key's entry: 4 |

const RETENTION = CHUNK_TREE_WORDS;
const IGNORED_TIME = RETENTION + 2;
const IGNORED_VALUE = RETENTION + 4;
const SERIAL = RETENTION + 6;
const IS_COMPRESSED = RETENTION + 8;
const POLICY = RETENTION + 9;
const RULES = RETENTION + 10;
const LABELS = RETENTION + 11;
const SOURCE = RETENTION + 12;
const ENTRY = RETENTION + 13;
const ROOT_BYTES = 4 * (ENTRY + 1);

/** The name under which the series at a root was last stored. Undefined once it is being freed. */
export function nameAt(arena: Arena, root: Pointer): Slice | undefined {
  const entry = arena.getPointer(root, ENTRY);
  return entry === NULL ? undefined : keyEntry.key(arena, entry, new Slice());
}

export function prefetchSeries(arena: Arena, roots: Int32Array, count: number): void {
  arena.touchAll(roots, count, RULES);
  prefetchLastChunks(arena, roots, count);
}

/** A time series: its samples, options, labels, and its ends of compaction rules. */
export class Series extends Value {
  declare readonly reads:
    | ('workspace' | 'root' | 'name' | 'chunks' | 'options' | 'labels' | 'source' | 'firstRule' | 'rules')
    | ('lastTime' | 'lastValue' | 'horizon' | 'forEach');
  readonly encoding = 'raw';
  readonly isSpent = false;
  readonly workspace = workspaceOf(this.cell.arena);

  get root(): Pointer {
    return this.cell.pointer;
  }

  get name(): Slice {
    return keyEntry.key(this.cell.arena, this.cell.entry, new Slice());
  }

  get chunks(): ChunkTree {
    const isCompressed = this.cell.arena.getInt(this.root, IS_COMPRESSED) === 1;
    return isCompressed ? this.workspace.compressedChunks : this.workspace.plainChunks;
  }

  /** With the samples past the retention, which stay until their whole chunk is. */
  get length(): number {
    return this.chunks.sampleCount(this.root);
  }

  /** -1 without samples. */
  get lastTime(): Int64 {
    const { chunks } = this;
    const last = chunks.last(this.root);
    return last === NULL ? -1 : chunks.layout.lastTime(last);
  }

  /** 0 without samples. */
  get lastValue(): number {
    const { chunks } = this;
    const last = chunks.last(this.root);
    return last === NULL ? 0 : chunks.layout.lastValue(last);
  }

  /** The earliest time within the retention. */
  get horizon(): Int64 {
    const retentionMs = this.cell.arena.getInt64(this.root, RETENTION);
    return retentionMs === 0 ? 0 : later(0, minus(this.lastTime, retentionMs));
  }

  get duplicatePolicy(): DuplicatePolicy {
    return DUPLICATE_POLICIES[this.cell.arena.getInt(this.root, POLICY)];
  }

  get options(): SeriesOptions {
    const { arena, pointer: root } = this.cell;
    return {
      retentionMs: arena.getInt64(root, RETENTION),
      isCompressed: arena.getInt(root, IS_COMPRESSED) === 1,
      chunkBytes: this.chunks.chunkSize(root),
      duplicatePolicy: this.duplicatePolicy,
      ignoredTimeMs: arena.getInt64(root, IGNORED_TIME),
      ignoredValue: arena.getDouble(root, IGNORED_VALUE),
    };
  }

  /** The encoding must not change while there are samples. */
  set options(options: SeriesOptions) {
    const { arena, pointer: root } = this.cell;
    arena.setInt64(root, RETENTION, options.retentionMs);
    arena.setInt(root, IS_COMPRESSED, options.isCompressed ? 1 : 0);
    this.chunks.setChunkSize(root, options.chunkBytes);
    arena.setInt(root, POLICY, DUPLICATE_POLICIES.indexOf(options.duplicatePolicy));
    arena.setInt64(root, IGNORED_TIME, options.ignoredTimeMs);
    arena.setDouble(root, IGNORED_VALUE, options.ignoredValue);
  }

  get labels(): readonly Label[] {
    const packed = this.#text(LABELS);
    return packed ? unpackLabels(packed) : [];
  }

  set labels(labels: readonly Label[]) {
    const { labelIndex } = this.workspace;
    if (labels.length > 0) this.cell.arena.demand(3 * postingBytes(labels));
    labelIndex.remove(this.labels, this.#serial);
    this.#setText(LABELS, labels.length > 0 ? packLabels(labels) : undefined);
    labelIndex.add(labels, this.#serial, this.root);
  }

  /** The key whose rule last wrote here. links.ts says whether it still does. */
  get source(): Slice | undefined {
    return this.#text(SOURCE);
  }

  set source(key: Slice | undefined) {
    this.#setText(SOURCE, key);
  }

  get firstRule(): Rule | undefined {
    return Rule.at(this.cell.arena, this.root, RULES);
  }

  *rules(): Generator<Rule> {
    for (let rule = this.firstRule; rule; rule = rule.next) yield rule;
  }

  addRule(destination: Slice, shape: RuleShape): Rule {
    const { arena } = this.cell;
    arena.demand(destination.length);
    const rule = Rule.create(arena, destination, shape);
    const last = [...this.rules()].at(-1);
    arena.setPointer(last?.pointer ?? this.root, last ? NEXT_RULE : RULES, rule.pointer);
    return rule;
  }

  keepRules(accepts: (rule: Rule) => boolean): void {
    const { arena } = this.cell;
    let [owner, word] = [this.root, RULES];
    for (const rule of [...this.rules()]) {
      if (accepts(rule)) {
        [owner, word] = [rule.pointer, NEXT_RULE];
      } else {
        arena.setPointer(owner, word, rule.next?.pointer ?? NULL);
        rule.free();
      }
    }
  }

  /** Whether the IGNORE option drops a sample that is no earlier than the last. */
  ignores(time: Int64, value: number): boolean {
    const { arena, pointer: root } = this.cell;
    return (
      this.length > 0 &&
      minus(time, this.lastTime) <= arena.getInt64(root, IGNORED_TIME) &&
      Math.abs(value - this.lastValue) <= arena.getDouble(root, IGNORED_VALUE)
    );
  }

  /** Adds a sample after all others. */
  append(time: Int64, value: number): void {
    const { chunks, root } = this;
    if (chunks.append(root, time, value)) chunks.dropBefore(root, this.horizon);
  }

  /** Visits the samples from a time on. `visit` must not use a series. */
  forEach(from: Int64, visit: (time: Int64, value: number) => void): void {
    const { chunks, root } = this;
    for (let chunk = chunks.chunkFor(root, from); chunk !== NULL; chunk = chunks.next(root, chunk)) {
      const samples = chunks.read(chunk);
      for (let i = samples.rank(from); i < samples.length; i++) visit(samples.timeAt(i), samples.values[i]);
    }
  }

  /** Call it whenever the series has got another entry, so that the label index leads to its key. */
  noteEntry(): void {
    this.cell.arena.setPointer(this.root, ENTRY, this.cell.entry);
  }

  initialize(): void {
    this.cell.pointer = this.cell.arena.allocateZeroed(ROOT_BYTES);
    this.cell.arena.setDouble(this.root, SERIAL, this.workspace.labelIndex.newSerial());
    this.noteEntry();
  }

  /** A copy takes part in no rule. */
  copyTo(target: Series): void {
    target.options = this.options;
    target.labels = this.labels;
    this.chunks.copy(this.root, target.root);
  }

  addTo(digest: Digest): void {
    digest.mix(Object.values(this.options).join()).mix(packLabels(this.labels));
    digest.mix(this.source ?? '');
    for (const rule of this.rules()) {
      const result = rule.summary(this.workspace.summary).result(rule.aggregator);
      digest.mix(rule.destination).mix([rule.aggregator, rule.duration, rule.alignment, rule.openStart, result].join());
    }
    this.forEach(0, (time, value) => digest.mix(`${time} ${value}`));
  }

  memoryBytes(): number {
    let bytes = ROOT_BYTES + this.chunks.memoryBytes(this.root) + postingBytes(this.labels);
    for (const word of [LABELS, SOURCE]) bytes += this.#text(word)?.length ?? 0;
    for (const rule of this.rules()) bytes += rule.memoryBytes;
    return bytes;
  }

  compact(): Walk | undefined {
    this.cell.relocate();
    this.noteEntry();
    const { arena, pointer: root } = this.cell;
    for (const word of [LABELS, SOURCE]) if (arena.getPointer(root, word) !== NULL) arena.relocateAt(root, word);
    Rule.relocateAll(arena, root, RULES);
    this.workspace.labelIndex.relocate(this.labels, this.#serial, root);
    const time = this.chunks.relocateAfter(root, undefined);
    return this.chunks.chunkCount(root) > 1 ? this.#compactAfter(time) : undefined;
  }

  dispose(steps: number): boolean {
    const { chunks, root } = this;
    this.cell.arena.setPointer(root, ENTRY, NULL);
    this.labels = [];
    this.source = undefined;
    this.keepRules(() => false);
    chunks.dropBefore(root, undefined, steps);
    if (chunks.chunkCount(root) > 0) return false;
    this.cell.arena.free(root);
    return true;
  }

  *#compactAfter(start: Int64 | undefined): Walk {
    for (let time = start; time !== undefined; yield) time = this.chunks.relocateAfter(this.root, time);
  }

  get #serial(): number {
    return this.cell.arena.getDouble(this.root, SERIAL);
  }

  #text(word: number): Slice | undefined {
    const text = this.cell.arena.getPointer(this.root, word);
    return text === NULL ? undefined : byteString.read(this.cell.arena, text, new Slice());
  }

  #setText(word: number, text: Slice | undefined): void {
    const { arena, pointer: root } = this.cell;
    const old = arena.getPointer(root, word);
    arena.setPointer(root, word, text ? byteString.create(arena, text) : NULL);
    if (old !== NULL) arena.free(old);
  }
}

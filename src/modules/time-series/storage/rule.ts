import type { Int64 } from '../../../protocol/integer.ts';
import { Slice } from '../../../protocol/slice.ts';
import type { Arena } from '../../../structures/arena/arena.ts';
import { NULL, type Pointer, wordOffset } from '../../../structures/arena/pointer.ts';
import * as byteString from '../../../structures/strings/byte-string.ts';
import { AGGREGATORS, type Aggregator } from '../aggregators.ts';
import { SUMMARY_DOUBLES, Summary } from '../query/summary.ts';
import type { Buckets } from './timestamps.ts';

// A series' compaction rules are a chain. Each has the summary of its open bucket, the one that is still filling.
//
//     | next rule: 4 | destination's name: 4 | aggregator: 4 | unused: 4 |
//     | duration: 8 | alignment: 8 | the open bucket's start, or -1: 8 | summary |

export const NEXT_RULE = 0;
const DESTINATION = 1;
const AGGREGATOR = 2;
const DURATION = 4;
const ALIGNMENT = 6;
const OPEN_START = 8;
const SUMMARY = 10;
const RULE_BYTES = 4 * SUMMARY + 8 * SUMMARY_DOUBLES;

export const MAX_RULES = 1000;

export interface RuleShape extends Buckets {
  readonly aggregator: Aggregator;
}

/** A view of one rule. */
export class Rule implements RuleShape {
  declare readonly reads: 'aggregator' | 'duration' | 'alignment' | 'destination' | 'openStart' | 'summary' | 'next';
  readonly pointer: Pointer;
  readonly #arena: Arena;

  constructor(arena: Arena, pointer: Pointer) {
    this.#arena = arena;
    this.pointer = pointer;
  }

  /** The caller has reserved the memory. */
  static create(arena: Arena, destination: Slice, { aggregator, duration, alignment }: RuleShape): Rule {
    const pointer = arena.allocateZeroed(RULE_BYTES);
    arena.setPointer(pointer, DESTINATION, byteString.create(arena, destination));
    arena.setInt(pointer, AGGREGATOR, AGGREGATORS.indexOf(aggregator));
    arena.setInt64(pointer, DURATION, duration);
    arena.setInt64(pointer, ALIGNMENT, alignment);
    const rule = new Rule(arena, pointer);
    rule.open(undefined, new Summary());
    return rule;
  }

  /** The rule that a field points at. */
  static at(arena: Arena, owner: Pointer, word: number): Rule | undefined {
    const pointer = arena.getPointer(owner, word);
    return pointer === NULL ? undefined : new Rule(arena, pointer);
  }

  get next(): Rule | undefined {
    return Rule.at(this.#arena, this.pointer, NEXT_RULE);
  }

  get aggregator(): Aggregator {
    return AGGREGATORS[this.#arena.getInt(this.pointer, AGGREGATOR)];
  }

  get duration(): Int64 {
    return this.#arena.getInt64(this.pointer, DURATION);
  }

  get alignment(): Int64 {
    return this.#arena.getInt64(this.pointer, ALIGNMENT);
  }

  get destination(): Slice {
    return byteString.read(this.#arena, this.#name, new Slice());
  }

  set destination(key: Slice) {
    this.#arena.setPointer(this.pointer, DESTINATION, byteString.assign(this.#arena, this.#name, key));
  }

  /** Undefined until the rule has seen a sample. It is never negative. */
  get openStart(): Int64 | undefined {
    const start = this.#arena.getInt64(this.pointer, OPEN_START);
    return start < 0 ? undefined : start;
  }

  get memoryBytes(): number {
    return RULE_BYTES + this.#arena.sizeOf(this.#name);
  }

  summary(into: Summary): Summary {
    return into.load(this.#arena.doubles(this.pointer), (wordOffset(this.pointer) + SUMMARY) >> 1);
  }

  open(start: Int64 | undefined, summary: Summary): void {
    this.#arena.setInt64(this.pointer, OPEN_START, start ?? -1);
    summary.store(this.#arena.doubles(this.pointer), (wordOffset(this.pointer) + SUMMARY) >> 1);
  }

  /** Relocates the chain that a field points at. */
  static relocateAll(arena: Arena, root: Pointer, firstWord: number): void {
    for (let owner = root, word = firstWord; arena.getPointer(owner, word) !== NULL; word = NEXT_RULE) {
      owner = arena.relocateAt(owner, word);
      arena.relocateAt(owner, DESTINATION);
    }
  }

  free(): void {
    this.#arena.free(this.#name);
    this.#arena.free(this.pointer);
  }

  get #name(): Pointer {
    return this.#arena.getPointer(this.pointer, DESTINATION);
  }
}

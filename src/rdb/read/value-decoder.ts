import { parseDouble } from '../../protocol/double.ts';
import type { Int64 } from '../../protocol/integer.ts';
import { Slice } from '../../protocol/slice.ts';
import { TypeId } from '../../values/value.ts';
import {
  BLOOM_MODULE_ID,
  Container,
  ModuleTag,
  moduleName,
  NEWEST_REDIS_VERSION,
  RdbType,
  VALKEY_TIMED_HASH,
  VALKEY_VERSION,
} from '../codes.ts';
import { demand, RdbError } from '../rdb-error.ts';
import type { RdbInput } from './input.ts';
import { CheckedListpack, walkIntset, ziplistElements, zipmapElements } from './packed.ts';
import type { Step, Steps, ValueSink } from './sink.ts';
import { counted, streamSteps } from './stream-steps.ts';

const MAX_FIELD_EXPIRY_MS = 2 ** 48 - 1;
/** A score in text has its length in one byte, or one of these in its place. */
const SPECIAL_SCORES: Readonly<Record<number, number>> = { 253: Number.NaN, 254: Infinity, 255: -Infinity };

/** How one RDB type is read: in a single step, or in many. */
export interface ValueReader {
  readonly typeId: number;
  steps(sink: ValueSink): Iterable<Step>;
}

/** Decodes every type but strings, in all their encodings. */
export class ValueDecoder {
  readonly #input: RdbInput;
  readonly #pack = new CheckedListpack();
  readonly #readers: (ValueReader | undefined)[] = [];

  constructor(input: RdbInput, version: number) {
    this.#input = input;
    this.#addLists();
    this.#addSets();
    this.#addSortedSets();
    this.#addHashes();
    if (version === VALKEY_VERSION) this.#addValkeyTimedHashes();
    else this.#addTimedHashes();
    const streamTypes: number[] = [RdbType.stream, RdbType.streamWithCounts, RdbType.streamWithActiveTimes];
    if (version === NEWEST_REDIS_VERSION) streamTypes.push(RdbType.streamWithProducers);
    for (const type of streamTypes)
      this.#readers[type] = { typeId: TypeId.stream, steps: (sink) => streamSteps(input, type, sink) };
    this.#readers[RdbType.module] = { typeId: TypeId.bloom, steps: (sink) => this.#bloomSteps(sink) };
  }

  readerFor(rdbType: number): ValueReader {
    const reader = this.#readers[rdbType];
    if (!reader) throw new RdbError(`unknown type ${rdbType}`);
    return reader;
  }

  /** A type that is a count, and then so many elements or nodes. */
  #addCounted(rdbType: number, typeId: number, read: (sink: ValueSink) => void): void {
    this.#readers[rdbType] = { typeId, steps: (sink) => counted(this.#input, () => read(sink), sink) };
  }

  /** A type that is read in one step. */
  #addPacked(rdbType: number, typeId: number, read: (sink: ValueSink) => void): void {
    this.#readers[rdbType] = { typeId, steps: (sink) => [() => read(sink)] };
  }

  /** Opens a listpack, and returns whether its elements are still to be reported. */
  #offer(bytes: Slice, sink: ValueSink): boolean {
    const { isCanonical, count } = this.#pack.open(bytes);
    return count > 0 && !(isCanonical && sink.adoptListpack?.(bytes, count));
  }

  #addLists(): void {
    const input = this.#input;
    const pack = this.#pack;
    const readZiplist = (sink: ValueSink): void => {
      for (const element of ziplistElements(input.string())) sink.listElement(element);
    };
    this.#addCounted(RdbType.list, TypeId.list, (sink) => sink.listElement(input.string()));
    this.#addPacked(RdbType.listZiplist, TypeId.list, readZiplist);
    this.#addCounted(RdbType.quicklistOfZiplists, TypeId.list, readZiplist);
    this.#addCounted(RdbType.quicklist, TypeId.list, (sink) => {
      const container = input.length();
      if (container === Container.plain) return sink.listElement(input.string());
      demand(container === Container.listpack, 'unknown kind of quicklist node');
      if (this.#offer(input.string(), sink)) while (!pack.isAtEnd) sink.listElement(pack.next());
    });
  }

  #addSets(): void {
    const input = this.#input;
    const pack = this.#pack;
    const digits = new Slice();
    this.#addCounted(RdbType.set, TypeId.set, (sink) => sink.setMember(input.string()));
    this.#addPacked(RdbType.setListpack, TypeId.set, (sink) => {
      if (this.#offer(input.string(), sink)) while (!pack.isAtEnd) sink.setMember(pack.next());
    });
    this.#addPacked(RdbType.intset, TypeId.set, (sink) => {
      const intset = input.string();
      const count = walkIntset(intset);
      if (!sink.adoptIntset?.(intset, count))
        walkIntset(intset, (member) => sink.setMember(digits.pointAtInteger(member)));
    });
  }

  #addSortedSets(): void {
    const input = this.#input;
    const pack = this.#pack;
    this.#addCounted(RdbType.zset, TypeId.zset, (sink) =>
      sink.scoredMember(input.string(), checkedScore(input.double())),
    );
    this.#addCounted(RdbType.zsetWithTextScores, TypeId.zset, (sink) => {
      const member = input.string(0);
      const length = input.byte();
      sink.scoredMember(member, checkedScore(SPECIAL_SCORES[length] ?? parseDouble(input.raw(length, 1))));
    });
    this.#addPacked(RdbType.zsetZiplist, TypeId.zset, (sink) =>
      inPairs(ziplistElements(input.string()), (member, score) =>
        sink.scoredMember(member, checkedScore(parseDouble(score))),
      ),
    );
    this.#addPacked(RdbType.zsetListpack, TypeId.zset, (sink) => {
      if (!this.#offer(input.string(), sink)) return;
      while (!pack.isAtEnd) sink.scoredMember(pack.next(0), checkedScore(parseDouble(pack.next(1))));
    });
  }

  #addHashes(): void {
    const input = this.#input;
    const pack = this.#pack;
    this.#addCounted(RdbType.hash, TypeId.hash, (sink) => sink.hashField(input.string(0), input.string(1), undefined));
    for (const [rdbType, elementsOf] of [
      [RdbType.hashZipmap, zipmapElements],
      [RdbType.hashZiplist, ziplistElements],
    ] as const) {
      this.#addPacked(rdbType, TypeId.hash, (sink) =>
        inPairs(elementsOf(input.string()), (field, value) => sink.hashField(field, value, undefined)),
      );
    }
    this.#addPacked(RdbType.hashListpack, TypeId.hash, (sink) => {
      if (this.#offer(input.string(), sink))
        while (!pack.isAtEnd) sink.hashField(pack.next(0), pack.next(1), undefined);
    });
  }

  /** In all of these, 0 stands for no TTL. The released forms start with the earliest expiry time. */
  #addTimedHashes(): void {
    const input = this.#input;
    const pack = this.#pack;
    const readField = (sink: ValueSink, originMs: number): void => {
      const time = input.length();
      sink.hashField(input.string(0), input.string(1), time === 0 ? undefined : checkedExpiry(originMs + time));
    };
    const readTriples = (sink: ValueSink): void => {
      for (pack.open(input.string()); !pack.isAtEnd; )
        sink.hashField(pack.next(0), pack.next(1), checkedExpiry(pack.nextInteger()) || undefined);
    };
    this.#addCounted(RdbType.earlyTimedHash, TypeId.hash, (sink) => readField(sink, 0));
    this.#addPacked(RdbType.earlyTimedHashListpack, TypeId.hash, readTriples);
    this.#addPacked(RdbType.timedHashListpack, TypeId.hash, (sink) => {
      input.int64();
      readTriples(sink);
    });
    this.#readers[RdbType.timedHash] = {
      typeId: TypeId.hash,
      *steps(sink): Steps {
        let originMs = 0;
        yield () => {
          originMs = Number(input.int64()) - 1;
        };
        yield* counted(input, () => readField(sink, originMs), sink);
      },
    };
  }

  #addValkeyTimedHashes(): void {
    const input = this.#input;
    this.#addCounted(VALKEY_TIMED_HASH, TypeId.hash, (sink) => {
      const field = input.string(0);
      const value = input.string(1);
      const time = input.int64();
      sink.hashField(field, value, time === -1 ? undefined : checkedExpiry(time));
    });
  }

  *#bloomSteps(sink: ValueSink): Steps {
    const input = this.#input;
    const tagged = (tag: number): RdbInput => {
      demand(input.length() === tag, 'corrupt Bloom filter');
      return input;
    };
    yield () => {
      const id = BigInt(input.unsigned());
      demand(id === BLOOM_MODULE_ID, `value of the unknown module type '${moduleName(id)}'`);
      const errorRate = tagged(ModuleTag.double).double();
      const [capacity, expansion, itemCount] = [0, 1, 2].map(() => tagged(ModuleTag.unsigned).length());
      demand(errorRate > 0 && errorRate < 1 && capacity > 0, 'corrupt Bloom filter');
      demand(Math.max(capacity, expansion) < 2 ** 31, 'corrupt Bloom filter');
      sink.bloomFilter({ errorRate, capacity, expansion }, itemCount);
    };
    for (let tag: number = ModuleTag.string; tag !== ModuleTag.end; ) {
      yield () => {
        const next = input.length();
        demand(next === ModuleTag.string || next === ModuleTag.end, 'corrupt Bloom filter');
        if (next === ModuleTag.string) sink.bloomLayer(input.string());
        tag = next;
      };
    }
  }
}

function inPairs(elements: readonly Slice[], visit: (first: Slice, second: Slice) => void): void {
  demand(elements.length % 2 === 0, 'odd number of elements in a list of pairs');
  for (let i = 0; i < elements.length; i += 2) visit(elements[i], elements[i + 1]);
}

function checkedScore(score: number | undefined): number {
  demand(score !== undefined && !Number.isNaN(score), 'score is not a number');
  return score;
}

function checkedExpiry(timeMs: Int64): number {
  demand(timeMs >= 0 && timeMs <= MAX_FIELD_EXPIRY_MS, 'invalid expiry time of a hash field');
  return timeMs as number;
}

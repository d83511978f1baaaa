import type { RdbInput } from '../codec/input.ts';
import type { KeyCommands } from '../codec/key-commands.ts';
import type { ModuleInput } from '../codec/module-fields.ts';
import type { RdbOutput } from '../codec/output.ts';
import type { Step } from '../codec/steps.ts';
import type { Slice } from '../protocol/slice.ts';
import type { Arena } from '../structures/arena/arena.ts';
import type { Walk } from '../structures/arena/evacuation.ts';
import type { Freezer } from '../structures/freezing/freezer.ts';
import type { Cell } from './cell.ts';
import type { ReadOnly } from './read-only.ts';
import type { Value } from './value.ts';

/** The numbers of the types that Redis has without modules. They are Redis's, since DEBUG DIGEST includes them. */
export const TypeId = { string: 0, list: 1, set: 2, zset: 3, hash: 4, stream: 6, array: 7 } as const;
/** Other types choose a number from here up to 31. It is never saved. */
export const FIRST_MODULE_TYPE_ID = 8;

/** The kinds of keyspace event, by their letters in `notify-keyspace-events`. */
export type EventClass = 'g' | '$' | 'l' | 's' | 'h' | 'z' | 't' | 'a' | 'd' | 'x' | 'e' | 'm' | 'n' | 'o' | 'c';

/** Data that a test can compare or snapshot. */
export type Plain = string | number | bigint | boolean | null | readonly Plain[] | { readonly [name: string]: Plain };

/**
 * Writes a value. It reads all that it needs of `value` before it returns, and takes any large parts from the
 * freezer. It may return a walk that writes those later, resting after each piece. By then the view shows another
 * key, and the value itself may have changed or gone.
 */
export type Writer<V, Output> = { write(value: ReadOnly<V>, out: Output, freezer: Freezer): Walk | undefined }['write'];

/** Fills an empty value. It believes nothing unchecked, and throws an RdbError, after which the value is freed. */
export type Loader<V, Input> = { load(value: V, input: Input): Iterable<Step> }['load'];

/** What a database counts of its keys, so that a file's version is known without a walk over them. */
export interface KeyCensus {
  /** Hashes in which a field has a TTL. */
  readonly timedHashCount: number;
  /** The newest `RdbType` that any stream needs. */
  readonly newestStreamType: number;
}

/** How a type appears in RDB files, DUMP payloads and full syncs. `moduleForm` makes one for a module's type. */
export interface RdbForm<V> {
  /** The `RdbType` that `save` writes for this value. */
  typeOf(value: ReadOnly<V>): number;
  /**
   * The newest `RdbType` that `save` writes in a database that has keys of this type, which decides a file's version.
   * A type that Redis 7.0 can always read leaves this out.
   */
  newestTypeIn?(keys: KeyCensus): number;
  readonly save: Writer<V, RdbOutput>;
  /** How the type is written in Valkey's format, if that differs. */
  readonly forValkey?: Pick<RdbForm<V>, 'typeOf' | 'save'>;
  /** By `RdbType`. */
  readonly loaders: Readonly<Record<number, Loader<V, RdbInput>>>;
  /** By the name of a module's type. */
  readonly moduleLoaders?: Readonly<Record<string, Loader<V, ModuleInput>>>;
  /** By name: what to do with an AUX field that `save` has put right after the value. */
  readonly auxFields?: Readonly<Record<string, { load(value: V, text: string): void }['load']>>;
}

/**
 * All that the rest of the server knows of a type. What is done to a value in memory (copying, compacting, freeing,
 * measuring and digesting it) are the abstract methods of the `Value` that `open` returns.
 */
export interface ValueType<V extends Value = Value> {
  /** What a key's header stores. */
  readonly id: number;
  /** As TYPE reports it. */
  readonly name: string;
  readonly eventClass: EventClass;
  open(cell: Cell): V;
  readonly rdb: RdbForm<V>;
  /** As commands, for an AOF without a preamble. A type that no commands can build says 'RESTORE'. */
  readonly rewrite: Writer<V, KeyCommands> | 'RESTORE';
  /**
   * Pulls more of some values that are about to be used into the processor's cache, for a type whose commands follow
   * a chain of pointers. It is given what their entries point at, and may overwrite that list.
   */
  prefetch?(arena: Arena, roots: Int32Array, count: number): void;
  /** For a value that Redis's COPY refuses. */
  refusesCopy?(value: ReadOnly<V>): boolean;
  /**
   * For `server.contents()`. What has no order of its own is sorted. `text` decodes bytes, and `hides` says whether
   * a part with this expiry time is to be left out.
   */
  toPlain(value: ReadOnly<V>, text: (bytes: Slice) => string, hides: (expiresAtMs?: number) => boolean): Plain;
}

import type { Int64 } from '../protocol/integer.ts';
import type { Slice } from '../protocol/slice.ts';
import type { Value } from '../values/value.ts';
import type { ValueType } from '../values/value-type.ts';

export interface KeyHeader {
  /** Where the key's record starts in the file. */
  offset: number;
  key: Slice;
  expiresAtMs: Int64 | undefined;
  idleSeconds: number | undefined;
  frequency: number | undefined;
}

/** Takes the contents of a file. Slices are valid only during the call. It refuses something by throwing an RdbError. */
export interface RdbSink {
  aux(name: string, value: string): void;
  functionLibrary(source: string): void;
  /** Takes what puts an auxiliary record into effect. */
  auxiliaryRecord(apply: () => void): void;
  selectDatabase(index: number): void;
  /** So many keys follow in the selected database, by the input's own claim. */
  databaseSize(keyCount: number): void;
  stringKey(header: KeyHeader, value: Slice): void;
  /** Starts a key of any other type, and returns the empty value that is to be filled. */
  beginKey(header: KeyHeader, type: ValueType): Value;
  endKey(): void;
}

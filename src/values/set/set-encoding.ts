import type { Slice } from '../../protocol/slice.ts';
import type { Pointer } from '../../structures/arena/pointer.ts';

/**
 * One way to keep a set's members. A change returns where the set is afterwards.
 * A place is a number that names one member until the set next changes.
 */
export interface SetEncoding {
  /** As OBJECT ENCODING reports it. */
  readonly name: string;
  create(): Pointer;
  count(set: Pointer): number;
  has(set: Pointer, member: Slice): boolean;
  /** Adds a new member that this encoding can hold. */
  add(set: Pointer, member: Slice): Pointer;
  delete(set: Pointer, member: Slice): Pointer;
  read(set: Pointer, place: number, into: Slice): Slice;
  randomPlace(set: Pointer): number;
  forEachPlace(set: Pointer, visit: (place: number) => void): void;
  memoryBytes(set: Pointer, samples: number): number;
  dispose(set: Pointer, steps: number): boolean;
}

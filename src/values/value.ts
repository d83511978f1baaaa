import type { Walk } from '../structures/arena/evacuation.ts';
import { NULL, type Pointer } from '../structures/arena/pointer.ts';
import type { Cell } from './cell.ts';
import type { Digest } from './digest.ts';
import type { ReadOnly } from './read-only.ts';
import type { ValueType } from './value-type.ts';

/**
 * A view of one key's value that hides its encoding. The data is all in the arena: a view holds only
 * scratch space, and is reused for whichever value its cell points at next.
 */
export abstract class Value {
  /** As OBJECT ENCODING reports it. */
  abstract readonly encoding: string;
  /** Elements, or the bytes of a string. */
  abstract readonly length: number;
  /** Whether the key ends here, as it does with a collection's last element. */
  abstract readonly isSpent: boolean;
  protected readonly cell: Cell;

  constructor(cell: Cell) {
    this.cell = cell;
  }

  /** Use it through cell.ts. */
  static cellOf(value: ReadOnly<Value>): Cell {
    return (value as Value).cell;
  }

  get type(): ValueType {
    return this.cell.type;
  }

  /** The hash table that finds its members, for prefetching. NULL in an encoding that has none. */
  get memberTable(): Pointer {
    return NULL;
  }

  /** Makes a cell without a value hold an empty one. */
  abstract initialize(): void;
  /** Fills an empty value of the same type with a copy of this one, in the same encoding. */
  abstract copyTo(target: this): void;
  /** Adds the contents to a digest, as Redis's DEBUG DIGEST does. */
  abstract addTo(digest: Digest): void;
  /** Bytes held outside the key's entry, estimated from `samples` elements, or from all if that is 0. */
  abstract memoryBytes(samples: number): number;
  /**
   * Relocates what the entry points at. A big value returns a walk that does the rest, during which the
   * cell may come to hold any value of this type.
   */
  abstract compact(): Walk | undefined;
  /** Frees about `steps` allocations, and returns true once none is left. After the first call nothing else works. */
  abstract dispose(steps: number): boolean;
}

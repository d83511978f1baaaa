import { Arena } from '../structures/arena/arena.ts';
import type { PageSource } from '../structures/arena/pages.ts';
import type { Freezer } from '../structures/freezing/freezer.ts';
import { StillFreezer } from '../structures/freezing/still-freezer.ts';
import { Hasher } from '../structures/hash-table/hasher.ts';
import { Random } from '../structures/random.ts';
import { EncodingLimits } from './encoding-limits.ts';
import { TypeTable } from './value-types.ts';

/** What all values of one server are built from. */
export interface ValueStore {
  readonly arena: Arena;
  readonly hasher: Hasher;
  readonly random: Random;
  readonly limits: EncodingLimits;
  readonly types: TypeTable;
  /** For writing a value in one go. */
  readonly stillFreezer: Freezer;
}

/** The seed is five 32-bit words: two key the hash function, and three start the sampler. */
export function createValueStore(seed: ArrayLike<number>, types = new TypeTable(), pages?: PageSource): ValueStore {
  const arena = new Arena(pages);
  return {
    arena,
    hasher: new Hasher(seed[0], seed[1]),
    random: new Random(seed[2], seed[3], seed[4]),
    limits: new EncodingLimits(),
    types,
    stillFreezer: new StillFreezer(arena),
  };
}

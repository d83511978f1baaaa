import { Slice } from '../../protocol/slice.ts';
import type { Pointer } from '../../structures/arena/pointer.ts';
import { TREE_BYTES } from '../../structures/radix-tree/radix-tree.ts';
import { readPacked } from '../../structures/strings/packed-string.ts';
import { ROOT_WORDS } from '../vectors/graph.ts';
import { COMPONENTS_OFFSET } from '../vectors/kernel-memory.ts';
import type { Quantization, Quantized } from './quantization.ts';

// A vector set is a graph (vectors/graph.ts), and a radix tree that has its elements in the order of their names. The
// label of each node is its element.
//
//     root        | the graph's words | the tree | the words of ROOT |
//     element     | vector | attributes, or NULL | norm: a float | range: a float | name, packed |
//     attributes  | text, packed |

export const TREE_OFFSET_BYTES = 4 * ROOT_WORDS;
const FIRST = ROOT_WORDS + TREE_BYTES / 4;

export const ROOT = {
  quantization: FIRST,
  m: FIRST + 1,
  dimensions: FIRST + 2,
  inputDimensions: FIRST + 3,
  matrix: FIRST + 4,
  attributeCount: FIRST + 5,
  uid: FIRST + 6,
  /** How many nodes have ever been made. */
  lastNodeUid: FIRST + 7,
  bytes: 4 * (FIRST + 8),
} as const;

export const ELEMENT = { vector: 0, attributes: 1, norm: 2, range: 3, fieldBytes: 16 } as const;

export const MAX_DIMENSIONS = 65_536;
export const MIN_M = 4;
export const MAX_M = 4096;

/** What the first VADD settles. */
export interface Shape {
  readonly quantization: Quantization;
  readonly m: number;
  readonly dimensions: number;
  /** Before the projection, or 0 without one. */
  readonly inputDimensions: number;
}

export function matrixBytes({ dimensions, inputDimensions }: Shape): number {
  return 4 * dimensions * inputDimensions;
}

// These read from an allocation's bytes, which may be a snapshot's copy.

export function pointerIn({ block, start }: Slice, word: number): Pointer {
  return block.view.getInt32(start + 4 * word, true) as Pointer;
}

export function nameIn(element: Slice): Slice {
  return readPacked(element.block, element.start + ELEMENT.fieldBytes, new Slice());
}

export function textIn(attributes: Slice): Slice {
  return readPacked(attributes.block, attributes.start, new Slice());
}

export function quantizedIn({ block, start }: Slice, vector: Slice, { quantization, dimensions }: Shape): Quantized {
  const first = vector.start + COMPONENTS_OFFSET;
  return {
    components: new Slice(vector.block, first, first + quantization.byteLength(dimensions)),
    norm: block.view.getFloat32(start + 4 * ELEMENT.norm, true),
    range: block.view.getFloat32(start + 4 * ELEMENT.range, true),
  };
}

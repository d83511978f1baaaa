import type { ModuleOutput } from '../../codec/module-fields.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import { NULL } from '../../structures/arena/pointer.ts';
import type { Freezer } from '../../structures/freezing/freezer.ts';
import type { ReadOnly } from '../../values/read-only.ts';
import { CAPACITY, COUNT, LABEL, LEVEL, LINKS, NEIGHBOURS, ROW_WORDS, VECTOR } from '../vectors/graph.ts';
import { ELEMENT, nameIn, pointerIn, quantizedIn, ROOT, textIn } from './layout.ts';
import { QUANTIZATIONS, type Quantized } from './quantization.ts';
import type { VectorSet } from './vector-set.ts';

// Redis's form of a vector set, in which every number is an unsigned field:
//
//     set    | dimensions | node count | M × 256 + quantization | flags | input dimensions, matrix | node | node | ...
//     node   | name | attributes | components | how many numbers follow | ID | version × 2^24 + level | layers | scales |
//     layer  | link count | capacity | the IDs of the neighbours | from version 1 on: which link is the longest |
//
// The matrix and the attributes are there only if the flags say so. `scales` holds the bits of two floats: the range
// above the norm. respite writes version 0, since it does not measure the links that it has loaded.

export const HAS_MATRIX = 1;
export const HAS_ATTRIBUTES = 2;

const scales = new DataView(new ArrayBuffer(8));

function packScales({ norm, range }: Quantized): bigint {
  scales.setFloat32(0, range);
  scales.setFloat32(4, norm);
  return scales.getBigUint64(0);
}

export function unpackScales(packed: number | bigint): Omit<Quantized, 'components'> {
  scales.setBigUint64(0, BigInt(packed));
  return { range: scales.getFloat32(0), norm: scales.getFloat32(4) };
}

export function save(set: ReadOnly<VectorSet>, out: ModuleOutput, freezer: Freezer): Walk {
  const { shape, length, matrix } = set;
  const { arena, root, table } = set.graph;
  const hasAttributes = set.elements.attributeCount > 0;
  const bytesOf = freezer.allocations(root);
  const frozenMatrix = matrix && freezer.bytes(arena.getPointer(root, ROOT.matrix), matrix);
  out.integer(shape.dimensions);
  out.integer(length);
  out.integer((shape.m << 8) | QUANTIZATIONS.indexOf(shape.quantization));
  out.integer((matrix ? HAS_MATRIX : 0) | (hasAttributes ? HAS_ATTRIBUTES : 0));
  if (matrix) out.integer(shape.inputDimensions);

  const saveNode = (node: number): void => {
    const rows = bytesOf(table);
    const vector = bytesOf(pointerIn(rows, node * ROW_WORDS + VECTOR));
    const element = bytesOf(pointerIn(vector, LABEL));
    const attributes = pointerIn(element, ELEMENT.attributes);
    const quantized = quantizedIn(element, vector, shape);
    const numbers = [idOf(node), ...layersIn(bytesOf(pointerIn(rows, node * ROW_WORDS + LINKS)))];
    out.string(nameIn(element));
    if (hasAttributes) out.string(attributes === NULL ? new Slice() : textIn(bytesOf(attributes)));
    out.string(quantized.components);
    out.integer(numbers.length + 1);
    for (const number of numbers) out.integer(number);
    out.integer(packScales(quantized));
  };
  return (function* (): Walk {
    if (frozenMatrix) yield* out.frozenString(frozenMatrix);
    for (let node = 0; node < length; node++) yield saveNode(node);
  })();
}

function idOf(node: number): number {
  return node + 1;
}

/** The level, and then the layers. */
function layersIn({ block: { view }, start }: Slice): number[] {
  const word = (index: number): number => view.getInt32(start + 4 * index, true);
  const numbers = [word(LEVEL)];
  for (let layer = 0, at = LEVEL + 1; layer <= numbers[0]; layer++, at += NEIGHBOURS + 2 * word(at + CAPACITY)) {
    numbers.push(word(at + COUNT), word(at + CAPACITY));
    for (let i = 0; i < word(at + COUNT); i++) numbers.push(idOf(word(at + NEIGHBOURS + i)));
  }
  return numbers;
}

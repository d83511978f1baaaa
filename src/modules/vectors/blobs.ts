import { Block } from '../../protocol/block.ts';
import { pooledBytes } from '../../protocol/bytes.ts';
import { Slice } from '../../protocol/slice.ts';
import { COMPONENTS, type ComponentType } from './components.ts';

/** A blob is a vector as clients send it: its components, end to end. */
export interface BlobShape {
  readonly type: ComponentType;
  readonly dimensions: number;
}

export function blobBytes({ type, dimensions }: BlobShape): number {
  return dimensions * COMPONENTS[type].bytes;
}

/** Floats are rounded. Undefined if a type of integers cannot hold one of the numbers. */
export function blobOf(numbers: readonly number[], shape: BlobShape): Slice | undefined {
  const { bytes, read, write } = COMPONENTS[shape.type];
  const isOfIntegers = shape.type === 'INT8' || shape.type === 'UINT8';
  const block = new Block(pooledBytes(blobBytes(shape)));
  for (let i = 0; i < numbers.length; i++) {
    write(block.view, i * bytes, numbers[i]);
    if (isOfIntegers && read(block.view, i * bytes) !== numbers[i]) return undefined;
  }
  return new Slice(block);
}

/** No distance can be taken to a vector that is not. */
export function isFiniteBlob({ block, start, end }: Slice, { type }: BlobShape): boolean {
  const { bytes, read } = COMPONENTS[type];
  for (let at = start; at < end; at += bytes) if (!Number.isFinite(read(block.view, at))) return false;
  return true;
}

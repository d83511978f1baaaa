import { Block } from '../../../protocol/block.ts';
import { pooledBytes } from '../../../protocol/bytes.ts';
import { Slice } from '../../../protocol/slice.ts';
import { COMPONENTS } from '../../vectors/components.ts';
import type { VectorOptions } from '../schema/definition.ts';

export function blobBytes({ type, dimensions }: VectorOptions): number {
  return dimensions * COMPONENTS[type].bytes;
}

export function blobOf(numbers: readonly number[], options: VectorOptions): Slice {
  const { bytes, write } = COMPONENTS[options.type];
  const block = new Block(pooledBytes(blobBytes(options)));
  for (let i = 0; i < numbers.length; i++) write(block.view, i * bytes, numbers[i]);
  return new Slice(block);
}

/** No distance can be taken to a vector that is not. */
export function isFiniteBlob({ block, start, end }: Slice, { type }: VectorOptions): boolean {
  const { bytes, read } = COMPONENTS[type];
  for (let at = start; at < end; at += bytes) if (!Number.isFinite(read(block.view, at))) return false;
  return true;
}

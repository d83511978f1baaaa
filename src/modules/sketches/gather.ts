import { Block } from '../../protocol/block.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import type { FrozenBytes } from '../../structures/freezing/freezer.ts';

/** Copies frozen bytes into one block, a chunk at a time, for a format that does not store them as they lie. */
export function* gather({ length, chunks }: FrozenBytes): Walk<Block> {
  const block = Block.allocate(length);
  let at = 0;
  for (const chunk of chunks) {
    chunk.copyTo(block, at);
    at += chunk.length;
    yield;
  }
  return block;
}

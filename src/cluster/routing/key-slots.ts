import type { Slotting } from '../../keyspace/key-table.ts';
import type { Block } from '../../protocol/block.ts';
import type { Slice } from '../../protocol/slice.ts';
import { SLOT_COUNT, slotOf } from '../../protocol/slots.ts';

/** Gives keys their slots, and knows the argument that was routed last, so that a command hashes its key once. */
export class KeySlots implements Slotting {
  readonly slotCount = SLOT_COUNT;
  #block: Block | undefined = undefined;
  #start = 0;
  #end = 0;
  #slot = 0;

  slotOf(key: Slice): number {
    return key.start === this.#start && key.end === this.#end && key.block === this.#block ? this.#slot : slotOf(key);
  }

  /** The bytes must stay as they are until `forget`. */
  remember(key: Slice): number {
    this.#block = key.block;
    this.#start = key.start;
    this.#end = key.end;
    this.#slot = slotOf(key);
    return this.#slot;
  }

  readonly forget = (): void => {
    this.#block = undefined;
  };
}

import { toLong } from '../number-text.ts';
import { Table } from '../table.ts';
import type { Value } from '../values.ts';
import { packFloat, packInteger } from './binary-numbers.ts';
import { measureArray, Serializer } from './serialize.ts';

/** A table nested deeper than this is written as nil, which is how cycles end. */
const MAX_NESTING = 16;

/** A marker and an integer in 1, 2, 4 or 8 bytes. The markers of the four sizes are consecutive. */
function sized(firstMarker: number, value: number, smallestSize = 1): string {
  let marker = firstMarker;
  let size = smallestSize;
  for (; size < 8 && (value >= 256 ** size || value < -(256 ** size) / 2); size *= 2) marker++;
  return String.fromCharCode(marker) + packInteger(BigInt.asUintN(64, toLong(value)), size);
}

function packNumber(value: number): string {
  if (!Number.isInteger(value) || Math.abs(value) > 2 ** 63) {
    return Math.fround(value) === value ? `\xca${packFloat(value, 4)}` : `\xcb${packFloat(value, 8)}`;
  }
  if (value >= -32 && value < 128) return String.fromCharCode(value & 0xff);
  return sized(value > 0 ? 0xcc : 0xd0, value);
}

export class MsgpackEncoder extends Serializer {
  protected write(value: Value): void {
    const { out } = this;
    if (typeof value === 'string') {
      out.add(value.length < 32 ? String.fromCharCode(0xa0 | value.length) : sized(0xd9, value.length));
      out.add(value);
    } else if (typeof value === 'number') out.add(packNumber(value));
    else if (typeof value === 'boolean') out.add(value ? '\xc3' : '\xc2');
    else if (value instanceof Table && this.depth < MAX_NESTING) this.#table(value);
    else out.add('\xc0');
  }

  protected close(): void {
    // The size comes first, so nothing marks the end.
  }

  #table(table: Table): void {
    const measured = measureArray(this.state, table);
    const length = measured && measured.highest === measured.count ? measured.count : undefined;
    const count = length ?? table.countEntries();
    const [small, large] = length === undefined ? [0x80, 0xde] : [0x90, 0xdc];
    this.out.add(count < 16 ? String.fromCharCode(small | count) : sized(large, count, 2));
    this.open(table, length);
  }
}

import { ByteBuffer } from '../../protocol/byte-buffer.ts';
import type { Slice } from '../../protocol/slice.ts';
import { ANY_DATABASE, type EffectSink } from './effects.ts';

/** Collects effects as the bytes of an AOF or a replication stream, with a SELECT wherever the database changes. */
export class EffectLog implements EffectSink {
  readonly target: EffectSink['target'];
  readonly buffer = new ByteBuffer();
  /** Set it to ANY_DATABASE where a reader may start, so that a SELECT comes first. */
  selected = ANY_DATABASE;

  constructor(target: EffectSink['target']) {
    this.target = target;
  }

  accept(dbIndex: number, command: Slice): void {
    if (dbIndex !== ANY_DATABASE && dbIndex !== this.selected) {
      this.buffer.appendText(`*2\r\n$6\r\nSELECT\r\n$${String(dbIndex).length}\r\n${dbIndex}\r\n`);
      this.selected = dbIndex;
    }
    this.buffer.append(command);
  }
}

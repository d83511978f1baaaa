import type { ModuleOutput } from '../../../codec/module-fields.ts';
import { step } from '../../../codec/steps.ts';
import { Block } from '../../../protocol/block.ts';
import { ByteBuffer } from '../../../protocol/byte-buffer.ts';
import { zeroBytes } from '../../../protocol/bytes.ts';
import { Slice } from '../../../protocol/slice.ts';
import type { Walk } from '../../../structures/arena/evacuation.ts';
import type { FrozenBytes } from '../../../structures/freezing/freezer.ts';
import { moduleForm } from '../../../values/module-form.ts';
import type { ValueType } from '../../../values/value-type.ts';
import { gather } from '../gather.ts';
import { HEAP, NAMES, PLACE_BYTES, Place } from './leaders.ts';
import { BUCKET_BYTES, BUCKETS, TopK } from './top-k.ts';

//     | k | width | depth | decay | buckets | places | each place's name, with a zero byte after it |
//
//     place:  | fingerprint: 4 | name's length: 4 | unused: 8 | count: 4 | unused: 4 |
//
// Redis ignores the unused bytes. The last four of the first place carry the list's draw count.

const SAVED_PLACE_BYTES = 24;
const Saved = { fingerprint: 0, nameLength: 4, count: 16, drawCount: 20 } as const;
const PLACES_PER_CHUNK = 2048;

export const TopKType: ValueType<TopK> = {
  id: 12,
  name: 'TopK-TYPE',
  eventClass: 'd',
  open: (cell) => new TopK(cell),
  rdb: moduleForm<TopK>({
    name: 'TopK-TYPE',
    version: 0,
    save(list, out, freezer) {
      const { k, width, depth, decay } = list.shape;
      for (const count of [k, width, depth]) out.integer(count);
      out.double(decay);
      return saveParts(list.freeze(freezer), list.drawCount, out);
    },
    *load(list, input) {
      const k = yield* step(() => {
        const shape = { k: input.count(), width: input.count(), depth: input.count(), decay: input.double() };
        const [buckets, places] = [input.string(0), input.string(1)];
        input.demand(shape.decay > 0 && shape.decay <= 1);
        input.demand(buckets.length > 0 && buckets.length === shape.width * shape.depth * BUCKET_BYTES);
        input.demand(places.length > 0 && places.length === shape.k * SAVED_PLACE_BYTES);
        list.build(shape);
        list.overwrite(BUCKETS, 0, buckets);
        loadPlaces(list, places);
        return shape.k;
      });
      for (let place = 0; place < k; place++) {
        yield () => {
          const { block, start, end, length } = input.string();
          input.demand(length > 0 && block.bytes[end - 1] === 0);
          // A vacant place is saved like one with an empty name.
          if (length === 1 && list.countAt(place) === 0 && list.fingerprintAt(place) === 0) return;
          list.makeRoom(length - 1);
          list.setName(place, new Slice(block, start, end - 1));
        };
      }
    },
  }),
  rewrite: 'RESTORE',
  refusesCopy: () => true,
  toPlain: (list, text) =>
    Array.from(list.ranking(), (place) => ({
      item: text(list.nameAt(place) ?? new Slice()),
      count: list.countAt(place),
    })),
};

function loadPlaces(list: TopK, { block: { view }, start }: Slice): void {
  list.drawCount = view.getUint32(start + Saved.drawCount, true);
  for (let place = 0, at = start; place < list.length; place++, at += SAVED_PLACE_BYTES)
    list.setScore(place, view.getInt32(at + Saved.fingerprint, true), view.getUint32(at + Saved.count, true));
}

function* saveParts(parts: readonly FrozenBytes[], drawCount: number, out: ModuleOutput): Walk {
  yield* out.frozenString(parts[BUCKETS]);
  const { view: heap } = yield* gather(parts[HEAP]);
  const names = yield* gather(parts[NAMES]);
  const k = heap.byteLength / PLACE_BYTES;
  yield* out.frozenString({ length: k * SAVED_PLACE_BYTES, chunks: savedPlaces(heap, k, drawCount) });
  const name = new ByteBuffer();
  for (let at = 0; at < heap.byteLength; at += PLACE_BYTES) {
    const start = heap.getUint32(at + Place.nameStart, true);
    name.length = 0;
    name.append(new Slice(names, start, start + nameLengthAt(heap, at)));
    name.appendByte(0);
    out.string(name.contents());
    yield;
  }
}

function* savedPlaces(heap: DataView, k: number, drawCount: number): Iterable<Slice> {
  for (let first = 0; first < k; first += PLACES_PER_CHUNK) {
    const count = Math.min(k - first, PLACES_PER_CHUNK);
    const chunk = new Block(zeroBytes(count * SAVED_PLACE_BYTES));
    for (let i = 0; i < count; i++) {
      const [from, to] = [(first + i) * PLACE_BYTES, i * SAVED_PLACE_BYTES];
      chunk.view.setUint32(to + Saved.fingerprint, heap.getUint32(from + Place.fingerprint, true), true);
      chunk.view.setUint32(to + Saved.nameLength, nameLengthAt(heap, from), true);
      chunk.view.setUint32(to + Saved.count, heap.getUint32(from + Place.count, true), true);
    }
    if (first === 0) chunk.view.setUint32(Saved.drawCount, drawCount, true);
    yield new Slice(chunk);
  }
}

function nameLengthAt(heap: DataView, at: number): number {
  return Math.max(0, heap.getUint32(at + Place.nameSize, true) - 1);
}

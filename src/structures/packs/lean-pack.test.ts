import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteBuffer } from '../../protocol/byte-buffer.ts';
import { Slice } from '../../protocol/slice.ts';
import { Arena } from '../arena/arena.ts';
import * as allocationBytes from './allocation-bytes.ts';
import * as leanPack from './lean-pack.ts';
import * as listpack from './listpack.ts';

const element = fc.oneof(
  fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n }).map(String),
  fc.integer({ min: -5000, max: 70_000 }).map(String),
  fc.constantFrom(0, 1, 63, 64, 125, 126, 4095, 4096, 16_378).map((length) => '\xff'.repeat(length)),
);
const bytesOf = (arena, pack) => allocationBytes.read(arena, pack, listpack.byteLength(arena, pack), new Slice());

test('it behaves as an array, and converts to and from the listpack of the same elements', () => {
  const step = fc.tuple(fc.constantFrom('one', 'two', 'three', 'replace', 'remove'), fc.nat(), element);
  const property = fc.property(fc.array(step, { maxLength: 30, size: 'max' }), (steps) => {
    const arena = new Arena();
    let pack = leanPack.create(arena);
    const model = [];
    for (const [action, pick, text] of steps) {
      const index = pick % (model.length + 1);
      const at = leanPack.seek(arena, pack, index);
      if (action === 'replace' && index + 1 < model.length) {
        pack = leanPack.replaceNext(arena, pack, at, Slice.of(text));
        model[index + 1] = text;
      } else if (action === 'remove') {
        if (index < model.length) pack = leanPack.remove(arena, pack, at, model.splice(index, 2).length);
      } else {
        const added = [Slice.of(text), Slice.of('b'), pick].slice(0, ['two', 'three'].indexOf(action) + 2);
        pack = leanPack.insert(arena, pack, at, ...added);
        model.splice(index, 0, ...added.map(String));
      }
      const found = model.includes(text) ? leanPack.seek(arena, pack, model.indexOf(text)) : listpack.END;
      expect(leanPack.find(arena, pack, Slice.of(text), 1)).toBe(found);
    }
    const read = (_, index) => String(leanPack.read(arena, pack, leanPack.seek(arena, pack, index), new Slice()));
    expect(Array.from({ length: leanPack.count(arena, pack) }, read)).toEqual(model);

    const full = model.reduce((list, text) => listpack.append(arena, list, Slice.of(text)), listpack.create(arena));
    expect(leanPack.toListpack(arena, pack, new ByteBuffer()).equals(bytesOf(arena, full))).toBe(true);
    const twin = leanPack.fromListpack(arena, bytesOf(arena, full));
    expect(bytesOf(arena, twin).equals(bytesOf(arena, pack))).toBe(true);
    for (const each of [pack, full, twin]) arena.free(each);
    expect(arena.usedBytes).toBe(0);
  });
  fc.assert(property, { seed: 3, numRuns: 100 });
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Slice } from '../../protocol/slice.ts';
import { Arena } from '../arena/arena.ts';
import { byteOffset } from '../arena/pointer.ts';
import * as listpack from './listpack.ts';

const nearPowerOfTwo = fc
  .tuple(fc.integer({ min: 0, max: 64 }), fc.bigInt({ min: -1n, max: 1n }), fc.constantFrom(1n, -1n))
  .map(([power, offset, sign]) => String(sign * 2n ** BigInt(power) + offset));
const ofBoundaryLength = fc
  .constantFrom(0, 63, 64, 125, 126, 4095, 4096, 16_377, 16_378, 16_379)
  .map((length) => '\xff'.repeat(length));
const element = fc.oneof(nearPowerOfTwo, ofBoundaryLength, fc.constantFrom('a', '007', '-0', '1.5'));

function seek(arena, list, index) {
  let at = listpack.first(arena, list);
  for (let i = 0; i < index; i++) at = listpack.next(arena, list, at);
  return at;
}

function walk(arena, list, start, step) {
  const found = [];
  for (let at = start(arena, list); at !== listpack.END; at = step(arena, list, at)) {
    found.push(listpack.read(arena, list, at, new Slice()).toString());
  }
  return found;
}

test('it behaves as an array', () => {
  const step = fc.tuple(fc.constantFrom('insert', 'insert', 'replace', 'remove', 'double'), fc.nat(), element);
  fc.assert(
    fc.property(fc.array(step, { maxLength: 40, size: 'max' }), (steps) => {
      const arena = new Arena();
      let list = listpack.create(arena);
      const model = [];
      for (const [action, pick, text] of steps) {
        const index = pick % (model.length + 1);
        const at = seek(arena, list, index);
        if (action === 'insert' || at === listpack.END) {
          list = listpack.insert(arena, list, at, Slice.of(text));
          model.splice(index, 0, text);
        } else if (action === 'replace') {
          list = listpack.replace(arena, list, at, Slice.of(text));
          model[index] = text;
        } else if (action === 'remove') {
          list = listpack.remove(arena, list, at, 2);
          model.splice(index, 2);
        } else if (model.length < 10) {
          const twin = listpack.duplicate(arena, list);
          list = listpack.concat(arena, list, twin);
          arena.free(twin);
          model.push(...model);
        }
      }
      expect(listpack.count(arena, list)).toBe(model.length);
      expect(walk(arena, list, listpack.first, listpack.next)).toEqual(model);
      expect(walk(arena, list, listpack.last, listpack.previous)).toEqual(model.toReversed());
      arena.free(list);
      expect(arena.usedBytes).toBe(0);
    }),
    { seed: 2, numRuns: 150 },
  );
});

test("its bytes are Redis's", () => {
  const arena = new Arena();
  const list = ['a', '5', '-1', '70000'].reduce(
    (list, text) => listpack.append(arena, list, Slice.of(text)),
    listpack.create(arena),
  );
  const bytes = arena.block(list).bytes.subarray(byteOffset(list), byteOffset(list) + listpack.byteLength(arena, list));
  expect(bytes.toString('hex')).toBe('140000000400' + '816102' + '0501' + 'dfff02' + 'f270110104' + 'ff');
});

test('it counts more elements than its header can', () => {
  const arena = new Arena();
  let list = listpack.create(arena);
  for (let i = 0; i < 70_000; i++) list = listpack.append(arena, list, 1);
  expect(listpack.count(arena, list)).toBe(70_000);
  list = listpack.remove(arena, list, listpack.first(arena, list), 69_990);
  expect(listpack.count(arena, list)).toBe(10);
});

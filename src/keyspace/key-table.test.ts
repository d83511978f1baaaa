import { expect, test } from 'vitest';
import { Slice } from '../protocol/slice.ts';
import { Arena } from '../structures/arena/arena.ts';
import * as keyEntry from '../structures/entries/key-entry.ts';
import { Hasher } from '../structures/hash-table/hasher.ts';
import { Random } from '../structures/random.ts';
import { KeyTable } from './key-table.ts';

const bySuffix = { slotCount: 16_384, slotOf: (key) => (key.byteAt(key.length - 1) * 331) % 16_384 };

test.each([undefined, bySuffix])('keys and TTLs are found, walked, sampled and freed (slots: %o)', (slotting) => {
  const arena = new Arena();
  const hasher = new Hasher(1, 2);
  const random = new Random(1);
  const table = new KeyTable(arena, slotting);
  const model = new Map();
  for (let step = 0; step < 6000; step++) {
    const key = Slice.of(`key${random.below(1500)}`);
    const hash = hasher.hash(key);
    const old = model.has(String(key)) && table.find(key, hash);
    if (old && step % 3 === 0) {
      table.remove(old, hash);
      model.delete(String(key));
    } else {
      const entry = keyEntry.create(arena, key, 0, 0);
      if (old) table.replace(old, entry, hash);
      else table.add(entry, hash);
      if (step % 2 === 0) table.ttls.set(entry, step);
      model.set(String(key), step % 2 === 0 ? step : model.get(String(key)));
    }
    if (old) arena.free(old);
  }

  const walked = new Map();
  let cursor = 0;
  do
    cursor = table.scan(cursor, (entry) =>
      walked.set(String(keyEntry.key(arena, entry, new Slice())), table.ttls.get(entry)),
    );
  while (cursor !== 0);
  expect(walked).toEqual(model);
  expect(new Set(Array.from({ length: 30_000 }, () => table.sample(random))).size).toBe(model.size);
  while (!table.dispose(50, (entry) => arena.free(entry)));
  expect(arena.usedBytes).toBe(0);
});

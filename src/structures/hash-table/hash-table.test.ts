import { expect, test } from 'vitest';
import { Slice } from '../../protocol/slice.ts';
import { Arena } from '../arena/arena.ts';
import { byteOffset, NULL } from '../arena/pointer.ts';
import { Random } from '../random.ts';
import { packedSize, readPacked, writePacked } from '../strings/packed-string.ts';
import * as hashTable from './hash-table.ts';
import { Hasher } from './hasher.ts';

/** The table as a set of strings. `hashMask` makes hashes collide. */
function stringSet(hashMask = -1) {
  const arena = new Arena();
  const table = hashTable.create(arena, 0);
  const hasher = new Hasher(1, 2);
  const hash = (name) => hasher.hash(Slice.of(name)) & hashMask;
  const find = (name) => hashTable.find(arena, table, Slice.of(name), hash(name));
  const nameOf = (entry) => readPacked(arena.block(entry), byteOffset(entry), new Slice()).toString();
  return {
    arena,
    table,
    nameOf,
    has: (name) => find(name) !== NULL,
    add(name) {
      const entry = arena.allocate(packedSize(name.length));
      writePacked(arena.block(entry), byteOffset(entry), Slice.of(name));
      hashTable.add(arena, table, entry, hash(name));
    },
    delete(name) {
      const entry = find(name);
      hashTable.remove(arena, table, entry, hash(name));
      arena.free(entry);
    },
  };
}

test.each([-1, 0x1f])('it behaves as a Set while it grows and shrinks (hash mask %i)', (hashMask) => {
  const random = new Random(1);
  const set = stringSet(hashMask);
  const model = new Set();
  for (const addPercent of [90, 10, 70, 0, 60]) {
    for (let i = 0; i < 12_000; i++) {
      const number = random.below(4000);
      const name = `${number}`.padEnd(number % 50 === 0 ? 250 + (number % 11) : 0, '.');
      if (set.has(name) !== model.has(name)) expect.fail(`wrong about ${name}`);
      const wanted = random.below(100) < addPercent;
      if (wanted !== model.has(name)) for (const each of [set, model]) each[wanted ? 'add' : 'delete'](name);
    }
    const names = [];
    hashTable.forEach(set.arena, set.table, (entry) => names.push(set.nameOf(entry)));
    expect(names.sort()).toEqual([...model].sort());
    expect(hashTable.size(set.arena, set.table)).toBe(model.size);
  }
  let calls = 1;
  while (!hashTable.dispose(set.arena, set.table, 100, (entry) => set.arena.free(entry))) calls++;
  expect(calls).toBeGreaterThan(10);
  expect(set.arena.usedBytes).toBe(0);
});

test('a scan sees every lasting entry, however the table is resized between its steps', () => {
  for (let seed = 0; seed < 30; seed++) {
    const random = new Random(seed);
    const set = stringSet();
    const lasting = Array.from({ length: 1 + random.below(300) }, (_, i) => `lasting${i}`);
    for (const name of lasting) set.add(name);
    const seen = new Set();
    let passing = 0;
    let cursor = 0;
    do {
      const target = random.below(8) === 0 ? random.below(3) ** 3 * random.below(200) : passing;
      while (passing < target) set.add(`passing${passing++}`);
      while (passing > target) set.delete(`passing${--passing}`);
      cursor = hashTable.scan(set.arena, set.table, cursor, (entry) => seen.add(set.nameOf(entry)));
    } while (cursor !== 0);
    expect(lasting.filter((name) => !seen.has(name))).toEqual([]);
  }
});

test('a scan of a table at rest sees each entry once, whatever the size', () => {
  const set = stringSet();
  for (let size = 1; size <= 200; size++) {
    set.add(`${size}`);
    let visits = 0;
    let cursor = 0;
    do cursor = hashTable.scan(set.arena, set.table, cursor, () => visits++);
    while (cursor !== 0);
    expect(visits).toBe(size);
  }
});

test("keys that come in another table's scan order do not pile up in a few buckets", () => {
  const [source, copy] = [stringSet(), stringSet()];
  const names = [];
  for (let i = 0; i < 40_000; i++) source.add(`${i}`);
  let cursor = 0;
  do cursor = hashTable.scan(source.arena, source.table, cursor, (entry) => names.push(source.nameOf(entry)));
  while (cursor !== 0);
  for (const name of names.slice(0, 4000)) copy.add(name);
  let usedBuckets = 0;
  do {
    let isUsed = false;
    cursor = hashTable.scan(copy.arena, copy.table, cursor, () => {
      isUsed = true;
    });
    if (isUsed) usedBuckets++;
  } while (cursor !== 0);
  expect(4000 / usedBuckets).toBeLessThan(25);
  for (const name of names.slice(1, 4000)) copy.delete(name);
  expect(hashTable.overheadBytes(copy.arena, copy.table)).toBeLessThan(200);
});

test('sampling is fair', () => {
  const set = stringSet();
  const random = new Random(3);
  const counts = new Map();
  for (let i = 0; i < 480; i++) set.add(`${i}`);
  for (let i = 0; i < 480_000; i++) {
    const entry = hashTable.sample(set.arena, set.table, random);
    counts.set(entry, (counts.get(entry) ?? 0) + 1);
  }
  expect(counts.size).toBe(480);
  expect(Math.min(...counts.values())).toBeGreaterThan(800);
  expect(Math.max(...counts.values())).toBeLessThan(1200);
});

test('the hash depends on its key and on every byte', () => {
  const names = Array.from({ length: 40 }, (_, length) => ['\0'.repeat(length), `${'\0'.repeat(length)}\x01`]).flat();
  const hashes = [new Hasher(1, 2), new Hasher(1, 3)].flatMap((hasher) =>
    names.map((name) => hasher.hash(Slice.of(name))),
  );
  expect(new Set(hashes).size).toBe(hashes.length);
});

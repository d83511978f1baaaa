import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Slice } from '../../protocol/slice.ts';
import * as keyEntry from '../../structures/entries/key-entry.ts';
import { Cell } from '../cell.ts';
import { createValueStore } from '../value-store.ts';
import { HashType } from './hash.ts';

const steps = fc.array(
  fc.record({
    action: fc.constantFrom('set', 'set', 'keep', 'delete', 'expire', 'expire', 'persist'),
    field: fc.oneof(
      fc.nat(20).map(String),
      fc.nat(20).map((length) => 'f'.repeat(length)),
    ),
    value: fc.oneof(
      fc.bigInt().map(String),
      fc.nat(300).map((length) => 'v'.repeat(length)),
    ),
    atMs: fc.integer({ min: 1, max: 2 ** 46 }),
  }),
  { maxLength: 200, size: 'max' },
);

function emptyHash(store) {
  const cell = new Cell(store);
  cell.entry = keyEntry.create(store.arena, Slice.of('key'), HashType.id, 0);
  cell.view(HashType).initialize();
  return cell.view(HashType);
}

function apply(hash, model, { action, field, value, atMs }) {
  const name = Slice.of(field);
  const old = model.get(field);
  if (action === 'set' || action === 'keep') {
    expect(hash.set(name, Slice.of(value), action === 'keep')).toBe(!old);
    model.set(field, [value, action === 'keep' ? old?.[1] : undefined]);
  } else if (action === 'delete') {
    expect(hash.delete(name)).toBe(model.delete(field));
  } else if (old) {
    if (action === 'expire') hash.setExpiry(name, atMs);
    else expect(hash.clearExpiry(name)).toBe(old[1] !== undefined);
    old[1] = action === 'expire' ? atMs : undefined;
  }
}

test('a hash and its copy match a Map, in every encoding and across conversions', () => {
  fc.assert(
    fc.property(steps, fc.constantFrom(0, 10, 512), (actions, maxEntries) => {
      const store = createValueStore([1, 2, 1, 2, 3]);
      Object.assign(store.limits, { hashMaxListpackEntries: maxEntries, hashMaxListpackValue: 300 });
      const [hash, copy] = [emptyHash(store), emptyHash(store)];
      const model = new Map();
      for (const action of actions) apply(hash, model, action);
      hash.copyTo(copy);
      expect(copy.encoding).toBe(hash.encoding);

      const times = [...model.values()].flatMap(([, atMs]) => atMs ?? []);
      for (const each of [hash, copy]) {
        const contents = new Map();
        each.forEach((field, value, atMs) => void contents.set(field.toString(), [value.toString(), atMs]));
        expect([contents, each.length]).toEqual([model, model.size]);
        expect(each.firstExpiryMs).toBe(times.length > 0 ? Math.min(...times) : undefined);
        while (!each.dispose(3));
        store.arena.free(each.cell.entry);
      }
      expect(store.arena.usedBytes).toBe(0);
    }),
    { seed: 5, numRuns: 100 },
  );
});

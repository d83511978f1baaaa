import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Table } from './table.ts';
import { Layouts, TableBuilder } from './table-builder.ts';

test('a built table is laid out as one that was set a key at a time, also when its keys come again', () => {
  const layouts = new Layouts();
  // The names agree in length and at both ends, so they have the same signature.
  const key = fc.oneof(fc.integer({ min: 1, max: 9 }), fc.constantFrom('axb', 'ayb', 'azb', 'name', 'id'));
  const rareKey = fc.constantFrom(0, -1, 0.5, true, '', 'k'.repeat(65));
  const keys = fc.array(fc.oneof({ arbitrary: key, weight: 40 }, rareKey), { maxLength: 40 });
  const values = fc.array(fc.option(fc.oneof(fc.integer(), fc.boolean()), { nil: undefined }), { minLength: 1 });
  const property = fc.property(keys, values, values, (names, first, second) => {
    for (const items of [first, first, first.map((item) => item && 'other'), second, second, second]) {
      const [builder, expected] = [new TableBuilder(layouts), new Table()];
      for (const target of [builder, expected])
        names.forEach((name, i) => void target.set(name, items[i % items.length]));
      const built = builder.finish();
      expect(built).toEqual(expected);
      built.set(names[0] ?? 1, 'changed');
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Block } from '../../protocol/block.ts';
import { Ring } from './ring.ts';

test('published messages come out whole and in order, and an emptied ring takes the largest', () => {
  const step = fc.oneof(fc.uint8Array({ maxLength: 48, size: 'max' }), fc.constantFrom('publish', 'read'));
  const property = fc.property(fc.array(step, { maxLength: 300, size: 'max' }), (steps) => {
    const memory = Ring.allocate(128);
    const [writer, reader] = [new Ring(memory), new Ring(memory)];
    const [written, published] = [[], []];
    for (const [at, step] of steps.entries()) {
      if (step === 'publish') {
        expect(writer.publish()).toBe(written.length > 0);
        published.push(...written.splice(0));
      } else if (step === 'read') {
        const seen = [];
        expect(reader.hasMessages).toBe(published.length > 0);
        reader.read((kind, socket, block, start, end) =>
          seen.push([kind, socket, ...block.bytes.subarray(start, end)]),
        );
        expect(seen).toEqual(published.splice(0));
        if (written.length === 0) expect(writer.fits(48)).toBe(true);
      } else if (writer.write(at % 5, at, new Block(Buffer.from(step)), 0, step.length)) {
        written.push([at % 5, at, ...step]);
      }
    }
  });
  fc.assert(property, { seed: 1 });
});

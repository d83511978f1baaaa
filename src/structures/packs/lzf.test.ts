import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Block } from '../../protocol/block.ts';
import { Slice } from '../../protocol/slice.ts';
import { Compressor, decompress } from './lzf.ts';

test('what is compressed comes back, and neither way passes its limit', () => {
  const compressor = new Compressor();
  const repeats = fc.array(fc.tuple(fc.string({ maxLength: 50 }), fc.integer({ min: 1, max: 300 })));
  fc.assert(
    fc.property(repeats, (parts) => {
      const input = Slice.of(parts.map(([text, count]) => text.repeat(count)).join(''));
      const packed = Block.allocate(input.length * 2);
      const end = compressor.compress(input, packed, 0, input.length * 2);
      const output = Slice.of('#'.repeat(input.length + 32));
      expect(decompress(new Slice(packed, 0, end), output.block, input.length, 16)).toBe(true);
      expect(output.toString()).toBe(`${'#'.repeat(16)}${input}${'#'.repeat(16)}`);
      if (end > 0) expect(compressor.compress(input, packed, 0, end - 1)).toBe(-1);
    }),
    { seed: 1 },
  );
});

test.each(['\x05ab', '\x20\x00', '\x00a\x20', '\x00a\xe0\xff\x00', '\x00a'])(
  'malformed input %j is refused',
  (input) => {
    expect(decompress(Slice.of(input), Block.allocate(4), 4)).toBe(false);
  },
);

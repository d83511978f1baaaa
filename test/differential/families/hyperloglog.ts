import type { Family } from '../family.ts';

// The stored bytes are compared too, when all keys are read at the end.
export const hyperloglog: Family = {
  pfadd: {
    weight: 3,
    args: (d) => [
      d.key('hll'),
      d.mostly(
        d.some(12, () => d.int(0, 5000)),
        [],
        d.texts(),
      ),
    ],
    // Any other key may have been corrupted as a string. Redis then keeps the elements that it added before it noticed.
    expand: (words) => [words[1]?.startsWith('hll:') ? words : words.slice(0, 3)],
  },
  pfcount: { weight: 2, args: (d) => d.keys('hll') },
  pfmerge: (d) => [d.key('hll'), d.mostly(d.keys('hll'), [])],
  pfdebug: { weight: 0.3, args: (d) => [d.mostly(d.oneOf('ENCODING', 'DECODE'), 'TODENSE'), d.key('hll')] },
};

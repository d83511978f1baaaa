import { type Argument, type Draw, fixed } from '../draw.ts';
import type { Family, Generate } from '../family.ts';

const key = (d: Draw): string => d.key('string');
const keyAndValue: Generate = (d) => [key(d), d.text()];
const range: Generate = (d) => [key(d), d.index(), d.index()];

function expiry(d: Draw, other: string): Argument {
  return d.oneOf(
    ['EX', d.expiry(1)],
    ['PX', d.expiry(1000)],
    ['EXAT', d.expiry(1, true)],
    ['PXAT', d.expiry(1000, true)],
    other,
  );
}

export const strings: Family = {
  set: {
    weight: 3,
    // A key that is born expired lingers until something looks at it.
    expand: (words) => (words.includes('1') && words.length > 4 ? [words, ['EXISTS', words[1]]] : [words]),
    args: (d) => [
      keyAndValue(d),
      d.maybe(d.mostly(d.oneOf('NX', 'XX'), ['NX', 'XX'])),
      d.maybe('GET'),
      d.maybe(expiry(d, 'KEEPTTL'), d.mostly([], 'KEEPTTL')),
    ],
  },
  setnx: keyAndValue,
  setex: (d) => [key(d), d.expiry(1), d.text()],
  psetex: (d) => [key(d), d.expiry(1000), d.text()],
  getset: keyAndValue,
  append: keyAndValue,
  mset: (d) => d.some(3, () => keyAndValue(d)),
  msetnx: (d) => d.some(2, () => keyAndValue(d)),
  get: (d) => [key(d)],
  getdel: (d) => [key(d)],
  getex: (d) => [key(d), d.mostly(expiry(d, 'PERSIST'), [])],
  mget: (d) => d.keys('string'),
  strlen: (d) => [key(d)],
  getrange: range,
  substr: range,
  setrange: (d) => [key(d), d.mostly(d.int(0, 8), 100, 536870912), d.mostly(d.text(), '')],
  incr: (d) => [key(d)],
  decr: (d) => [key(d)],
  incrby: (d) => [key(d), d.integer()],
  decrby: (d) => [key(d), d.integer()],
  // On keys of its own, which hold only sums of such increments.
  incrbyfloat: (d) => [fixed(`float:${d.int(0, 1)}`), d.floatIncrement()],
  lcs: (d) => [
    key(d),
    key(d),
    d.maybe('LEN'),
    d.maybe('IDX'),
    d.maybe('MINMATCHLEN', d.count()),
    d.maybe('WITHMATCHLEN'),
  ],
};

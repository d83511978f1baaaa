import { type Argument, type Draw, fixed } from '../draw.ts';
import type { Family, Generate } from '../family.ts';

const key = (d: Draw): string => d.key('string');
const keyAndValue: Generate = (d) => [key(d), d.text()];
const range: Generate = (d) => [key(d), d.index(), d.index()];

export function expiry(d: Draw, other: string): Argument {
  return d.oneOf(
    ['EX', d.expiry(1)],
    ['PX', d.expiry(1000)],
    ['EXAT', d.expiry(1, true)],
    ['PXAT', d.expiry(1000, true)],
    other,
  );
}

/** A digest is that of "a", in either case, or malformed. */
function comparison(d: Draw): Argument {
  const digest = d.mostly('e6c632b61e964e1f', 'E6C632B61E964E1F', 'e6');
  return d.oneOf([d.oneOf('IFEQ', 'IFNE'), d.text()], [d.oneOf('IFDEQ', 'IFDNE'), digest]);
}

export const strings: Family = {
  set: {
    weight: 3,
    // A key that is born expired lingers until something looks at it.
    expand: (words) => (words.includes('1') && words.length > 4 ? [words, ['EXISTS', words[1]]] : [words]),
    args: (d) => [
      keyAndValue(d),
      d.maybe(d.has('digest') && d.chance(0.5) ? comparison(d) : d.mostly(d.oneOf('NX', 'XX'), ['NX', 'XX'])),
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
  msetex: {
    expand: (words) => (words.includes('1') ? [words, ['EXISTS', ...words.slice(1)]] : [words]),
    args: (d) => [d.counted(3, () => keyAndValue(d)), d.maybe(d.oneOf('NX', 'XX')), d.maybe(expiry(d, 'KEEPTTL'))],
  },
  delex: (d) => [key(d), d.mostly(comparison(d), [])],
  digest: (d) => [key(d)],
  increx: (d) => [
    key(d),
    d.maybe('BYINT', d.integer()),
    d.maybe('LBOUND', d.integer()),
    d.maybe('UBOUND', d.integer()),
    d.maybe('SATURATE'),
    d.maybe(expiry(d, 'PERSIST'), d.maybe('ENX')),
  ],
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

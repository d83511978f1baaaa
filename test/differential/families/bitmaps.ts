import type { Argument, Draw } from '../draw.ts';
import type { Family } from '../family.ts';

const key = (d: Draw): string => d.key('string');
const offset = (d: Draw): Argument => d.mostly(d.int(0, 100), 2000, 4294967296);
const position = (d: Draw): Argument => d.oneOf(d.index(), d.int(-100, 100));
const unit = (d: Draw): Argument => d.maybe(d.oneOf('BYTE', 'BIT'));

function field(d: Draw): Argument {
  const type = d.mostly(`${d.oneOf('i', 'u')}${d.oneOf(d.int(1, 16), d.int(1, 63))}`, 'i64', 'u63', 'u64', 'i0');
  return [type, d.oneOf(offset(d), `#${d.int(0, 5)}`)];
}

function operation(d: Draw): Argument {
  const overflow = d.maybe('OVERFLOW', d.oneOf('WRAP', 'SAT', 'FAIL'));
  return [overflow, d.oneOf(['GET', field(d)], [d.oneOf('SET', 'INCRBY'), field(d), d.integer()])];
}

export const bitmaps: Family = {
  setbit: { weight: 2, args: (d) => [key(d), offset(d), d.mostly(d.int(0, 1), 2)] },
  getbit: (d) => [key(d), offset(d)],
  bitcount: (d) => [key(d), d.mostly([position(d), position(d), unit(d)], [])],
  bitpos: (d) => [key(d), d.int(0, 1), d.oneOf([], position(d), [position(d), position(d), unit(d)])],
  bitop: (d) => [
    d.oneOf('AND', 'OR', 'XOR', 'NOT', ...(d.has('xdelex') ? ['DIFF', 'DIFF1', 'ANDOR', 'ONE'] : [])),
    key(d),
    d.keys('string'),
  ],
  bitfield: { weight: 2, args: (d) => [key(d), d.some(3, () => operation(d))] },
  bitfield_ro: (d) => [key(d), d.some(3, () => d.mostly(['GET', field(d)], operation(d)))],
};

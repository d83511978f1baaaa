import { type Argument, type Draw, fixed } from '../draw.ts';
import type { Family, Generate } from '../family.ts';
import { sampleOf, scanArguments, scanToEnd } from '../probes.ts';
import { each, milliseconds, seconds, unordered, unorderedPairs } from '../shape.ts';
import { expiry } from './strings.ts';

const key = (d: Draw): string => d.key('hash');
const oneKey: Generate = (d) => [key(d)];
const oneField: Generate = (d) => [key(d), d.text()];
const pairs: Generate = (d) => [key(d), d.some(4, () => [d.text(), d.text()])];
const fieldList = (d: Draw): Argument => ['FIELDS', d.counted(3, () => d.text())];
const someFields: Generate = (d) => [key(d), fieldList(d)];

/** From Redis 8.4 on, options may follow the fields. */
function arranged(d: Draw, options: Argument, fields: Argument): Argument {
  return d.has('msetex') && d.chance(0.3) ? [fields, options] : [options, fields];
}

function expire(unitsPerSecond: 1 | 1000, absolute: boolean): Generate {
  return (d) => [
    key(d),
    d.expiry(unitsPerSecond, absolute),
    arranged(d, d.maybe(d.oneOf('NX', 'XX', 'GT', 'LT')), fieldList(d)),
  ];
}

export const hashes: Family = {
  hset: { weight: 3, args: pairs },
  hmset: pairs,
  hsetnx: (d) => [key(d), d.text(), d.text()],
  hget: oneField,
  hexists: oneField,
  hstrlen: oneField,
  hmget: (d) => [key(d), d.texts()],
  hdel: { weight: 3, args: (d) => [key(d), d.texts(8)] },
  hlen: oneKey,
  hkeys: { args: oneKey, view: unordered },
  hvals: { args: oneKey, view: unordered },
  hgetall: { args: oneKey, view: unorderedPairs },
  hincrby: (d) => [key(d), d.text(), d.integer()],
  // On a field of its own, which holds only sums of such increments.
  hincrbyfloat: (d) => [key(d), fixed('float'), d.floatIncrement()],
  hrandfield: {
    args: (d) => [key(d), d.maybe(d.index(), d.maybe('WITHVALUES'))],
    probe: sampleOf((words) => ['HGETALL', words[1]], 'WITHVALUES'),
  },
  hscan: { args: (d) => [key(d), scanArguments(d), d.modern ? d.maybe('NOVALUES') : []], probe: scanToEnd(2, 2) },
  hexpire: expire(1, false),
  hpexpire: expire(1000, false),
  hexpireat: expire(1, true),
  hpexpireat: expire(1000, true),
  hpersist: someFields,
  hgetdel: someFields,
  hgetex: (d) => [key(d), arranged(d, d.maybe(expiry(d, 'PERSIST')), fieldList(d))],
  hsetex: (d) => [
    key(d),
    arranged(
      d,
      [d.maybe(d.oneOf('FNX', 'FXX')), d.maybe(expiry(d, 'KEEPTTL'))],
      ['FIELDS', d.counted(3, () => [d.text(), d.text()])],
    ),
  ],
  httl: { args: someFields, view: each(seconds) },
  hpttl: { args: someFields, view: each(milliseconds) },
  hexpiretime: { args: someFields, view: each(seconds) },
  hpexpiretime: { args: someFields, view: each(milliseconds) },
};

import type { Client } from '../client.ts';
import { type Argument, type Draw, fixed } from '../draw.ts';
import { type Family, hasWord, type Words } from '../family.ts';
import { note, type Shape } from '../shape.ts';

/** Once any number has overflowed, Redis's SORT refuses good ones too, until a score is next read. */
const FORGET_OVERFLOW = ['ZADD', 'nothing', 'XX', '0', 'member'];

/** Elements from 0 to 3 name keys that other families fill. */
const lookup = (d: Draw): Argument => d.oneOf('string:*', 'hash:*->a', 'hash:*->1', 'missing:*');

// ALPHA never comes with BY, where it would leave the order of equal weights open.
const options = (d: Draw): Argument => [
  d.key(d.pick(['list', 'set', 'zset'])),
  d.oneOf([], 'ALPHA', 'ALPHA', ['BY', fixed(`${lookup(d)}`)]),
  d.maybe('LIMIT', d.int(-1, 3), d.count()),
  d.maybe(d.some(2, () => ['GET', d.oneOf('#', lookup(d))])),
  d.maybe(d.oneOf('ASC', 'DESC')),
];

/** An unsorted set comes in any order, unless it is stored. */
async function sortWhereDefined(client: Client, words: Words): Promise<Shape> {
  await client.send(...FORGET_OVERFLOW);
  const isSet = words.length > 1 && (await client.send('TYPE', words[1])).text === 'set';
  return isSet && hasWord(words, 'NOSORT') ? note('unspecified') : client.send(...words);
}

/** Never sorted in turn: it may hold zero bytes, at which Redis stops comparing. */
const STORED = 'sorted';
const UNSORTED = ['BY', fixed('nosort')];

export const sort: Family = {
  sort: {
    args: (d) => [options(d), d.maybe(fixed('STORE'), fixed(STORED), d.maybe(UNSORTED))],
    expand: (words) => [FORGET_OVERFLOW, words, ...(words.includes(STORED) ? [['LRANGE', STORED, '0', '-1']] : [])],
  },
  sort_ro: {
    args: (d) => [options(d), d.maybe(UNSORTED), d.mostly([], ['STORE', d.key('list')])],
    probe: sortWhereDefined,
  },
};

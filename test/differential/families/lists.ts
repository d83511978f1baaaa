import type { Argument, Draw } from '../draw.ts';
import type { Family, Generate } from '../family.ts';

const key = (d: Draw): string => d.key('list');
const side = (d: Draw): Argument => d.oneOf('LEFT', 'RIGHT');
const push: Generate = (d) => [key(d), d.texts(6)];
const pop: Generate = (d) => [key(d), d.maybe(d.count())];

export const listMove: Generate = (d) => [key(d), key(d), side(d), side(d)];
export const listMultiPop: Generate = (d) => [d.counted(3, () => key(d)), side(d), d.maybe('COUNT', d.count())];

export const lists: Family = {
  lpush: { weight: 2, args: push },
  rpush: { weight: 2, args: push },
  lpushx: push,
  rpushx: push,
  lpop: pop,
  rpop: pop,
  lmpop: listMultiPop,
  lmove: listMove,
  rpoplpush: (d) => [key(d), key(d)],
  llen: (d) => [key(d)],
  lindex: (d) => [key(d), d.index()],
  lrange: (d) => [key(d), d.index(), d.index()],
  lset: (d) => [key(d), d.index(), d.text()],
  linsert: (d) => [key(d), d.oneOf('BEFORE', 'AFTER'), d.text(), d.text()],
  lrem: (d) => [key(d), d.int(-2, 2), d.text()],
  ltrim: (d) => [key(d), d.mostly(d.int(0, 2), d.index()), d.mostly(d.int(-3, -1), d.index())],
  lpos: (d) => [
    key(d),
    d.text(),
    d.maybe('RANK', d.int(-3, 3)),
    d.maybe('COUNT', d.count()),
    d.maybe('MAXLEN', d.count()),
  ],
};

import { type Argument, type Draw, fixed } from '../draw.ts';
import type { Family, Generate, Generator, Words } from '../family.ts';
import { at, each, fields, milliseconds, typeOnly, type View } from '../shape.ts';

const key = (d: Draw): string => d.key('stream');
const group = (d: Draw): Argument => d.mostly('readers', 'others');
const consumer = (d: Draw): Argument => d.oneOf('ann', 'bob', 'cy');
/** Takes the clock's place in IDs: slow enough that an ID from the recent past often exists. */
const now = (d: Draw): number => 10 + (d.step >> 5);
const id = (d: Draw): Argument => d.mostly(`${now(d) - d.int(0, 4)}-${d.int(0, 2)}`, now(d), '0-0', '0-1');
const ids = (d: Draw): Argument => d.some(4, () => id(d));
const bound = (d: Draw, open: string): Argument => d.oneOf(open, open, id(d), `(${id(d)}`);
const count = (d: Draw): Argument => d.maybe('COUNT', d.count());
const block = (d: Draw): Argument => (d.chance(0.02) ? ['BLOCK', fixed(d.pick([1, -1]))] : []);
/** Every entry has been idle that long, or none has. */
const minIdle = (d: Draw): Argument => d.mostly(0, 1e13);
const entriesRead = (d: Draw): Argument => d.mostly([], ['ENTRIESREAD', d.int(-1, 9)]);

function trim(d: Draw): Argument {
  const [strategy, threshold] = d.chance(0.5) ? ['MAXLEN', d.int(0, 20)] : ['MINID', id(d)];
  return [strategy, d.oneOf([threshold], ['=', threshold], ['~', threshold, d.maybe('LIMIT', d.int(0, 6))])];
}

function sources(d: Draw, position: () => Argument): Argument {
  const keys = d.some(2, () => key(d));
  return ['STREAMS', keys, keys.map(position)];
}

const add: Generate = (d) => [
  key(d),
  d.mostly([], 'NOMKSTREAM', trim(d)),
  fixed(d.chance(0.9) ? `${now(d)}-*` : d.pick([`${id(d)}`, 'junk', '1-2-3'])),
  d.oneOf(
    ['field', d.text()],
    d.some(3, () => [d.text(), d.text()]),
  ),
];

const claim: Generate = (d) => [
  [key(d), group(d), consumer(d), minIdle(d), ids(d)],
  d.mostly([], ['IDLE', 500_000], ['TIME', 1_000_000], ['LASTID', id(d)]),
  [d.maybe('RETRYCOUNT', d.int(0, 5)), d.maybe('FORCE'), d.maybe('JUSTID')],
];

const fullConsumer = fields({
  'seen-time': milliseconds,
  'active-time': milliseconds,
  pending: each(at(1, milliseconds)),
});
// No effect carries a consumer's times, or the delivery that reading its history amounts to.
const withoutDeliveries = (kept: number): View => each((row) => ({ ...row, items: row.items.slice(0, kept) }));
const reloadedConsumer = fields({ 'seen-time': null, 'active-time': null, pending: withoutDeliveries(1) });
const reloadedGroup = fields({ pending: withoutDeliveries(2), consumers: each(reloadedConsumer) });
const fullGroup = fields({ pending: each(at(2, milliseconds)), consumers: each(fullConsumer) });

/** 7.0 creates a consumer only once it is given an entry, so there it is created beforehand. */
function withConsumer(membership: (words: Words) => Words[]): Generator['expand'] {
  return (words, modern) => [
    ...(modern ? [] : membership(words)).map((names) => ['XGROUP', 'CREATECONSUMER', ...names]),
    words,
  ];
}

const withClaimer = withConsumer((words) => (words.length > 3 ? [words.slice(1, 4)] : []));
const withReader = withConsumer((words) =>
  words.filter((word) => word.includes(':')).map((name) => [name, ...words.slice(2, 4)]),
);

export const streams: Family = {
  xadd: { weight: 8, args: add },
  xlen: (d) => [key(d)],
  xrange: (d) => [key(d), bound(d, '-'), bound(d, '+'), count(d)],
  xrevrange: (d) => [key(d), bound(d, '+'), bound(d, '-'), count(d)],
  xdel: (d) => [key(d), ids(d)],
  xtrim: (d) => [key(d), trim(d)],
  // 7.0 takes an ID below a deleted one, so there it is given none that could be.
  xsetid: {
    weight: 0.3,
    args: (d) => [
      key(d),
      fixed(d.modern ? `${id(d)}` : `${now(d)}-99`),
      d.maybe('ENTRIESADDED', d.int(0, 50)),
      d.maybe('MAXDELETEDID', id(d)),
    ],
  },
  xread: (d) => [count(d), block(d), sources(d, () => d.mostly(id(d), '$', '>', d.modern ? '+' : 0))],
  xreadgroup: {
    weight: 4,
    expand: withReader,
    args: (d) => [
      'GROUP',
      group(d),
      consumer(d),
      count(d),
      block(d),
      d.mostly([], 'NOACK'),
      sources(d, () => d.oneOf('>', '>', d.mostly(0, id(d), '$'))),
    ],
  },
  xack: (d) => [key(d), group(d), ids(d)],
  xpending: {
    args: (d) => [
      key(d),
      group(d),
      d.oneOf([], [d.maybe('IDLE', minIdle(d)), bound(d, '-'), bound(d, '+'), d.count(), d.maybe(consumer(d))]),
    ],
    view: (reply, words) => (words.length > 3 ? each(at(2, milliseconds))(reply) : reply),
    reloadedView: (reply) => (reply.items[0]?.type === 'array' ? withoutDeliveries(2)(reply) : reply),
  },
  xclaim: { args: claim, expand: withClaimer },
  xautoclaim: {
    args: (d) => [key(d), group(d), consumer(d), minIdle(d), bound(d, '-'), count(d), d.maybe('JUSTID')],
    expand: withClaimer,
  },
  'xgroup|create': {
    weight: 2,
    args: (d) => [key(d), group(d), d.oneOf(0, '$', id(d)), d.maybe('MKSTREAM'), entriesRead(d)],
  },
  'xgroup|setid': { weight: 0.5, args: (d) => [key(d), group(d), d.oneOf(0, '$', id(d)), entriesRead(d)] },
  'xgroup|destroy': { weight: 0.2, args: (d) => [key(d), group(d)] },
  'xgroup|createconsumer': { weight: 0.5, args: (d) => [key(d), group(d), consumer(d)] },
  'xgroup|delconsumer': { weight: 0.5, args: (d) => [key(d), group(d), consumer(d)] },
  'xgroup|help': { weight: 0.1, args: () => [], view: typeOnly },
  'xinfo|stream': {
    args: (d) => [key(d), d.maybe('FULL', count(d))],
    view: fields({ 'radix-tree-nodes': typeOnly, groups: each(fullGroup) }),
    legacyView: fields({ groups: each(fields({ consumers: each(fields({ 'active-time': null })) })) }),
    reloadedView: fields({ groups: each(reloadedGroup) }),
  },
  'xinfo|groups': (d) => [key(d)],
  'xinfo|consumers': {
    args: (d) => [key(d), group(d)],
    view: each(fields({ idle: milliseconds, inactive: milliseconds })),
    legacyView: each(fields({ inactive: null })),
    reloadedView: each(fields({ idle: null, inactive: null })),
  },
  'xinfo|help': { weight: 0.1, args: () => [], view: typeOnly },
};

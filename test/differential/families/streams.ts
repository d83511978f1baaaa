import { type Argument, type Draw, fixed } from '../draw.ts';
import { type Family, type Generate, type Generator, hasWord, type Words } from '../family.ts';
import { at, each, fields, milliseconds, typeOnly, unordered, type View } from '../shape.ts';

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
const policy = (d: Draw): Argument => (d.has('xdelex') ? d.oneOf([], 'KEEPREF', 'DELREF', 'ACKED') : []);

function countedIds(d: Draw): Argument {
  const list = d.some(4, () => id(d));
  return ['IDS', list.length, list];
}

function trim(d: Draw): Argument {
  const [strategy, threshold] = d.chance(0.5) ? ['MAXLEN', d.int(0, 20)] : ['MINID', id(d)];
  return [strategy, d.oneOf([threshold], ['=', threshold], ['~', threshold, d.maybe('LIMIT', d.int(0, 6))]), policy(d)];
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
// Redis 7.0 counts trimmed entries as lag, and 8.6 has no XNACK.
const legacyGroup = fields({ 'entries-read': null, lag: null, consumers: each(fields({ 'active-time': null })) });
const IDEMPOTENCE_FIELDS = 'idmp-duration idmp-maxsize pids-tracked iids-tracked iids-added iids-duplicates'.split(' ');
const fullGroup = fields({ 'nacked-count': null, pending: each(at(2, milliseconds)), consumers: each(fullConsumer) });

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

/** Entries of one millisecond are claimed in the order of their delivery, which a dump does not keep. */
const claimedEntries: View = (entries) => each(at(2, milliseconds))(unordered(entries));
/** In RESP2 each stream is a pair, and in RESP3 they make one map. */
const claimedStreams: View = (reply) =>
  (reply.type === 'map' ? each(claimedEntries) : each(at(1, claimedEntries)))(reply);

/** A stream whose IDs lie ahead of the clock, so that those it gives out are predictable and no message expires. */
const PRODUCED = 'produced';
const AHEAD_MS = 4_000_000_000_000;
const addAhead = ['XADD', PRODUCED, 'MAXLEN', '20', `${AHEAD_MS}-*`, 'field', 'value'];

/** XADD's IDMP and IDMPAUTO are tried here, with the names that were drawn for XIDMPRECORD. */
function withProducers(words: Words): Words[] {
  const [producer = 'ann', name = 'one'] = words.slice(2);
  const retry = (...option: string[]): Words => ['XADD', PRODUCED, ...option, '*', 'field', name];
  return [addAhead, words, retry('IDMP', producer, name), retry('IDMPAUTO', producer), ['XINFO', 'STREAM', PRODUCED]];
}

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
      // Redis leaves a group's count above one that is lowered, so this one only rises.
      d.maybe('ENTRIESADDED', fixed(d.chance(0.9) ? 10 * d.step : -1)),
      d.maybe('MAXDELETEDID', id(d)),
    ],
  },
  xread: (d) => [count(d), block(d), sources(d, () => d.mostly(id(d), '$', '>', d.modern ? '+' : 0))],
  xreadgroup: {
    weight: 4,
    expand: withReader,
    view: (reply, words) => (hasWord(words, 'CLAIM') ? claimedStreams(reply) : reply),
    args: (d) => [
      'GROUP',
      group(d),
      consumer(d),
      d.has('xcfgset') && d.chance(0.2) ? ['CLAIM', minIdle(d)] : count(d),
      block(d),
      d.mostly([], 'NOACK'),
      sources(d, () => d.oneOf('>', '>', d.mostly(0, id(d), '$'))),
    ],
  },
  xack: (d) => [key(d), group(d), ids(d)],
  xdelex: (d) => [key(d), policy(d), countedIds(d)],
  xackdel: (d) => [key(d), group(d), policy(d), countedIds(d)],
  xnack: (d) => [
    [key(d), group(d), d.oneOf('SILENT', 'FAIL', 'FATAL'), countedIds(d)],
    [d.maybe('RETRYCOUNT', d.int(0, 5)), d.maybe('FORCE')],
  ],
  xcfgset: {
    weight: 0.1,
    args: (d) => [fixed(PRODUCED), d.maybe('IDMP-DURATION', d.int(1000, 1001)), d.maybe('IDMP-MAXSIZE', d.int(0, 4))],
  },
  xidmprecord: {
    args: (d) => [
      fixed(PRODUCED),
      consumer(d),
      d.oneOf('one', 'two', 'three', d.text()),
      `${AHEAD_MS}-${d.int(0, 30)}`,
    ],
    expand: withProducers,
  },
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
    legacyView: fields({
      ...Object.fromEntries(IDEMPOTENCE_FIELDS.map((name) => [name, null])),
      groups: each(legacyGroup),
    }),
    reloadedView: fields({ 'iids-added': null, 'iids-duplicates': null, groups: each(reloadedGroup) }),
  },
  'xinfo|groups': { args: (d) => [key(d)], legacyView: each(fields({ 'entries-read': null, lag: null })) },
  'xinfo|consumers': {
    args: (d) => [key(d), group(d)],
    view: each(fields({ idle: milliseconds, inactive: milliseconds })),
    legacyView: each(fields({ inactive: null })),
    reloadedView: each(fields({ idle: null, inactive: null })),
  },
  'xinfo|help': { weight: 0.1, args: () => [], view: typeOnly },
};

import type { Client } from '../client.ts';
import { type Draw, KINDS } from '../draw.ts';
import type { Family, Generate, Words } from '../family.ts';
import { scanArguments, scanToEnd } from '../probes.ts';
import { milliseconds, type Shape, seconds, typeOnly, unordered, type View } from '../shape.ts';

const oneKey: Generate = (d) => [d.key()];
const flush = { weight: 0.05, args: (d: Draw) => [d.maybe(d.oneOf('SYNC', 'ASYNC'))] };

const twoKeys: Generate = (d) => {
  const kind = d.pick(KINDS);
  return [d.key(kind), d.key(kind)];
};

function expire(unitsPerSecond: 1 | 1000, absolute: boolean): Generate {
  return (d) => [
    d.key(),
    d.expiry(unitsPerSecond, absolute),
    d.maybe(d.some(2, () => d.oneOf('NX', 'XX', 'GT', 'LT'))),
  ];
}

async function randomKeyExists(client: Client, words: Words): Promise<Shape> {
  const reply = await client.send(...words);
  return reply.type === 'bulk' ? client.send('EXISTS', reply.text) : reply;
}

/** 7.0 has no listpack for lists or sets, and does not choose an encoding by the number of arguments. */
const stringsAndStreams: View = (shape) => (/^(int|embstr|raw|stream)$/.test(shape.text) ? shape : typeOnly(shape));

/** In 8.6, a key's length decides whether its string is embedded, and HGETEX PERSIST makes room for TTLs. */
const mainEncoding: View = (shape) => ({
  ...shape,
  text: shape.text.replace('embstr', 'raw').replace('listpackex', 'listpack'),
});

export const keys: Family = {
  del: (d) => d.keys(),
  unlink: { weight: 0.3, args: (d) => d.keys() },
  exists: (d) => d.keys(),
  touch: (d) => d.keys(),
  type: oneKey,
  rename: twoKeys,
  renamenx: twoKeys,
  copy: (d) => [twoKeys(d), d.maybe('DB', d.db()), d.maybe('REPLACE')],
  move: (d) => [d.key(), d.db()],
  select: { weight: 0.3, args: (d) => [d.db()] },
  swapdb: { weight: 0.3, args: (d) => [d.db(), d.db()] },
  dbsize: () => [],
  flushdb: flush,
  flushall: flush,
  keys: { args: (d) => [d.pattern()], view: unordered },
  scan: { args: (d) => [scanArguments(d), d.maybe('TYPE', d.pick(KINDS))], probe: scanToEnd(1, 1) },
  randomkey: { args: () => [], probe: randomKeyExists },
  expire: expire(1, false),
  pexpire: expire(1000, false),
  expireat: expire(1, true),
  pexpireat: expire(1000, true),
  persist: oneKey,
  ttl: { args: oneKey, view: seconds },
  pttl: { args: oneKey, view: milliseconds },
  expiretime: { args: oneKey, view: seconds },
  pexpiretime: { args: oneKey, view: milliseconds },
  // Loading chooses each encoding anew.
  'object|encoding': {
    weight: 5,
    args: oneKey,
    legacyView: stringsAndStreams,
    modernView: mainEncoding,
    reloadedView: typeOnly,
  },
  // Redis shares one object, and so one idle time, among all keys with the same small integer.
  'object|idletime': { args: oneKey, view: typeOnly },
  'object|freq': oneKey,
  'object|refcount': { args: oneKey, view: typeOnly },
  'object|help': { weight: 0.1, args: () => [], view: typeOnly },
};

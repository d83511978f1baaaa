import type { Client } from '../client.ts';
import { type Argument, type Draw, fixed } from '../draw.ts';
import { type Family, type Generate, type Generator, hasWord, type Words } from '../family.ts';
import { group, leaves, note, type Shape, unordered, type View } from '../shape.ts';

const UNITS: [name: string, meters: number][] = [
  ['m', 1],
  ['km', 1000],
  ['mi', 1609],
  ['ft', 0.3],
];
const STORED = 'found';

const key = (d: Draw): string => d.key('geo');
const place = (d: Draw): string => `place:${d.int(0, 15)}`;
const places: Generate = (d) => [key(d), d.some(3, () => place(d))];

/** Points gather where searches are hard too: by the date line, and near the pole. No two coincide. */
function point(d: Draw): Argument {
  const [longitude, latitude] = d.pick([
    [13, 38],
    [13, 38],
    [179, -1],
    [-180, -1],
    [20, 84],
  ]);
  return [(longitude + d.fraction()).toFixed(6), fixed((latitude + d.fraction() * 1.1).toFixed(6))];
}

function extent(d: Draw, dimensions: number): Argument {
  const [unit, meters] = d.pick(UNITS);
  return [
    Array.from({ length: dimensions }, () => Math.ceil((d.pick([20e3, 60e3, 200e3, 9e6]) * d.fraction()) / meters)),
    unit,
  ];
}

const order = (d: Draw): Argument => [d.maybe(d.oneOf('ASC', 'DESC')), d.maybe('COUNT', d.count())];
const extras = (d: Draw): Argument => [
  d.maybe('COUNT', d.count(), 'ANY'),
  d.maybe('WITHCOORD'),
  d.maybe('WITHDIST'),
  d.maybe('WITHHASH'),
];
const aroundPoint: Generate = (d) => [key(d), point(d), extent(d, 1), order(d)];
const aroundPlace: Generate = (d) => [key(d), place(d), extent(d, 1), order(d)];
const search: Generate = (d) => [
  key(d),
  d.oneOf(['FROMMEMBER', place(d)], ['FROMLONLAT', point(d)]),
  d.oneOf(['BYRADIUS', extent(d, 1)], ['BYBOX', extent(d, 2)]),
  order(d),
];

/** The last digits of coordinates and stored distances depend on the C library, and on whether the compiler fuses operations. */
const lastDigitsAside: View = leaves((shape) => {
  // A printed distance may round either way in its fourth decimal.
  if (/\.\d{4}$/.test(shape.text)) return { ...shape, tolerance: 1.5e-4 };
  return /^0$|\.\d{9}/.test(shape.text) ? { ...shape, tolerance: 1e-6 } : shape;
});

function matches(reply: Shape, words: Words): Shape {
  if (hasWord(words, 'ANY')) return note(`${reply.items.length} found`, reply.type);
  return lastDigitsAside(['ASC', 'DESC', 'COUNT'].some((word) => hasWord(words, word)) ? reply : unordered(reply));
}

/** What a search stores is read and removed at once, since its scores may differ in their last digits. */
async function searchAndCollect(client: Client, words: Words): Promise<Shape> {
  const reply = await client.send(...words);
  if (reply.type !== 'integer') return reply.type === 'error' ? reply : matches(reply, words);
  const stored = await client.send('ZRANGE', STORED, '0', '-1', 'WITHSCORES');
  await client.send('DEL', STORED);
  return group([reply, lastDigitsAside(stored)]);
}

function reading(args: Generate): Generator {
  return { args: (d) => [args(d), extras(d)], view: matches };
}

function storing(args: Generate): Generator {
  return {
    args: (d) => [args(d), d.oneOf(extras(d), [d.oneOf('STORE', 'STOREDIST'), fixed(STORED)])],
    probe: searchAndCollect,
  };
}

export const geo: Family = {
  geoadd: {
    weight: 3,
    args: (d) => [key(d), d.maybe(d.some(2, () => d.oneOf('NX', 'XX', 'CH'))), d.some(4, () => [point(d), place(d)])],
  },
  geodist: { args: (d) => [key(d), place(d), place(d), d.maybe(d.pick(UNITS)[0])], view: lastDigitsAside },
  geohash: places,
  geopos: { args: places, view: lastDigitsAside },
  geosearch: { ...reading(search), weight: 3 },
  geosearchstore: { args: (d) => [fixed(STORED), search(d), d.maybe('STOREDIST')], probe: searchAndCollect },
  georadius: storing(aroundPoint),
  georadiusbymember: storing(aroundPlace),
  georadius_ro: reading(aroundPoint),
  georadiusbymember_ro: reading(aroundPlace),
};

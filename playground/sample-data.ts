// A small tea shop, with a key of every type.
import type { CommandPart, EmbeddedServer } from '../src/index.ts';

type Command = CommandPart[];

/** Name, kind, price, and how grassy, floral, roasted and sweet it tastes. */
const TEAS: [string, string, number, number[]][] = [
  ['Dragon Well', 'green', 14.5, [0.8, 0.2, 0.4, 0.5]],
  ['Sencha', 'green', 9, [1, 0.1, 0, 0.3]],
  ['Jasmine Pearls', 'green', 12, [0.4, 1, 0, 0.6]],
  ['Iron Goddess', 'oolong', 16, [0.3, 0.9, 0.3, 0.5]],
  ['Big Red Robe', 'oolong', 28, [0, 0.3, 1, 0.4]],
  ['Silver Needle', 'white', 22, [0.3, 0.6, 0, 0.8]],
  ['Keemun', 'black', 11, [0, 0.4, 0.6, 0.6]],
  ['Assam', 'black', 7.5, [0, 0, 0.7, 0.4]],
];
const CUSTOMERS = ['ada', 'bob', 'chen', 'dara', 'eve', 'femi', 'gus', 'hana'];
const MINUTE_MS = 60_000;

const times = (count: number, make: (n: number) => Command): Command[] =>
  Array.from({ length: count }, (_, at) => make(at + 1));
const customer = (n: number): string => CUSTOMERS[n % CUSTOMERS.length];
const tea = (n: number): string => TEAS[(n * 3) % TEAS.length][0];

function strings(): Command[] {
  return [
    ['SET', 'shop:greeting', 'Welcome! 欢迎光临 🍵'],
    ['SET', 'shop:logo', Uint8Array.of(0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a, 0, 0, 0, 0x0d)],
    ['SET', 'stats:visits', 48_213],
    ...times(24, (n) => ['SET', `session:${(n * 40_503).toString(16)}`, customer(n), 'EX', 3600 + 900 * n]),
    // These expire together, for the analysis to find.
    ...times(150, (n) => ['SET', `cache:page:${n}`, `<h1>${tea(n)}</h1>`, 'EX', 7200]),
    ...times(20, (n) => ['SETBIT', 'stats:open-days', n + Math.floor(n / 6), 1]),
    ['PFADD', 'stats:visitors', ...CUSTOMERS],
  ];
}

function collections(): Command[] {
  return [
    ...CUSTOMERS.map((name, at) => [
      'HSET',
      `customer:${at + 1}`,
      'name',
      name,
      'likes',
      tea(at),
      'orders',
      3 * at + 1,
    ]),
    ['HSET', 'customer:1', 'coupon', 'SPRING'],
    ['HEXPIRE', 'customer:1', 86_400, 'FIELDS', 1, 'coupon'],
    ...times(12, (n) => ['RPUSH', 'orders:to-pack', `order ${1000 + n}`]),
    ...TEAS.map(([name, kind]) => ['SADD', `kind:${kind}`, name]),
    ...TEAS.map(([name, , price]) => ['ZADD', 'shop:bestsellers', Math.round(9000 / price), name]),
    ['GEOADD', 'shop:branches', 120.16, 30.27, 'Hangzhou', 135.77, 35.01, 'Kyoto', -0.13, 51.51, 'London'],
    ['ARSET', 'shop:shelves', 0, ...TEAS.map(([name]) => name)],
    ...times(30, (n) => [
      'XADD',
      'orders:events',
      '*',
      'customer',
      customer(n),
      'tea',
      tea(n),
      'grams',
      50 * (1 + (n % 4)),
    ]),
    ['XGROUP', 'CREATE', 'orders:events', 'shipping', 0],
    ['XREADGROUP', 'GROUP', 'shipping', 'packer-1', 'COUNT', 18, 'STREAMS', 'orders:events', '>'],
  ];
}

function modules(nowMs: number): Command[] {
  return [
    ...TEAS.map(([name, kind, price], at) => [
      'JSON.SET',
      `tea:${at + 1}`,
      '$',
      JSON.stringify({ name, kind, price, brewing: { celsius: kind === 'green' ? 80 : 95, minutes: [2, 3, 5] } }),
    ]),
    ...TEAS.map(([name, kind, price, taste]) => [
      'VADD',
      'shop:tastes',
      'VALUES',
      taste.length,
      ...taste,
      name,
      'SETATTR',
      JSON.stringify({ kind, price }),
    ]),
    ['TS.CREATE', 'shop:temperature', 'LABELS', 'room', 'storage', 'unit', 'celsius'],
    ...times(288, (n) => [
      'TS.ADD',
      'shop:temperature',
      nowMs - (288 - n) * 5 * MINUTE_MS,
      (18 + 3 * Math.sin(n / 46) + Math.sin(n / 3) / 4).toFixed(1),
    ]),
    ...TEAS.map(([name], at) => ['FT.SUGADD', 'shop:suggestions', name, at + 1]),
    'FT.CREATE teas ON JSON PREFIX 1 tea: SCHEMA $.name AS name TEXT $.kind AS kind TAG $.price AS price NUMERIC'.split(
      ' ',
    ),
  ];
}

function sketches(): Command[] {
  return [
    ['BF.MADD', 'sketch:known-customers', ...CUSTOMERS],
    ['CF.INSERT', 'sketch:open-coupons', 'ITEMS', 'SPRING', 'WELCOME'],
    ['CMS.INITBYDIM', 'sketch:page-views', 200, 4],
    ['CMS.INCRBY', 'sketch:page-views', ...TEAS.flatMap(([name], at) => [name, 40 + 17 * at])],
    ['TOPK.RESERVE', 'sketch:top-searches', 3],
    ...times(40, (n) => ['TOPK.ADD', 'sketch:top-searches', tea(n * n)]),
    ['TDIGEST.CREATE', 'sketch:delivery-hours'],
    ...times(60, (n) => ['TDIGEST.ADD', 'sketch:delivery-hours', 12 + ((n * n) % 61)]),
  ];
}

export async function addSampleData(server: EmbeddedServer): Promise<void> {
  const commands = [...strings(), ...collections(), ...modules(server.clock.now()), ...sketches()];
  await Promise.all(commands.map((command) => server.call(...command)));
}

/** A record as applications store them: short strings, a sentence, integers, floats, flags and some nesting. */
function order(id: number): object {
  return {
    id,
    customer: { name: 'Zoë Lindqvist', email: `customer${id}@example.com`, visits: 17, isMember: true },
    address: { street: '12 Harbour Road', city: 'Bergen', zip: '5003', lat: 60.39299, lon: 5.32415 },
    status: 'shipped',
    createdAt: '2026-03-14T09:26:53.589Z',
    note: 'Leave it with the neighbour if nobody answers, and ring the "upper" bell first.',
    coupon: null,
    tags: ['gift', 'express', 'fragile'],
    lines: Array.from({ length: 7 }, (_, line) => ({
      sku: `SKU-${(id * 31 + line * 977) % 100_000}`,
      title: 'Stoneware mug, blue',
      quantity: 1 + line,
      price: 12.25 + line,
      inStock: line % 3 > 0,
    })),
    total: 1234.56,
    views: 1000,
  };
}

export interface Sample {
  readonly name: string;
  readonly text: string;
  /** Of one number in it. */
  readonly path: string;
}

const range = <T>(length: number, make: (index: number) => T): T[] => Array.from({ length }, (_, index) => make(index));
const sample = (name: string, value: unknown, path: string): Sample => ({ name, text: JSON.stringify(value), path });
const wide = (count: number): object => Object.fromEntries(range(count, (i) => [`user:${i}`, 1000 + i]));
const long = (count: number): number[] => range(count, (i) => 100_000 + i);
const shops = range(10, (shop) => ({ days: range(10, (day) => range(10, (i) => order(shop * 100 + day * 10 + i))) }));

export const RECORD = sample('record', order(1), '$.views');

/** Each shape at about 1 KB and about 1 MB. The number is halfway through the small one, and late in the large one. */
export const SHAPES: readonly (readonly [small: Sample, large: Sample])[] = [
  [sample('wide object', wide(70), '$.user:35'), sample('wide object', wide(56_000), '$.user:55350')],
  [sample('long array', long(146), '$[73]'), sample('long array', long(150_000), '$[147000]')],
  [
    sample('deep mix', order(1), '$.lines[3].quantity'),
    sample('deep mix', { shops }, '$.shops[8].days[8][8].lines[3].quantity'),
  ],
];

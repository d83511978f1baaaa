import type { LoadCase } from '../case.ts';
import { benchmark, fill, type LoadShape, padded } from '../load.ts';

const SIZES: { name: string; bytes: number; shape: LoadShape & { keyspace: number } }[] = [
  { name: '1kb', bytes: 2 ** 10, shape: { requests: 150_000, keyspace: 100_000 } },
  { name: '100kb', bytes: 100 * 2 ** 10, shape: { requests: 15_000, keyspace: 2000 } },
  { name: '10mb', bytes: 10 * 2 ** 20, shape: { requests: 100, keyspace: 20, connections: 4 } },
];

export const sizeCases: LoadCase[] = SIZES.flatMap(({ name, bytes, shape }) =>
  ['get', 'set'].map((command) => ({
    name: `${command}-${name}`,
    prepare(target) {
      const value = Buffer.alloc(bytes, 'v');
      return fill(target, shape.keyspace, (index) => ['SET', `key:${padded(index)}`, value]);
    },
    // redis-benchmark makes the value itself, since an argument cannot be this long.
    load: benchmark(['-t', command, '-d', bytes], shape),
  })),
);

import type { Step } from '../lesson.ts';

const BY_HAND = `async function byHand(id) {
  const hit = await redis.call('GET', id);
  if (hit) return hit;
  const row = await db.find(id);
  if (row) await redis.call('SET', id, row, 'PX', 1200);
  return row;
}`;

const COMPARE = `await measure('byHand', byHand, visitors);
await measure('toolkit', (id) => cache.get(id), visitors);`;

export const steps: readonly Step[] = [
  {
    stage: 'databaseLoad',
    script: `${BY_HAND}
const cache = createCache(redis, {
  name: 'product', load: db.find, ttlMs: 1200,
  jitter: 0.5,
});
const visitors = () => db.ids;
${COMPARE}`,
    sources: ['src/toolkit/cache/entries.ts'],
  },
  {
    stage: 'databaseLoad',
    script: `${BY_HAND}
const cache = createCache(redis, {
  name: 'product', load: db.find, ttlMs: 1200,
});
const visitors = () => Array(100).fill('1');
${COMPARE}`,
    sources: ['src/toolkit/cache/filler.ts', 'src/toolkit/cache/entries.ts'],
  },
  {
    stage: 'databaseLoad',
    script: `${BY_HAND}
const cache = createCache(redis, {
  name: 'product', load: db.find, ttlMs: 1200,
  bloom: { ids: () => db.ids, expectedIds: 100 },
});
const madeUp = () => String(Math.random()).slice(2, 10);
const visitors = () => Array.from({ length: 30 }, madeUp);
${COMPARE}`,
    sources: ['src/toolkit/cache/bloom-filter.ts', 'src/toolkit/cache/reader.ts'],
  },
];

// Write-back: many quick changes reach the database as one batch.
import { createServer } from 'respite';
import { createCache } from 'respite/toolkit';

const redis = await createServer();
const database = new Map();
const positions = createCache(redis, {
  name: 'playback',
  ttlMs: 60_000,
  load: async (id) => database.get(id),
  writeBack: {
    everyMs: 60_000,
    async write(entries) {
      for (const { id, value } of entries) database.set(id, value);
    },
  },
});

for (const second of [10, 20, 30]) await positions.set('ada', second);
console.log(await positions.get('ada'), database.size); // 30 0

await positions.close();
console.log(database); // Map(1) { 'ada' => 30 }

await redis.close();

// Stream workers: a group shares out the entries, and remembers each until it is acknowledged.
import { createServer } from 'respite';

const redis = await createServer();

await redis.call('XGROUP', 'CREATE', 'orders', 'packers', '$', 'MKSTREAM');
await redis.call('XADD', 'orders', '*', 'item', 'tea');
await redis.call('XADD', 'orders', '*', 'item', 'scones');

async function take(worker) {
  const [[, [entry]]] = await redis.call(
    'XREADGROUP',
    'GROUP',
    'packers',
    worker,
    'COUNT',
    1,
    'STREAMS',
    'orders',
    '>',
  );
  return entry;
}

const [id, fields] = await take('ada');
console.log(fields); // [ 'item', 'tea' ]
await redis.call('XACK', 'orders', 'packers', id);

// Alan dies with an order in hand, and Ada takes it over. A real worker would wait for a minute of idleness, not 0 ms.
await take('alan');
const [, [[orphanId, orphan]]] = await redis.call('XAUTOCLAIM', 'orders', 'packers', 'ada', 0, '0');
console.log(orphan); // [ 'item', 'scones' ]
await redis.call('XACK', 'orders', 'packers', orphanId);

await redis.close();

// Closing orders that are not paid in time: a delayed job for each, which the payment cancels.
import { createServer } from 'respite';
import { createDelayQueue } from 'respite/toolkit';

const redis = await createServer();
const unpaid = createDelayQueue(redis, { name: 'unpaid' });

await unpaid.add({ order: 1 }, { id: 'order-1', delayMs: 100 });
await unpaid.add({ order: 2 }, { id: 'order-2', delayMs: 100 });
console.log(await unpaid.cancel('order-1')); // true

let worker;
const closed = await new Promise((resolve) => {
  worker = unpaid.consume(async ({ order }) => resolve(order));
});
console.log(closed); // 2
await worker.close();

await redis.close();

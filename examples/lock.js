// A lock around a read and a write, with a store that refuses a holder who has been overtaken.
import { createServer } from 'respite';
import { createLocks } from 'respite/toolkit';

const redis = await createServer();
const locks = createLocks(redis);

const invoice = { total: 0, token: 0 };
async function save(total, token) {
  if (token < invoice.token) throw new Error('A later holder has written already');
  Object.assign(invoice, { total, token });
}

function addLine(amount) {
  return locks.withLock('invoice:7', { ttlMs: 10_000, waitMs: 30_000 }, async ({ signal, token }) => {
    const { total } = invoice;
    await new Promise(setImmediate);
    signal.throwIfAborted();
    await save(total + amount, token);
  });
}

await Promise.all([addLine(10), addLine(20), addLine(30)]);
console.log(invoice.total); // 60

await redis.close();

// Finding a key that has grown too big, and deleting it without stalling the server.
import { createServer } from 'respite';
import { deleteInBatches, findBigKeys } from 'respite/toolkit';

const redis = await createServer();
await redis.call('SADD', 'followers:ada', ...Array.from({ length: 6000 }, (_, n) => `user-${n}`));

const [{ key, type, length }] = await findBigKeys(redis);
console.log(key, type, length); // followers:ada set 6000
console.log(await deleteInBatches(redis, key)); // 6000

await redis.close();

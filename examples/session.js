// A login session: a string whose life starts again with each use.
import { randomUUID } from 'node:crypto';
import { createServer } from 'respite';

const redis = await createServer();
const IDLE_SECONDS = 1800;

async function logIn(user) {
  const id = randomUUID();
  await redis.call('SET', `session:${id}`, user, 'EX', IDLE_SECONDS);
  return id;
}
const userOf = (id) => redis.call('GETEX', `session:${id}`, 'EX', IDLE_SECONDS);

const id = await logIn('ada');
console.log(await userOf(id)); // ada
await redis.call('DEL', `session:${id}`);
console.log(await userOf(id)); // null

await redis.close();

import { Redis } from 'ioredis';
import { expect, onTestFinished, test } from 'vitest';
import { createServer } from '../create-server.ts';

async function start() {
  const server = await createServer({ listen: false });
  const redis = new Redis(server.ioredisOptions);
  onTestFinished(() => redis.quit().then(server.close));
  return { server, redis, clientId: await redis.client('ID') };
}

const wordsOf = (commands) => commands.map(({ args }) => args.join(' '));

test('a recording lists what is sent between its start and its stop, with the database and the client', async () => {
  const { server, redis, clientId } = await start();
  const commands = server.record();
  const longer = server.record();
  await redis.select(2);
  await redis.set('naïve', 1);
  commands.stop();
  await server.call('PING');
  expect(commands).toStrictEqual([
    { args: ['select', '2'], db: 0, clientId },
    { args: ['set', 'naïve', '1'], db: 2, clientId },
  ]);
  expect(wordsOf(longer)).toEqual(['select 2', 'set naïve 1', 'PING']);
});

test('a command that is queued, blocked or delayed is listed once, and what a script calls is not', async () => {
  const { server, redis } = await start();
  using commands = server.record();
  await redis.multi().incr('n').exec();
  server.faults.delay('BLPOP', 1);
  const popping = redis.blpop('list', 0);
  await expect.poll(() => server.call('CLIENT', 'LIST')).toContain('cmd=blpop');
  await server.call('EVAL', "redis.call('RPUSH', 'list', 'a')", 0);
  await popping;
  const names = commands.map(({ args }) => args[0]).filter((name) => name !== 'CLIENT');
  expect(names).toEqual(['multi', 'incr', 'exec', 'blpop', 'EVAL']);
});

test('refused, unknown and inline commands are listed too', async () => {
  const { server } = await start();
  const commands = server.record();
  server.connect().end('GET\r\nNOSUCH thing\r\n');
  await expect.poll(() => wordsOf(commands)).toEqual(['GET', 'NOSUCH thing']);
});

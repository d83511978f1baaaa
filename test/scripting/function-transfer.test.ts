import { expect, onTestFinished, test } from 'vitest';
import { describeWithRedis } from '../support/interop.ts';
import { plain } from '../support/replies.ts';
import { startRedis, startRespite } from '../support/server-process.ts';

const SOURCE = `#!lua name=greetings\nredis.register_function('greet', function(_, args) return 'hello ' .. args[1] end)`;

describeWithRedis('function libraries', () => {
  test('move from respite to Redis and back', async () => {
    const servers = await Promise.all([startRespite(), startRedis()]);
    for (const server of servers) onTestFinished(() => server.stop());
    const [ours, theirs] = await Promise.all(servers.map((server) => server.connect()));
    await ours.call('FUNCTION', 'LOAD', SOURCE);
    for (const [from, to] of [
      [ours, theirs],
      [theirs, ours],
    ]) {
      await to.call('FUNCTION', 'FLUSH');
      await to.call('FUNCTION', 'RESTORE', (await from.call('FUNCTION', 'DUMP')).value);
      expect(plain(await to.call('FCALL', 'greet', 0, 'you'))).toBe('hello you');
    }
  });
});

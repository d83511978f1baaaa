import { expect, onTestFinished, test } from 'vitest';
import { generateProgram } from '../lua/program-generator.ts';
import { describeWithRedis } from '../support/interop.ts';
import { plain } from '../support/replies.ts';
import { startRedis, startRespite } from '../support/server-process.ts';

// LUA_SEEDS is one seed, or a range such as 100-5000.
const [firstSeed, lastSeed = firstSeed] = (process.env.LUA_SEEDS ?? '0-149').split('-').map(Number);

describeWithRedis('Lua beside Redis', () => {
  test('generated programs compute the same values and meet the same errors', { timeout: 600_000 }, async () => {
    const connections = await Promise.all(
      [startRespite, startRedis].map(async (start) => {
        const server = await start();
        onTestFinished(() => server.stop());
        return server.connect();
      }),
    );
    expect(lastSeed).toBeGreaterThanOrEqual(firstSeed);
    for (let seed = firstSeed; seed <= lastSeed; seed++) {
      const program = generateProgram(seed);
      const traces = await Promise.all(connections.map((connection) => connection.call('EVAL', program, 0)));
      const [ours, theirs] = traces.map((trace) => String(plain(trace)).split('\n'));
      expect(ours, `LUA_SEEDS=${seed}`).toEqual(theirs);
    }
  });
});

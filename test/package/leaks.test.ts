import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

const PROGRAM = `
  import { once } from 'node:events';
  import { createServer } from 'respite';
  const listeners = () => process.eventNames().map((name) => process.listenerCount(name)).join();
  const [before, engines] = [listeners(), []];
  async function cycle(listen) {
    const server = await createServer({ listen, clock: 'fake-timers' });
    const stream = server.connect();
    server.faults.delay('GET', 1e6);
    stream.write('PING\\r\\nGET k\\r\\n');
    await once(stream, 'data');
    await server.call('EVAL', 'return 1', 0);
    server.call('BLPOP', 'k', 1000).catch(() => {});
    // The faults hold the engine, and the engine holds them.
    engines.push(new WeakRef(server.faults));
    await server.close();
  }
  for (let i = 0; i < 40; i++) await cycle(i % 2 === 0);
  await new Promise(setImmediate).then(() => new Promise(setImmediate));
  gc();
  const handles = process.getActiveResourcesInfo().filter((kind) => kind !== 'Immediate');
  console.log(JSON.stringify({ handles, alive: engines.filter((each) => each.deref()).length, same: listeners() === before }));`;

test('closed servers leave no handle, listener, output or memory behind', async () => {
  const args = ['--expose-gc', '--input-type=module', '--eval', PROGRAM];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, { timeout: 50_000 });
  const { alive, ...rest } = JSON.parse(stdout);
  expect({ ...rest, stderr }).toEqual({ handles: [], same: true, stderr: '' });
  // V8's caches may hold on to the latest.
  expect(alive).toBeLessThan(3);
});

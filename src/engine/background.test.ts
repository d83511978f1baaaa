import { expect, test } from 'vitest';
import { testServer } from '../../test/support/test-server.ts';

/** A server with an endless job, each of whose steps takes a whole slice. */
function busyServer() {
  const server = testServer();
  const job = { slices: 0 };
  server.engine.background.add(() => {
    server.time.jump(1);
    return ++job.slices < 100;
  });
  return { ...server, job };
}

test('a job gets a slice in every turn while no client sends anything', () => {
  const { time, job } = busyServer();
  for (let turn = 0; turn < 5; turn++) time.turn();
  expect(job.slices).toBe(5);
});

test('a job rests after a slice while clients send commands, and then goes on', () => {
  const { time, run, job } = busyServer();
  for (let i = 0; i < 20; i++) expect(run('PING')).toBe('PONG');
  expect(job.slices).toBe(2);
  time.advance(10);
  expect(job.slices).toBe(100);
});
